// The rounds of probing, fitting and judging.

package tune

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/tuning/fit"
)

// negligible is the share of the loss that is not worth another round.
const negligible = 0.002

func (t *tuner) rounds(ctx context.Context) error {
	dir, err := t.job.Scratch()
	for more := true; more && err == nil && len(t.result.Rounds) < t.p.Rounds; {
		more, err = t.round(ctx, dir)
	}
	return err
}

// round reports whether another is worth its cost.
func (t *tuner) round(ctx context.Context, dir string) (more bool, err error) {
	r := tuneresult.Round{Round: len(t.result.Rounds) + 1}
	t.job.Standing(fmt.Sprintf("round %d, from a held-out loss of %.5f", r.Round, t.loss(t.heldOut.Evals)))
	matrix, err := fit.NewMatrix(dir, len(t.values))
	if err != nil {
		return false, err
	}
	defer matrix.Close()
	if r.Probed, err = t.fill(ctx, matrix, t.values, t.data.Labels, t.share); err != nil {
		return false, err
	}
	if slices.Max(matrix.Moved) == 0 {
		return false, fmt.Errorf("no parameter moves %s's static score of any position; they may belong to its search, for which there is spsa, "+
			"or it may be evaluating with a network", t.p.Plain.Name)
	}
	f, err := t.solve(ctx, matrix, r.Round == 1)
	if err != nil {
		return false, err
	}
	t.describe(f)
	before := t.loss(t.heldOut.Evals)
	if r.Predicted, err = t.takeBest(ctx, f); err != nil {
		return false, err
	}
	r.Leeway, r.Loss = f.Leeway, t.loss(t.heldOut.Evals)
	t.result.Rounds = append(t.result.Rounds, r)
	// If all is straight and went as foretold, only a parameter that has come alive could add anything.
	surprise := t.anyCurved() || math.Abs(r.Loss-r.Predicted) > negligible*r.Loss
	if !surprise && r.Loss < before {
		drifted, err := t.drifted(ctx, t.values)
		surprise = len(drifted) > 0
		if err != nil {
			return false, err
		}
	}
	return surprise && before-r.Loss > negligible*before, nil
}

func (t *tuner) solve(ctx context.Context, matrix *fit.Matrix, first bool) (*fit.Fit, error) {
	problem := fit.Problem{Matrix: matrix, Scale: t.heldOut.Scale, Start: make([]float64, len(t.values))}
	for i := range t.values {
		problem.Start[i] = (t.start[i] - t.values[i]) / t.step(i)
	}
	f, err := fit.Solve(ctx, problem)
	if err != nil || !first || t.p.Labels.ResultWeight > 0 || t.data.Unscored > 0 || problem.Scale == fit.LabelScale {
		return f, err
	}
	// Scores that the parameters all but explain are another evaluation of this form. Then the weights
	// to find are that one's, in its units, and not those multiplied by the error of the fitted scale.
	loss, err := f.Predict(f.Steps)
	if err != nil || loss > t.result.LossBefore/4 {
		return f, err
	}
	problem.Scale = fit.LabelScale
	exact, err := fit.Solve(ctx, problem)
	if err != nil {
		return nil, err
	}
	if other, err := exact.Predict(exact.Steps); err != nil || other > loss+t.result.LossBefore/100 {
		return f, err
	}
	t.heldOut.Scale = fit.LabelScale
	t.result.LossBefore = t.loss(t.heldOut.Evals)
	return exact, nil
}

// describe records the evidence for each parameter.
func (t *tuner) describe(f *fit.Fit) {
	r := &t.result
	r.Positions, r.HeldOut, r.Parameters = f.Matrix.Fitted(), 0, make([]tuneresult.Parameter, len(t.values))
	for _, eval := range t.heldOut.Evals {
		if eval != engineio.NoEval {
			r.HeldOut++
		}
	}
	for i, stdError := range f.StdErrors() {
		const places = 1e3
		unit := t.set.Parameters[i].Unit()
		r.Parameters[i].StdError, r.Parameters[i].Positions = math.Ceil(stdError*math.Abs(t.step(i))/unit*places)*unit/places, f.Matrix.Moved[i]
	}
}

// A reach limits a move: curved parameters to so many of their steps, beyond which
// their columns say little, and all of them to a share of the way.
type reach struct{ curved, share float64 }

var (
	curvedReaches = []reach{{4, 1}, {2, 1}, {1, 1}, {0, 1}}
	shortReaches  = []reach{{1, 0.5}, {0, 0.25}}
)

// takeBest has the engine judge moves of several lengths, and takes the best if it beats the present values. It returns the loss that was foretold for it.
func (t *tuner) takeBest(ctx context.Context, f *fit.Fit) (predicted float64, _ error) {
	from, before := t.values, t.loss(t.heldOut.Evals)
	predicted = before
	for i, r := range slices.Concat(curvedReaches, shortReaches) {
		if short := i >= len(curvedReaches); short && t.loss(t.heldOut.Evals) < before || !short && i > 0 && !t.anyCurved() {
			continue
		}
		steps, err := f.Round(t.grids(f, from, r))
		if err != nil {
			return 0, err
		}
		values := make([]float64, len(from))
		for i, p := range t.set.Parameters {
			values[i] = p.Round(from[i] + steps[i]*t.step(i))
		}
		evals, err := t.evaluate(ctx, values, t.heldOut.Blobs())
		if err != nil {
			return 0, err
		}
		if !sameGaps(evals, t.heldOut.Evals) || t.loss(evals) >= t.loss(t.heldOut.Evals) {
			continue
		}
		t.values, t.heldOut.Evals = values, evals
		if predicted, err = f.Predict(steps); err != nil {
			return 0, err
		}
	}
	return predicted, nil
}

// sameGaps reports whether the same positions were scored, without which two losses cannot be compared.
func sameGaps(a, b []int32) bool {
	return slices.EqualFunc(a, b, func(x, y int32) bool { return (x == engineio.NoEval) == (y == engineio.NoEval) })
}

func (t *tuner) grids(f *fit.Fit, from []float64, r reach) []fit.Grid {
	grids := make([]fit.Grid, len(from))
	for i, p := range t.set.Parameters {
		step, most := t.step(i), math.Inf(1)
		if r.share < 1 {
			most = r.share * math.Abs(f.Steps[i])
		}
		if t.measurements[i].Curved {
			most = min(most, r.curved)
		}
		low, high := (p.Min-from[i])/step, (p.Max-from[i])/step
		grids[i] = fit.Grid{Unit: p.Unit() / math.Abs(step), Min: max(min(low, high), -most), Max: min(max(low, high), most)}
	}
	return grids
}
