package pgn

import (
	"fmt"
	"testing"
)

func TestForfeits(t *testing.T) {
	const moves = "\n1. e4 e5 "
	tagged := func(value string) string { return `[Termination "` + value + `"]` + moves + "1-0" }
	for want, games := range map[bool][]string{
		true: {
			tagged("Time forfeit"), tagged("abandoned"), tagged("illegal move"), tagged("stalled connection"), tagged("Rules infraction"),
			tagged("magnus won on time"), tagged("magnus won - game abandoned"), tagged("Game drawn by timeout vs insufficient material"),
			`[TerminationDetails "White's connection stalls"]` + moves + "0-1",
			moves + "{+9.00/9 0.1s, White loses on\ntime} 0-1", moves + "{Black makes an illegal move: a2a1q} 1-0",
			moves + "{-0.10/3, Draw by timeout}\n1/2-1/2", `[Result "1-0"]` + moves + "{Black forfeits by disconnection}",
		},
		false: {
			tagged("Normal"), tagged("adjudication"), tagged("3 times repetition"), tagged("forfeit_king won by resignation"),
			moves + "{+0.31/14, White resigns} 0-1", "\n1. e4 {Black nearly lost on time here} e5 1-0", moves + "{a combination timed well} 1-0",
			`[Termination "time forfeit"]` + "\n1. f3 e5 2. g4 Qh4# 0-1",
		},
	} {
		for _, text := range games {
			if got := readAll(t, text, func(g *Game) string { return fmt.Sprint(g.Forfeit) }); len(got) != 1 || got[0] != fmt.Sprint(want) {
				t.Errorf("%q gives %v", text, got)
			}
		}
	}
}
