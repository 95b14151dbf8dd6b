// Which entries of a table are alike, so that the fit lets them inform each other.

package probe

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

// A Pair is two parameters that should change alike, and the more so the closer they are.
type Pair struct {
	A, B      int
	Closeness float64
}

// Neighbours returns the pairs of adjacent or mirrored squares, and of consecutive
// entries of a table that is in some order, such as by rank or by mobility.
func (s *Survey) Neighbours(plan *Plan) (pairs []Pair) {
	const adjacent, mirrored = 1, 4
	seen := map[[2]int]bool{}
	add := func(a, b int, closeness float64) {
		a, b = min(a, b), max(a, b)
		if a >= 0 && a != b && !seen[[2]int{a, b}] {
			seen[[2]int{a, b}] = true
			pairs = append(pairs, Pair{a, b, closeness})
		}
	}
	for _, at := range plan.squares {
		for square := range chess.NoSquare {
			add(at.parameters[square], at.parameters[square^7], mirrored)
			if square.File() < 7 {
				add(at.parameters[square], at.parameters[square+1], adjacent)
			}
			if square.Rank() < 7 {
				add(at.parameters[square], at.parameters[square+8], adjacent)
			}
		}
	}
	for t, table := range s.Set.Tables() {
		for _, sequence := range table.Sequences(s.Set) {
			if len(s.Findings[t].Squares) > 0 || !isOrdered(s.Set, sequence) {
				continue
			}
			for k := 1; k < len(sequence); k++ {
				add(sequence[k-1], sequence[k], adjacent)
			}
		}
	}
	return pairs
}

// isOrdered goes by the values: neighbours in an ordered table differ by less than its entries do at large.
// Piece values do too, but are fewer.
func isOrdered(set *params.Set, sequence []int) bool {
	const shortest = 8
	if len(sequence) < shortest {
		return false
	}
	var values, gaps []float64
	for k, i := range sequence {
		values = append(values, set.Parameters[i].Value)
		if k > 0 {
			gaps = append(gaps, math.Abs(values[k]-values[k-1]))
		}
	}
	slices.Sort(gaps)
	const largestWeight = 800 // A queen's value is no entry of such a table.
	return gaps[len(gaps)/2] <= 0.6*stat.StdDev(values, nil) && (len(sequence) > 24 || slices.Max(values) < largestWeight)
}
