package epd

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

const kings = "4k3/8/8/8/8/8/8/R3K3 w Q -"

// lines maps a line to its counters and operations, or to its fault.
var lines = map[string]string{
	kings:                                "0 1 []",
	kings + " 7 52":                      "7 52 []",
	kings + " hmvc 3; fmvn 9;":           `3 9 [{"hmvc" ["3"]} {"fmvn" ["9"]}]`,
	kings + ` bm Ra8+ O-O-O;id "a; b"`:   `0 1 [{"bm" ["Ra8+" "O-O-O"]} {"id" ["a; b"]}]`,
	kings + ` 0 2 c0 "a \"b\""; noop;;`:  `0 2 [{"c0" ["a \"b\""]} {"noop" []}]`,
	kings + ` c0 "C:\";`:                 `0 1 [{"c0" ["C:\\"]}]`,
	kings + " 7 52;score:-5;outcome:1.0": `7 52 [{"score" ["-5"]} {"outcome" ["1.0"]}]`,
	kings + ";D1 16 ;D2 71":              `0 1 [{"D1" ["16"]} {"D2" ["71"]}]`,
	kings + ` id "open`:                  "a quoted string is not closed",
	"4k3/8/8/8/8/8/8/R3K3 w":             "a FEN has four to six fields",
	"8/8/8/8/8/8/8/R3K3 w - - bm Ra2;":   "each side needs exactly one king",
	"R3k3/8/8/8/8/8/8/4K3 w - -":         "the side not to move is in check",
	"P3k3/8/8/8/8/8/8/4K3 w - -":         "a pawn stands on the first or last rank",
}

func TestLinesReadAlikeHoweverSaved(t *testing.T) {
	for line, want := range lines {
		for _, text := range []string{"\n\n" + line, "\ufeff# title\r\n \r\n\ufeff " + line + "\t\r\n\x1a", "\r\r" + line + "\r"} {
			var got []string
			for l, err := range Read(unpack.Text(strings.NewReader(text))) {
				if err != nil || l.Number != 3 || l.Text != line {
					t.Fatalf("%q gives %+v, %v", text, l, err)
				}
				if l.Fault != nil {
					got = append(got, l.Fault.Error())
				} else {
					got = append(got, fmt.Sprintf("%d %d %q", l.Position.HalfmoveClock(), l.Position.FullmoveNumber(), l.Operations))
				}
			}
			if len(got) != 1 || got[0] != want {
				t.Errorf("%q gives %s, want %s", text, got, want)
			}
		}
	}
}

func TestMovesAndComments(t *testing.T) {
	r, err := Parse(kings + ` bm Ra8+, O-O-O; am Rb2; c0 "x"`)
	if err != nil {
		t.Fatal(err)
	}
	if moves, err := r.Moves("bm"); fmt.Sprint(moves, err) != "[a1a8 e1a1] <nil>" {
		t.Errorf("bm is %v, %v", moves, err)
	}
	if _, err := r.Moves("am"); fmt.Sprint(err) != `am: illegal move "Rb2"` {
		t.Errorf("am gives %v", err)
	}
	if got, want := r.WithComment("a\"; bm\nb"), r.Text+`; c1 "a', bm b";`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnEndlessLineIsRefused(t *testing.T) {
	var last error
	for _, last = range Read(strings.NewReader(kings + "\n" + strings.Repeat("a", 2*maxLine))) {
	}
	if last == nil || !strings.Contains(last.Error(), "line 2 is longer") {
		t.Errorf("got %v", last)
	}
}

func TestRealSuites(t *testing.T) {
	for name, want := range map[string][2]int{
		"wac.epd": {300, 300}, "ecmgcp.epd": {183, 183}, "arasan2024.epd": {200, 199}, "DFRC_4852_v1-sample.epd": {1964, 0},
	} {
		text, err := unpack.OpenText(unpack.Path(testkit.Data(t, "books/"+name)))
		if err != nil {
			t.Fatal(err)
		}
		var got [2]int
		for line, err := range Read(text) {
			if err != nil || line.Fault != nil {
				t.Fatal(name, line, err)
			}
			moves, err := line.Moves("bm")
			if err != nil {
				t.Error(name, line.Number, err)
			}
			got = [2]int{got[0] + 1, got[1] + min(len(moves), 1)}
		}
		if err := text.Close(); err != nil || got != want {
			t.Errorf("%s has %v lines and best moves, want %v; %v", name, got, want, err)
		}
	}
}

func FuzzEPD(f *testing.F) {
	for line := range lines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		r, err := Parse(line)
		if err != nil {
			return
		}
		moves, _ := r.Moves("bm")
		for _, move := range moves {
			if !r.Position.IsLegal(move) {
				t.Fatalf("%v is illegal", move)
			}
		}
		if again, err := Parse(r.WithComment(line)); err != nil || again.Position.Hash() != r.Position.Hash() {
			t.Fatalf("%q reads back as %+v, %v", r.WithComment(line), again, err)
		}
	})
}
