// Package tunecheck makes sure that an engine which was given a tune's patch or values
// scores the held-out positions as it did while it was being tuned.
//
// It reads the engine and the role "held_out", and writes the loss as the output "loss".
package tunecheck

import (
	"context"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
)

// Params name the tuned engine.
type Params struct {
	Engine engineio.Settings `from:"engine"`
}

// Recipe does the check.
var Recipe = recipe.New("tunecheck", run)

func run(ctx context.Context, job recipe.Job, p Params) error {
	heldOut, err := labelled.ReadHeldOut(job.Inputs(labelled.HeldOutName)[0])
	if err != nil {
		return err
	}
	positions, err := labelled.Unpack(heldOut.Packed)
	if err != nil {
		return err
	}
	settings, err := labelled.Ready(ctx, job, p.Engine)
	if err != nil {
		return err
	}
	engine := engineio.New(settings, job, job.Scratch)
	defer func() { _ = engine.Close() }()
	evals, err := engine.Evals(ctx, positions)
	if err != nil {
		return err
	}
	if where := heldOut.Disagreement(evals, heldOut.Evals); where != "" {
		return fmt.Errorf("with the new values written in, the engine does not score as it did while it was tuned: %s; "+
			"the build may work something out from a tuned constant, which should then be added to fixed", where)
	}
	job.Check("as_tuned", recipe.Pass, fmt.Sprintf("the engine scores all %d held-out positions as it did while it was tuned", len(evals)))
	out, err := job.Create("loss")
	if err == nil {
		_, err = fmt.Fprintln(out, fit.Loss(evals, heldOut.Labels, heldOut.Scale))
	}
	return err
}
