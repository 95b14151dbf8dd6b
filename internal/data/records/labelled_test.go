package records

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// In these tests $W has White to move, and $B Black.
var placeholders = strings.NewReplacer(
	"$W", "r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3", "$B", "8/5k2/8/3p4/8/1P6/2K3R1/8 b - - 7 52")

// readLabels gives the format of a text, and then each record or the first error.
func readLabels(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(file, []byte(placeholders.Replace(text)), 0o600); err != nil {
		t.Fatal(err)
	}
	r, err := Open(unpack.Path(file), Auto)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = r.Close() }()
	got := string(r.Format())
	for record := new(Record); ; got += fmt.Sprintf(", %s %d %s", record.Position.FEN(), record.Score, resultTexts[record.Result]) {
		if err := r.Next(record); err == io.EOF {
			return got
		} else if err != nil {
			return err.Error()
		}
	}
}

func TestTheFormsOfLabelledLines(t *testing.T) {
	wide := "\xff\xfe"
	for _, c := range utf16.Encode([]rune(placeholders.Replace("$W | 35 | 1.0\r\n$B | -12 | 0.5\r\n"))) {
		wide += string([]byte{byte(c), byte(c >> 8)})
	}
	for want, texts := range map[string][]string{
		"text, $W 35 1.0, $B -12 0.5": {
			"$W;score:35;eval:30;qs:30;outcome:1.0\n$B;score:-12;eval:4;qs:4;outcome:0.5\n",
			"$W [1.0] 35\n$B [0.5] -12", "$W 35 [1.0]\n$B -12 [0.5]\n", "$W 1-0 35\n$B 1/2-1/2 -12\n", "$W 35 1\n$B -12 0.5\n",
			"$W ce 35; c9 \"1-0\";\n$B ce 12; c9 \"1/2-1/2\";\n", "$W,35,1\n$B,-12,.5\n", "$W;35;1,0\n$B;-12;0,5\n",
			"$W | 35 | 1.0\r$B | -12 | 0.5\r", "# made today\n$W | +35 | 1.00\n#$W | 0 | 0\n\n$B | -12.0 | 0.50\n", wide,
			"fen | score | result\n$W | 35 | 1.0\n$B | -12 | 0.5\n", "FEN score result\n$W 35 1.0\n$B -12 0.5\n",
			"\ufeffMy data\nid,Result,\"FEN\",Score (cp)\n1,1,\"$W\",35\n,,,\nfen,eval,wdl\n$B,-12,0.5\n",
			"fen\twdl\teval\r\n$W\t1\t35\r\n$B\t0,5\t-12\r\n",
		},
		"texel, $W 0 1.0, $B 0 0.5": {
			"$W; [1.0]\n$B; [0.5]\n", "$W; 1-0\n$B; 1/2-1/2\n", "$W 1-0\n$B 1/2-1/2", "$W \"1-0\";\n$B \"1/2-1/2\";\n",
			"$W c9 \"1-0\"; id \"a\";\n$B c9 \"1/2-1/2\"\n", "fen,result\n$W,1.0\n$B,0.5\n", "$W|1.0\n$B|0.5\n",
		},
		"text, r4rk1/8/8/8/8/8/8/R4RK1 w - - 0 9 5 0.0": {"r4rk1/8/8/8/8/8/8/R4RK1 w KQkq - 0 9 | 5 | 0\n"},
	} {
		for _, text := range texts {
			if got := readLabels(t, text); got != placeholders.Replace(want) {
				t.Errorf("%q gives %s", text, got)
			}
		}
	}
}

func TestAFaultOnTheFirstLineNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"$W | 0.35 | 1.0\n":                         `f:1: .*the score "0.35" is not a whole number`,
		"$W | 35 | 0.7\n":                           `f:1: .*the result "0.7" is not`,
		"$W | 35 | 0.":                              `f:1: .*the result "0." is not`,
		"My data\n$W | 35 | 1.0\n":                  `f:1: .*the line "My data" has no FEN`,
		"$W,35,0":                                   "f:1: .*first digit of a result",
		"$W | | 1.0\n":                              "f:1: .*the score or the result is empty",
		"$W,1,35,7\n":                               "f:1: .*3 values follow",
		"8/8/8/8/8/8/8/K7 w - - | 0 | 1\n":          "f:1: .*exactly one king",
		"k7/8/8/8/8/8/8/K7 w - - 35 1.0\n":          "f:1: .*a score or a move counter",
		"FEN,Evaluation\n$W,35\n":                   "f:1: .*no column for the game's result",
		"fen,score,result\n$W,0,35,1.0\n":           "f:2: .*does not have the header's columns",
		"$W [1.0] 35\n$W [1.0] 35\n$B [0.5]\n":      `f:3: .*expected "FEN | score | result"`,
		"[Event \"Club\"]\n\n1. e4 e5 2. Nf3 1-0\n": "f:1: .*it is PGN; `kingmaker positions",
	} {
		place, cause, _ := strings.Cut(want, ".*")
		if got := readLabels(t, text); !strings.Contains(got, place) || !strings.Contains(got, cause) {
			t.Errorf("%q gives %s", text, got)
		}
	}
}
