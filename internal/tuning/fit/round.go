// Rounding to values that can be written.

package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Grid is the values that a parameter can have: the multiples of Unit from Min to Max, which lie either side of 0.
type Grid struct{ Unit, Min, Max float64 }

func (g Grid) nearest(x float64) float64 {
	return math.Round(min(max(x, g.Min), g.Max)/g.Unit) * g.Unit
}

// Round returns steps on the grids. Rounding each alone would waste much of a fit in which some weights are small
// integers, so the coarsest and those out of range go first, and the others make up for them (Babai's method).
func (f *Fit) Round(grids []Grid) ([]float64, error) {
	n := len(grids)
	weight := func(i, j int) float64 {
		if i == j {
			return f.curvature.At(j, j) + f.stiffness(j)
		}
		return f.curvature.At(i, j)
	}
	order, harm := make([]int, n), make([]float64, n)
	for j, g := range grids {
		miss := max(g.Unit/2, math.Abs(g.nearest(f.Steps[j])-f.Steps[j]))
		order[j], harm[j] = j, weight(j, j)*miss*miss
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(harm[a], harm[b]) })
	for a, i := range order {
		for b := a; b < n; b++ {
			f.working.SetSym(a, b, weight(i, order[b]))
		}
	}
	var factor mat.Cholesky
	if !factor.Factorize(f.working) {
		return nil, errUnsolvable
	}
	upper, steps := factor.RawU(), make([]float64, n)
	for a, j := range slices.Backward(order) {
		sum := 0.0
		for b := a + 1; b < n; b++ {
			sum += upper.At(a, b) * (steps[order[b]] - f.Steps[order[b]])
		}
		steps[j] = grids[j].nearest(f.Steps[j] - sum/upper.At(a, a))
	}
	// Those that went first may do better now that the rest are known.
	const mostSweeps = 8
	for sweep, changed := 0, true; changed && sweep < mostSweeps; sweep++ {
		changed = false
		for j, g := range grids {
			slope := 0.0
			for i := range steps {
				slope += weight(j, i) * (steps[i] - f.Steps[i])
			}
			if better := g.nearest(steps[j] - slope/weight(j, j)); better != steps[j] {
				steps[j], changed = better, true
			}
		}
	}
	return steps, nil
}
