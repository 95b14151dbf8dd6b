// From a fit to values that can be written, which the engine itself judges.

package tune

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/tuning/fit"
)

// A reach limits a move: curved parameters to so many of their steps, beyond which
// their columns say little, and all of them to a share of the way.
type reach struct{ curved, share float64 }

var (
	curvedReaches = []reach{{4, 1}, {2, 1}, {1, 1}, {0, 1}}
	shortReaches  = []reach{{1, 0.5}, {0, 0.25}}
)

// takeBest has the engine judge moves of several lengths, and takes the best if it beats the present values. It returns the loss that was foretold for it.
func (t *tuner) takeBest(ctx context.Context, f *fit.Fit, stdErrors []float64) (predicted float64, _ error) {
	from, fromEvals := t.values, t.heldOut.Evals
	before := t.loss(fromEvals)
	staying, err := f.Predict(ctx, make([]float64, len(from)))
	if err != nil {
		return 0, err
	}
	predicted, least, moved := before, before, false
	tried := [][]float64{from}
	for i, r := range slices.Concat(curvedReaches, shortReaches) {
		if short := i >= len(curvedReaches); short && moved || !short && i > 0 && !t.anyCurved() {
			continue
		}
		steps, values, err := t.move(f, stdErrors, from, r)
		if err != nil {
			return 0, err
		} else if slices.ContainsFunc(tried, func(other []float64) bool { return slices.Equal(other, values) }) {
			continue
		}
		tried = append(tried, values)
		evals, err := t.score(ctx, values, true, t.heldOut.Blobs(t.scoring)...)
		if err != nil {
			return 0, err
		}
		if !t.fillGaps(evals, fromEvals) {
			continue
		}
		bar := least
		if t.p.Gated && !moved && f.Gain > 0 {
			bar += 3 * t.stdErrorOfChange(fromEvals, evals)
		}
		if t.loss(evals) >= bar {
			continue
		}
		t.values, t.heldOut.Evals, least, moved = values, evals, t.loss(evals), true
		foretold, err := f.Predict(ctx, steps)
		if err != nil {
			return 0, err
		}
		predicted = before + foretold - staying
	}
	return predicted, nil
}

// stdErrorOfChange is that of the difference of two held-out losses. The positions come game after game, so runs of them are independent.
func (t *tuner) stdErrorOfChange(before, after []int32) float64 {
	const runs = 16
	changes, n := make([]float64, runs), len(before)
	for i, label := range t.heldOut.Labels {
		if before[i] != engineio.NoEval {
			changes[i*runs/n] += (fit.Error(after[i], label, t.heldOut.Scale) - fit.Error(before[i], label, t.heldOut.Scale)) * runs / float64(n)
		}
	}
	return stat.StdErr(stat.StdDev(changes, nil), runs)
}

// fillGaps makes new scores cover the same positions as the old, without which two losses
// cannot be compared. It reports false if they differ by more than a search's odd mate.
func (t *tuner) fillGaps(evals, old []int32) bool {
	gaps := 0
	for i := range evals {
		if (evals[i] == engineio.NoEval) != (old[i] == engineio.NoEval) {
			evals[i] = old[i]
			gaps++
		}
	}
	return gaps == 0 || t.scoring.Searches() && 100*gaps < len(evals)
}

// move returns the steps and the values of a fit within a reach, and in any order that was asked for.
func (t *tuner) move(f *fit.Fit, stdErrors, from []float64, r reach) (steps, values []float64, err error) {
	const mostAttempts = 5
	grids, weights := t.grids(f, stdErrors, from, r), make([]float64, len(from))
	for i, stdError := range stdErrors {
		if stdError > 0 {
			weights[i] = math.Pow(stdError*t.step(i), -2)
		}
	}
	for attempt := 1; ; attempt++ {
		steps, err = f.Round(grids)
		if err != nil {
			return nil, nil, err
		}
		values = make([]float64, len(from))
		for i := range values {
			values[i] = from[i] + steps[i]*t.step(i)
		}
		values = t.set.Written(values)
		ordered := t.set.InOrder(values, weights)
		if slices.Equal(ordered, values) || attempt == mostAttempts {
			return steps, t.set.Written(ordered), nil
		}
		// The entries that broke an order are pinned, and the others make up for them.
		for i := range ordered {
			if ordered[i] != values[i] {
				grids[i].Min = (ordered[i] - from[i]) / t.step(i)
				grids[i].Max = grids[i].Min
			}
		}
	}
}

func (t *tuner) grids(f *fit.Fit, stdErrors, from []float64, r reach) []fit.Grid {
	hasNeighbours := make([]bool, len(from))
	for _, pair := range f.Neighbours {
		hasNeighbours[pair.A], hasNeighbours[pair.B] = true, true
	}
	grids := make([]fit.Grid, len(from))
	for i, p := range t.set.Parameters {
		step, most := t.step(i), math.Inf(1)
		if r.share < 1 {
			most = r.share * math.Abs(f.Steps[i])
		}
		if t.plan.Curved[i] {
			most = min(most, r.curved)
		}
		low, high := (p.Min-from[i])/step, (p.Max-from[i])/step
		grids[i] = fit.Grid{Unit: p.Unit() / math.Abs(step), Min: max(min(low, high), -most), Max: min(max(low, high), most)}
		// No number moves on no evidence: a change that is less than its own error needs that of its neighbours.
		if !hasNeighbours[i] && math.Abs(f.Steps[i]-f.Start[i]) < stdErrors[i] {
			grids[i].Min, grids[i].Max = f.Start[i], f.Start[i]
		}
	}
	return grids
}
