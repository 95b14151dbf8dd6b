// Piece-square tables, which need no probing once it is known which entry belongs to which piece and square.

package probe

import (
	"math"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// knots is at how many evenly spaced phases the weight of a piece-square table is given.
const knots = 5

// Squares say that a piece adds the entry of its square to White's score, times a factor that depends on the game phase.
type Squares struct {
	Piece chess.Piece
	// Indexes holds each square's index in the table, or -1.
	Indexes [64]int16
	// Factors run from the bare endgame to the opening.
	Factors [knots]float64
}

// phaseOf gives 1 for the opening and 0 for a pawn ending. Engines count otherwise, but near enough for a slope.
func phaseOf(p *chess.Position) float64 {
	const opening = 24
	phase := (p.ByKind(chess.Knight) | p.ByKind(chess.Bishop)).Count() + 2*p.ByKind(chess.Rook).Count() + 4*p.ByKind(chess.Queen).Count()
	return float64(min(phase, opening)) / opening
}

// between returns the knot below a phase, and the share of the one above.
func between(phase float64) (knot int, above float64) {
	knot = min(int(phase*(knots-1)), knots-2)
	return knot, float64(phase*(knots-1)) - float64(knot)
}

func (s *Squares) factor(phase float64) float64 {
	knot, above := between(phase)
	return float64((1-above)*s.Factors[knot]) + float64(above*s.Factors[knot+1])
}

// largest returns the size of the largest factor.
func (s *Squares) largest() (size float64) {
	for _, factor := range s.Factors {
		size = max(size, math.Abs(factor))
	}
	return size
}

// A placed Squares has a parameter and its step for each square.
type placed struct {
	Squares
	parameters [64]int
	steps      [64]float64
}

// Explain appends the columns of the explained parameters, for positions whose scores came from these leaves.
func (p *Plan) Explain(columns []Column, leaves []*chess.Position) {
	sums, last := make([]float64, len(columns)), make([]int, len(columns))
	var touched []int
	for position, leaf := range leaves {
		phase := phaseOf(leaf)
		for i := range p.squares {
			s := &p.squares[i]
			factor := s.factor(phase)
			for rest := leaf.Pieces(s.Piece.Color(), s.Piece.Kind()); rest != 0; rest &= rest - 1 {
				if j := s.parameters[rest.First()]; j >= 0 {
					sums[j] += float64(factor * s.steps[rest.First()])
					touched = append(touched, j)
				}
			}
		}
		for _, j := range touched {
			if change := int32(math.Round(sums[j])); change != 0 {
				columns[j], last[j] = columns[j].Add(position-last[j], change), position
			}
			sums[j] = 0
		}
		touched = touched[:0]
	}
}
