// Fitting again with other controls and another split, so that no verdict hangs on one draw of lots.

package model

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A draw is the fits to one choice of pairs and of training rows. Either is
// empty if it could not be made.
type draw struct {
	whole, subset regression
	subsetErr     error
}

// drawAll returns the draws, of which the first is the one that has been fitted already.
func (d *dataset) drawAll(ctx context.Context, job recipe.Job, p Params, first *regression, train []*pair) ([]draw, error) {
	draws := make([]draw, max(p.Draws, 1))
	if d.ownSplit { // No other draw could keep the user's test rows out of training.
		draws = draws[:1]
	}
	draws[0] = d.newDraw(ctx, p, first, train)
	if err := job.Reserve(ctx); err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(job.Jobs())
	for i := 1; i < len(draws); i++ {
		group.Go(func() error {
			pairs, err := d.redraw(ctx, i)
			if err != nil {
				return err
			}
			train, _ := split(pairs, p.Seed, i, false)
			if len(train) < minTrainingPairs {
				return nil
			}
			whole, err := fit(ctx, train, first.features, p.L2, first)
			if errors.Is(err, errSeparated) || errors.Is(err, errNoFeatures) {
				return nil // It supports no feature.
			} else if err != nil {
				return err
			}
			draws[i] = d.newDraw(ctx, p, whole, train)
			return ctx.Err()
		})
	}
	return draws, group.Wait()
}

// redraw matches the pool afresh. Without one, it copies the pairs as they are.
func (d *dataset) redraw(ctx context.Context, number int) (pairs []*pair, err error) {
	if d.pool == nil {
		for _, p := range d.pairs {
			pairs = append(pairs, &pair{kings: p.kings})
		}
		return pairs, nil
	}
	matches, err := d.pool.Match(ctx, number)
	for _, m := range matches {
		pairs = append(pairs, &pair{kings: [2]*king{d.pooled[m.Control], d.pooled[m.Positive]}})
	}
	return pairs, err
}

// newDraw adds the second fit to the first.
func (d *dataset) newDraw(ctx context.Context, p Params, whole *regression, train []*pair) draw {
	result := draw{whole: *d.ofDefects(whole)}
	if p.SubsetCol != "" {
		var subset *regression
		subset, result.subsetErr = fit(ctx, topThird(train), whole.features, p.L2, whole)
		if subset != nil {
			result.subset = *subset
		}
	}
	return result
}

// term returns a feature's weight and its standard error, if the fit has it.
func (r *regression) term(feature int) (weight, stdError float64, ok bool) {
	if i := slices.Index(r.features, feature); i >= 0 {
		return r.weights[i], r.errors[i], true
	}
	return 0, 0, false
}

// An average is the mean of what has been added.
type average struct{ sum, n float64 }

func (a *average) add(x float64) { a.sum, a.n = a.sum+x, a.n+1 }

func (a *average) rounded() float64 { return study.Round(a.sum / a.n) }
