package records

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// rookUp has each side a rook up and winning, with each side to move, several times over.
func rookUp() (all []Record) {
	for i := range 240 {
		board, score, result := "4k3/8/8/8/8/8/8/R3K3", int16(500+i), Win
		if i%4 >= 2 {
			board, score, result = "r3k3/8/8/8/8/8/8/4K3", -score, Loss
		}
		all = append(all, Record{Position: must(chess.ParseFEN(fmt.Sprintf("%s %c - - 0 40", board, "wb"[i%2]))), Score: score, Result: result})
	}
	return all
}

func readWith(sides Sides, data []byte) (text string, told bool, err error) {
	r, err := sides.Open(file(data), Auto)
	if err != nil {
		return "", false, err
	}
	r.Tell(func(string, ...any) { told = true })
	var all []Record
	for chunk := range r.Chunks() {
		for record, in := new(Record), chunk.Reader(); in.Next(record) == nil; {
			all = append(all, *record)
		}
	}
	return string(encode(all, r.Format())), told, r.Close()
}

func TestLabelsFromTheMoversSideAreTurnedRound(t *testing.T) {
	for _, c := range []struct {
		format Format
		flip   Flip
	}{
		{Text, Flip{}}, {Text, Flip{Score: true}}, {Text, Flip{Result: true}}, {Text, Flip{true, true}},
		{Texel, Flip{}}, {Texel, Flip{Result: true}}, {Scores, Flip{}}, {Scores, Flip{Score: true}},
	} {
		written := rookUp()
		for i := range written {
			c.flip.apply(&written[i])
		}
		data, want := encode(written, c.format), string(encode(rookUp(), c.format))
		if got, told, err := readWith(Sides{}, data); got != want || told != (c.flip != Flip{}) {
			t.Errorf("%s written with %+v is read as %.200q, told %v: %v", c.format, c.flip, got, told, err)
		}
		if got, told, _ := readWith(Sides{WhiteSide, WhiteSide}, data); got != string(data) || told {
			t.Errorf("%s written with %+v is changed, though White's side is stated", c.format, c.flip)
		}
	}
}

func TestTheSideCanBeStatedWhereNothingShowsIt(t *testing.T) {
	for text, want := range map[string]string{"$B | 12 | 1.0\n": "$B | -12 | 0.0\n", "$B ce 12; c9 \"1-0\";\n": "$B | -12 | 0.0\n"} {
		got, _, err := readWith(Sides{MoverSide, MoverSide}, []byte(placeholders.Replace(text)))
		if got != placeholders.Replace(want) {
			t.Errorf("%q is read as %q: %v", text, got, err)
		}
	}
}

func TestScoresThatFavourTheLoserAreRefused(t *testing.T) {
	written := rookUp()
	for i := range written {
		written[i].Score *= -1
	}
	if _, _, err := readWith(Sides{}, encode(written, Text)); !errors.Is(err, errOpposed) || !strings.HasPrefix(err.Error(), "f:1: ") {
		t.Errorf("got %v", err)
	}
}

func TestFilesThatMixSidesAreRefused(t *testing.T) {
	movers := rookUp()
	for i := range movers {
		Flip{Score: true}.apply(&movers[i])
	}
	for _, copies := range []int{2, 100} { // The first shows in the first window, and the second only later.
		data := append(bytes.Repeat(encode(rookUp(), Text), copies), bytes.Repeat(encode(movers, Text), copies)...)
		if _, err := readAll(data, Auto); !errors.Is(err, errMixedSides) {
			t.Errorf("%d copies give %v", copies, err)
		}
	}
}

func TestBinaryRecordsFromTheWrongSideAreRefused(t *testing.T) {
	for _, format := range []Format{Bullet, Marlin, Sfbin, Binpack, Plain} {
		for _, flip := range []Flip{{}, {Score: true}, {Result: true}, {true, true}} {
			written := slices.Repeat(rookUp(), 4)
			var data bytes.Buffer
			out := format.Spec().Join(&data)
			for i := range written {
				flip.apply(&written[i])
				if format == Binpack {
					_ = out.Add(format.Spec().AppendGame(nil, written[i:i+1])) // A buffer takes everything.
				} else {
					_ = out.Add(format.Spec().Append(nil, &written[i]))
				}
			}
			_ = out.Flush()
			if _, err := Open(file(data.Bytes()), Auto); errors.Is(err, errWrongSide) != (flip != Flip{}) {
				t.Errorf("%s written with %+v gives %v", format, flip, err)
			}
			if _, err := (Sides{Score: WhiteSide}).Open(file(data.Bytes()), Auto); err != nil {
				t.Errorf("%s written with %+v gives %v, though a side is stated", format, flip, err)
			}
		}
	}
}
