// Rounding to values that can be written.

package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Grid is the values that a parameter can have: the multiples of Unit from Min to Max.
type Grid struct{ Unit, Min, Max float64 }

func (g Grid) nearest(x float64) float64 {
	return math.Round(min(max(x, g.Min), g.Max)/g.Unit) * g.Unit
}

// Round returns steps on the grids. Rounding each alone would waste much of a fit in which some weights are small
// integers, so the coarsest and those out of range go first, and the others make up for them (Babai's method).
func (f *Fit) Round(grids []Grid) (steps []float64, _ error) {
	for _, b := range f.curvature.blocks {
		some, err := roundBlock(b.with(f.prior), f.Steps[b.first:][:b.n], grids[b.first:][:b.n])
		if err != nil {
			return nil, err
		}
		steps = append(steps, some...)
	}
	return steps, nil
}

func roundBlock(curvature *mat.SymDense, best []float64, grids []Grid) ([]float64, error) {
	n, weight := len(grids), curvature.At
	order, harm := make([]int, n), make([]float64, n)
	for j, g := range grids {
		miss := max(g.Unit/2, math.Abs(g.nearest(best[j])-best[j]))
		order[j], harm[j] = j, weight(j, j)*miss*miss
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(harm[a], harm[b]) })
	sorted := mat.NewSymDense(n, nil)
	for a, i := range order {
		for b := a; b < n; b++ {
			sorted.SetSym(a, b, weight(i, order[b]))
		}
	}
	var factor mat.Cholesky
	if !factor.Factorize(sorted) {
		return nil, errUnsolvable
	}
	upper, steps := factor.RawU(), make([]float64, n)
	for a, j := range slices.Backward(order) {
		sum := 0.0
		for b := a + 1; b < n; b++ {
			sum += upper.At(a, b) * (steps[order[b]] - best[order[b]])
		}
		steps[j] = grids[j].nearest(best[j] - sum/upper.At(a, a))
	}
	// Those that went first may do better now that the rest are known.
	const mostSweeps = 8
	for sweep, changed := 0, true; changed && sweep < mostSweeps; sweep++ {
		changed = false
		for j, g := range grids {
			slope := 0.0
			for i := range steps {
				slope += weight(j, i) * (steps[i] - best[i])
			}
			if better := g.nearest(steps[j] - slope/weight(j, j)); better != steps[j] {
				steps[j], changed = better, true
			}
		}
	}
	return steps, nil
}
