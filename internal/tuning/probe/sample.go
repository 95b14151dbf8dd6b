// The built-in positions on which tables are tried.

package probe

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
)

//go:embed sample.fen
var sampleText string

// Sample returns quiet positions from Squire's games. Steps and groups are chosen on these and not on
// the user's data, so that they stay the same as the data grow, and earlier probes still serve.
var Sample = sync.OnceValue(func() (positions []*chess.Position) {
	for line := range strings.Lines(sampleText) {
		position, err := chess.ParseFEN(strings.TrimSpace(line))
		if err != nil {
			panic(err)
		}
		positions = append(positions, &position)
	}
	return positions
})

// Flipped returns the position with the colours exchanged.
func Flipped(position *chess.Position) *chess.Position {
	from := position.Setup()
	to := from
	for square, piece := range from.Board {
		if piece != chess.NoPiece {
			piece = chess.MakePiece(piece.Color().Other(), piece.Kind())
		}
		to.Board[square^56] = piece
	}
	to.Turn, to.CastlingRooks = from.Turn.Other(), from.CastlingRooks.Flip()
	if from.EnPassant != chess.NoSquare {
		to.EnPassant = from.EnPassant ^ 56
	}
	flipped, _ := to.Position() // It is as legal as the position was.
	return &flipped
}

// Differences returns how each score changed, and 0 where either is missing.
func Differences(base, evals []int32) []int32 {
	changes := make([]int32, len(base))
	for i, eval := range evals {
		if eval != engineio.NoEval && base[i] != engineio.NoEval {
			changes[i] = eval - base[i]
		}
	}
	return changes
}
