// The rounds of probing and fitting.

package tune

import (
	"context"
	"fmt"
	"math"
	"slices"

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

// scopes returns the fits of a round. If only some positions are probed, the explained parameters get a fit of their own, on all.
// In the first round they join the others too, which would otherwise make up for their faults.
func (t *tuner) scopes(first bool) []scope {
	switch probed, explained := t.plan.Counts(); {
	case probed == 0:
		return []scope{{explained: true}}
	case explained == 0 || t.share == 1:
		return []scope{{probed: true, explained: explained > 0}}
	}
	return []scope{{probed: true, explained: first}, {explained: true}}
}

// round reports whether another is worth its cost.
func (t *tuner) round(ctx context.Context, dir string) (more bool, err error) {
	r := tuneresult.Round{Round: len(t.result.Rounds) + 1}
	before := t.loss(t.heldOut.Evals)
	t.job.Standing(fmt.Sprintf("round %d, from a held-out loss of %.5f", r.Round, before))
	surprise := t.anyCurved()
	for _, in := range t.scopes(r.Round == 1) {
		if err := t.improve(ctx, dir, in, &r); err != nil {
			return false, err
		}
		r.Loss = t.loss(t.heldOut.Evals)
		// What was foretold for a share of the positions is only roughly right for all.
		surprise = surprise || math.Abs(r.Loss-r.Predicted) > max(negligible*r.Loss, (1-t.share)*(before-r.Loss)/4)
	}
	t.result.Rounds = append(t.result.Rounds, r)
	if before-r.Loss <= negligible*before || r.Round == t.p.Rounds {
		return false, nil
	} else if surprise {
		return true, nil
	}
	// If all is linear and went as foretold, only a parameter that has come alive could add anything.
	stale, _, err := t.drifted(ctx, t.values)
	return len(stale) > 0, err
}

// improve makes one fit around the present values, and moves them if the engine bears it out.
func (t *tuner) improve(ctx context.Context, dir string, in scope, r *tuneresult.Round) error {
	share := 1.0
	if in.probed {
		share = t.share
	}
	base, err := t.scoreShare(ctx, t.values, share)
	if err == nil && in.probed {
		r.Probed, err = t.probe(ctx, t.values, base.evals)
	}
	if err != nil {
		return err
	}
	matrix, err := fit.NewMatrix(dir, len(t.values))
	if err != nil {
		return err
	}
	defer matrix.Close()
	if err := t.fill(ctx, matrix, base, in, t.heldOutShare); err != nil {
		return err
	}
	first := t.result.Positions == 0
	if first && slices.Max(matrix.Moved) == 0 {
		return fmt.Errorf("no parameter moves %s's static score of any position; they may belong to its search, for which there is spsa, "+
			"or it may be evaluating with a network", t.p.Name)
	}
	f, err := t.solve(ctx, matrix, first)
	if err != nil {
		return err
	}
	stdErrors := f.StdErrors()
	t.describe(f, stdErrors)
	r.PriorStdDev = f.PriorStdDev
	r.Predicted, err = t.takeBest(ctx, f, stdErrors)
	return err
}

// problem returns the fit around the present values.
func (t *tuner) problem(matrix *fit.Matrix) fit.Problem {
	n := len(t.values)
	problem := fit.Problem{Matrix: matrix, Scale: t.heldOut.Scale, Hindsight: t.p.Hindsight, Start: make([]float64, n), Priors: make([]fit.Prior, n), Neighbours: t.survey.Neighbours(t.plan)}
	for number, table := range t.set.Tables() {
		members, squares := table.Members(), 0.0
		for _, i := range members {
			squares += t.start[i] * t.start[i]
		}
		for _, i := range members {
			problem.Start[i] = (t.centre[i] - t.values[i]) / t.step(i)
			problem.Priors[i] = fit.Prior{Table: number, Step: t.step(i), Size: math.Sqrt(squares / float64(len(members)))}
		}
	}
	return problem
}

func (t *tuner) solve(ctx context.Context, matrix *fit.Matrix, first bool) (*fit.Fit, error) {
	problem := t.problem(matrix)
	f, err := fit.Solve(ctx, problem)
	if err != nil || !first || t.p.Labels.ResultWeight > 0 || t.data.Unscored > 0 || problem.Scale == fit.LabelScale {
		return f, err
	}
	// Scores that the parameters all but explain are another evaluation of this form. Then the weights
	// to find are that one's, in its units, and not those multiplied by the error of the fitted scale.
	loss, err := f.Predict(ctx, f.Steps)
	if err != nil || loss > t.result.LossBefore/4 {
		return f, err
	}
	problem.Scale = fit.LabelScale
	exact, err := fit.Solve(ctx, problem)
	if err != nil {
		return nil, err
	}
	if other, err := exact.Predict(ctx, exact.Steps); err != nil || other > loss+t.result.LossBefore/100 {
		return f, err
	}
	t.heldOut.Scale = fit.LabelScale
	t.result.LossBefore = t.loss(t.heldOut.Evals)
	return exact, nil
}

// describe records the evidence for each parameter that the fit has any for.
func (t *tuner) describe(f *fit.Fit, stdErrors []float64) {
	r := &t.result
	r.Positions = max(r.Positions, f.Matrix.Fitted())
	for i, stdError := range stdErrors {
		const places = 1e3
		if unit := t.set.Parameters[i].Unit(); f.Matrix.Moved[i] > 0 {
			r.Parameters[i].StdError = math.Ceil(stdError*math.Abs(t.step(i))/unit*places) * unit / places
			r.Parameters[i].Positions = f.Matrix.Moved[i]
		}
	}
}
