package pgn

import (
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
)

func TestTheShortCutReadsEveryUsualWordAsTheParserDoes(t *testing.T) {
	var reader Reader
	for _, mover := range usualMovers() {
		for square := range chess.NoSquare {
			for _, mark := range []string{" ", "+\n"} {
				word := mover + square.String() + mark
				want, _ := chess.ParseNotation(strings.TrimSpace(word))
				reader.Reset([]byte(word+strings.Repeat(" ", 16)), 1)
				if reader.readRun(0, runSize) != 1 || reader.run.written[0] != want {
					t.Fatalf("%q gives %v, want %v", word, reader.run.written[0], want)
				}
			}
		}
	}
}

func TestLongGamesReadAlikeWithAndWithoutShortCuts(t *testing.T) {
	shuffles := strings.Repeat("100. Nf3 {+0.10/5} Nf6 {-0.20/5} Ng1 Ng8 ", runSize/2)
	text := header + shuffles + "e4 1-0\n" + header + shuffles + "Ke2 " + shuffles + "0-1\n" + clean
	got := readAll(t, text, describe)
	if want := collect(t, strings.NewReader(text), 1<<16, &Reader{general: true}, describe); len(got) != 3 || !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
