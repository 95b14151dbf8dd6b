package pgn

import (
	"math/rand/v2"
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
				for _, reader.portable = range []bool{false, true} {
					reader.Reset([]byte(word+strings.Repeat(" ", 16)), 1)
					if reader.readRun(0, runSize) != 1 || reader.run.written[0] != want {
						t.Fatalf("%q gives %v, want %v", word, reader.run.written[0], want)
					}
				}
			}
		}
	}
}

func TestAssemblyReadsRunsAsPortableCodeDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"e4 ", "Nbxd7+ ", "exd5\n", "O-O ", "Qh8\r\n", "R1a3 ", " ", "1.", "7.", "12.", "12... ", "104. ", "0."}
	for range 20_000 {
		var text []byte
		for range 12 {
			text = append(text, words[random.IntN(len(words))]...)
		}
		text[random.IntN(len(text))] = byte(random.IntN(256))
		room, quick, portable := random.IntN(10), Reader{}, Reader{portable: true}
		quick.Reset(text, 1)
		portable.Reset(text, 1)
		if quick.readRun(0, room) != portable.readRun(0, room) || quick.pos != portable.pos || quick.run != portable.run {
			t.Fatalf("%q is read to %d, but portably to %d, or as other moves", text, quick.pos, portable.pos)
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
