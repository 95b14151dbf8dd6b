package records

import (
	"errors"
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
	for record := new(Record); ; got += fmt.Sprintf(", %s %d %s", record.Position.FEN(), record.Score, resultText(record)) {
		if err := r.Next(record); err == io.EOF {
			return got
		} else if err != nil {
			return err.Error()
		}
	}
}

func resultText(r *Record) string {
	switch r.Result {
	case NoResult:
		return "none"
	case Fraction:
		return fmt.Sprint(r.fraction)
	}
	return resultTexts[r.Result]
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
			"$W c0 A-B Club 2020.01.02; c1 1-0;\n\n$W c0 A-B; c1 *;\n$B c0 O\"Hara-B; c1 1/2-1/2;\n", "$W c1 \"note\"; c0 \"1-0\";\n$B c9 \"1/2-1/2\"; hmvc 7\n",
		},
		"texel, $W 0 0.55, $B 0 0.04":  {"$W; [0.55]\n$B; [0.04]\n", "$W [ 0,55 ]\n$B [.04]\n", "fen,wdl\n$W,0.55\n$B,0.04\n"},
		"text, $W 35 0.55, $B -12 1.0": {"$W | 35 | [0.55]\n$B | -12 | 1.0\n", "fen;score;wdl\n$W;35;0,55\n$B;-12;1\n"},
		"scores, $W 35 none, $B -12 none": {
			"FEN,Evaluation\n$W,+35\n$B,\ufeff-12\n", "$W | 35\n$B | -12\n", "$W,35\n$B,-12", "$W ce 35;\n$B acd 9; ce 12; pv Kf6 Rg8;\n",
			"$W ce 35 acd 9\n$B ce 12 acd 9\n", "$W | 35\nQQQQQQQQ/QQQQQQQQ/8/8/8/8/PP6/K1k5 b - - | 900\n$B | -12\n",
			// Each position has a row for each line of each search.
			"fen,line,depth,knodes,cp,mate\n$W,d2d4,20,5,28,\n$W,f1b5,30,9,35.0,\n$W,f1c4,30,9,20,\n\n$B,f7f6,25,9,-12,nan\n$B,f7e6,25,9,,9",
		},
		"scores, $W 31995 none, $B -31997 none, $B 31996 none": {
			"FEN,Evaluation\n$W,#+3\n$B,#-2\n$B,#+2\n", "$W | #3\n$B | -M2\n$B | M2 # a note\n", "eval,fen\n#3,$W\n# a note\n#-2,$B\n#+2,$B\n",
			"fen,cp,mate\n$W,,3\n$B,,-2.0\n$B,NaN,2\n",
		},
		"lichess, $W 35 none, $B -31997 none": {
			`{"fen":"$W","evals":[{"pvs":[{"cp":20}],"depth":9},{"pvs":[{"cp":35,"line":"f1b5"},{"cp":5}],"depth":40}]}` + "\r\n\n" +
				`{"evals": [{"depth": 99, "pvs": [{"mate": -2}]}], "fen": "$B"}`,
		},
		"cchess, $W 35 0.5, $B -12 0.0, $B 31996 1.0, $W 31995 1.0": {
			"$W,35,1\n$B,12,2\n$B,-32766,0\n$W,32764,2", "\"$W\";\"35\";\"1\"\n$B; 12; 2;\n$B\t-32766\t0\n$W, 32764, 2\n",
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

func TestAFaultNamesItsLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"$W | 0.35 | 1.0\n":                         `f:1: .*the score "0.35" is not a whole number`,
		"$W | 35 | 0.7\n":                           `f:1: .*the result "0.7" is not`,
		"$W | 35 | 0.":                              `f:1: .*the result "0." is not`,
		"My data\n$W | 35 | 1.0\n":                  `f:1: .*the line "My data" has no FEN`,
		"$W,9,.5\n$W,35,0":                          "f:2: .*first digit of a result",
		"$W | | 1.0\n":                              "f:1: .*the score or the result is empty",
		"$W,1,35,7\n":                               "f:1: .*3 values follow",
		"8/8/8/8/8/8/8/K7 w - - | 0 | 1\n":          "f:1: .*exactly one king",
		"k7/8/8/8/8/8/8/K7 w - - 35 1.0\n":          "f:1: .*a score or a move counter",
		"FEN,Evaluation\n$W,35\n\n$W,0.35\n":        `f:4: .*the score "0.35" is not a whole number`,
		"FEN,Evaluation\n$W,35\n$W,\n":              "f:3: .*no score follows the FEN",
		"fen,line,depth,cp\n$W,e4,deep,3\n":         `f:2: .*the depth "deep"`,
		"FEN,Evaluation\n$W,3\"5\n":                 `f:2: .*bare " in non-quoted-field`,
		"fen,score\n$W,1\n$W,0\n$B,1\n$B,1\n$W,0\n": "f:1: .*they may be results or pawns",
		"$W,35,1\n$B,-12,0\n":                       "f:1: .*name the format, cchess or text",
		"$W,35,2\n$B,-12,3\n":                       "f:2: .*a result of 0, 1 or 2",
		"$W -1\n$B 2\n":                             `f:1: .*the result "-1" is not`,
		`{"fen":"$W","evals":[]}`:                   `f:1: .*expected {"fen"`,
		`{"fen":"$W","evals":[{"pvs":[{"cp":2`:      "f:1: .*the line is not JSON",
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

func FuzzTextForms(f *testing.F) {
	for _, seed := range []string{
		"fen,line,depth,cp,mate\n$W,a,20,28,\n$W,b,30,,-3\n\"$B\",c,1,5,\n", "$W,35,1\n$B,12,2\n", "$W ce 35; c1 1-0;\n$B ce 2; c9 \"*\";\n",
		`{"fen":"$W","evals":[{"pvs":[{"cp":20},{"mate":2}],"depth":9}]}`, "$W; [0.55]\n", "$W | #-3\n", "fen;wdl;eval\n$W;0,5;3\n",
	} {
		f.Add([]byte(placeholders.Replace(seed)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Open(file(data), Auto)
		if err != nil || !r.Format().Spec().IsText {
			return
		}
		for record := new(Record); ; {
			err := r.Next(record)
			bad, isBad := errors.AsType[*Error](err)
			points, known := record.Points()
			switch {
			case isBad && (bad.Line < 1 || bad.Line > int64(len(data))):
				t.Fatalf("the fault is not placed: %v", err)
			case isBad:
			case err != nil:
				return
			case known == r.Format().Spec().NoResults || known && (points < 0 || points > 1):
				t.Fatalf("a %s record has the result %s", r.Format(), resultText(record))
			}
		}
	})
}
