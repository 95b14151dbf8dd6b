package suite

import (
	"fmt"
	"strings"
	"testing"
)

const (
	scholarsMate = "r1bqkbnr/pppp1ppp/2n5/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR b KQkq - 3 3"
	puzzleRow    = "a1," + scholarsMate + ",g8f6 h5f7,600,80,95,100,mate mateIn1,,\n"
	puzzleTitles = "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,OpeningTags\n"
)

func describeLines(text string) (found []string) {
	for line, err := range readLines(strings.NewReader(text), false) {
		if err != nil {
			return append(found, err.Error())
		}
		t := test{line: line}
		if err := t.readMoves(); err != nil {
			found = append(found, fmt.Sprintf("%d: %v", line.Number, err))
		} else {
			found = append(found, fmt.Sprintf("%d: %s %v", line.Number, line.Get("id"), t.notation(t.best)))
		}
	}
	return found
}

func TestPuzzles(t *testing.T) {
	for text, want := range map[string]string{
		puzzleTitles + puzzleRow: "2: a1 [Qxf7#]",
		puzzleRow + puzzleRow:    "1: a1 [Qxf7#]; 2: a1 [Qxf7#]",
		"Mine\r\n" + strings.NewReplacer(",", ";", "\n", "\r\n").Replace(puzzleTitles+puzzleRow): "3: a1 [Qxf7#]",
		"Moves,Rating,FEN\na7a6 d1d8,700,6k1/p4ppp/8/8/8/8/8/3RR1K1 b - - 0 1\n":                 "2:  [Rd8# Re8#]",
		puzzleTitles + "a2," + scholarsMate + ",g8f6\n" + puzzleRow:                              `2: a puzzle needs the opponent's move and then the solution, not "g8f6"; 3: a1`,
		puzzleTitles + "a2," + scholarsMate + ",g8f6 h5h8\n":                                     "2: the solution: illegal",
		puzzleTitles + puzzleRow + "a2,r1bqk":                                                    `2: a1 [Qxf7#]; 3: the column FEN holds "r1bqk": a FEN has four to six fields`,
	} {
		if got := strings.Join(describeLines(text), "; "); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzPuzzles(f *testing.F) {
	f.Add(puzzleTitles + puzzleRow)
	f.Add(puzzleRow)
	f.Fuzz(func(_ *testing.T, text string) { describeLines(text) })
}
