// Which entries of a table are alike, so that the fit lets them inform each other.

package probe

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

// Neighbours returns the pairs of parameters that should change alike: those of adjacent or mirrored
// squares, and consecutive entries of a table that is in some order, such as by rank or by mobility.
func (s *Survey) Neighbours(plan *Plan) (pairs [][2]int) {
	seen := map[[2]int]bool{}
	add := func(a, b int) {
		pair := [2]int{min(a, b), max(a, b)}
		if pair[0] >= 0 && a != b && !seen[pair] {
			seen[pair] = true
			pairs = append(pairs, pair)
		}
	}
	for _, at := range plan.squares {
		for square := range chess.NoSquare {
			add(at.parameters[square], at.parameters[square^7])
			if square.File() < 7 {
				add(at.parameters[square], at.parameters[square+1])
			}
			if square.Rank() < 7 {
				add(at.parameters[square], at.parameters[square+8])
			}
		}
	}
	for t, table := range s.Set.Tables() {
		for _, sequence := range table.Sequences(s.Set) {
			if len(s.Findings[t].Squares) > 0 || !isOrdered(s.Set, sequence) {
				continue
			}
			for k := 1; k < len(sequence); k++ {
				add(sequence[k-1], sequence[k])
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
