package chess

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// SetFEN takes the assembly only for a slice with room behind it, and ParseFEN never does.
func TestBothReadersOfFENsAgree(t *testing.T) {
	const letters = "pnbrqkPNBRQK0123456789/ \t-wx\x0f\x10\xf0"
	random, position := rand.New(rand.NewPCG(1, 2)), Start()
	for n := range 60_000 {
		moves := position.AppendMoves(nil)
		if len(moves) == 0 || n%150 == 0 {
			position = Start960(n, n/7)
			continue
		}
		position.Play(moves[random.IntN(len(moves))])
		fen := position.AppendFEN(make([]byte, 0, 128), 0)
		for range n % 3 {
			a, b := random.IntN(len(fen)), random.IntN(len(fen))
			switch random.IntN(4) {
			case 0:
				fen[a] = letters[random.IntN(len(letters))]
			case 1:
				fen = fen[:a+1]
			default:
				fen[a], fen[b] = fen[b], fen[a]
			}
		}
		var got Position
		gotErr := got.SetFEN(fen)
		want, err := ParseFEN(fen)
		if fmt.Sprint(gotErr) != fmt.Sprint(err) || err == nil && got != want || n%3 == 0 && !got.Repeats(&position) {
			t.Fatalf("%q gives %v, and %v without the assembly", fen, gotErr, err)
		}
	}
}
