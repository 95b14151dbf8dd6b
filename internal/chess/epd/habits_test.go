package epd

import (
	"fmt"
	"strings"
	"testing"
)

func TestHandWrittenTests(t *testing.T) {
	for operations, want := range map[string]string{
		"; bm Ra8 + ; id one":       "[a1a8] 0 one",
		"bm Ra8 !! Ra7 ?; id one":   "[a1a8 a1a7] 0 one",
		"bm 1.Ra8# or 1. Ra7":       "[a1a8 a1a7] 0 ",
		"0 1 bm Ra8+ dm 1":          "[a1a8] 1 ",
		`bm Ra8 c0 "x" ; id I am 1`: "[a1a8] 0 I am 1",
		`dm 1 id "one"`:             "[] 1 one",
		"bm #1;":                    "[] 1 ",
		"bm #-3;":                   "[] -3 ",
	} {
		r, err := Parse("6k1/5ppp/8/8/8/8/8/R3K3 w - - " + operations)
		moves, movesErr := r.Moves("bm")
		mate, mateErr := r.Mate()
		if got := fmt.Sprintf("%v %d %s", moves, mate, r.Get("id")); got != want || err != nil || movesErr != nil || mateErr != nil {
			t.Errorf("%s gives %s, want %s; %v, %v, %v", operations, got, want, err, movesErr, mateErr)
		}
	}
}

func TestPositionsOfAFile(t *testing.T) {
	const (
		start    = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
		sicilian = "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2\n"
		castled  = "r4rk1/pppq1ppp/8/8/8/8/PPPQ1PPP/R4RK1 w KQkq - 0 10\n"
		stepped  = "r4k1r/pppq1ppp/8/8/8/8/PPPQ1PPP/R4K1R w KQkq - 0 10\n"
		shuffled = "nqrbknbr/ppppp1pp/5p2/8/6P1/8/PPPPPP1P/RKNNBBQR w KQkq - 0 2\n"
	)
	without := strings.NewReplacer("KQkq", "-").Replace
	for text, want := range map[string]string{
		start + " moves e2e4 c7c5":                   sicilian,
		"position fen " + start + " moves 1. e4 c5":  sicilian,
		"startpos moves e2e4 c7c5":                   sicilian,
		start + " moves e2e4 e2e4":                   "moves: illegal move \"e2e4\"\n",
		castled + stepped:                            without(castled + stepped),
		castled + stepped + shuffled:                 without(castled) + stepped + shuffled,
		sicilian + start + " id \"a\";\r" + sicilian: sicilian + start + "\n" + sicilian,
		strings.ReplaceAll(sicilian, " ", "\u00a0"):  sicilian,
	} {
		got := ""
		for line, err := range Read(strings.NewReader(text)) {
			if err != nil {
				t.Fatal(err)
			} else if line.Fault != nil {
				got += line.Fault.Error() + "\n"
			} else {
				got += line.Position.FEN() + "\n"
			}
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	for line := range ReadChess960(strings.NewReader(stepped)) {
		if !line.Position.NeedsChess960() {
			t.Errorf("a known Chess960 position became %s", line.Position.FEN())
		}
	}
}
