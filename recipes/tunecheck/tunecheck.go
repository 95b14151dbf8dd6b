// Package tunecheck makes sure that an engine which was given a tune's patch or values
// scores the held-out positions as it did while it was being tuned.
//
// It reads the engine and the roles "held_out" and "survey", and writes the loss as the output "loss".
package tunecheck

import (
	"context"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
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
	var survey probe.Survey
	if err := jsonfile.Read(job.Inputs("survey")[0], &survey); err != nil {
		return err
	}
	var evals []int32
	for _, blob := range heldOut.Blobs(survey.Scoring) {
		some, err := score(ctx, job, p.Engine, survey.Scoring, blob)
		if err != nil {
			return err
		}
		evals = append(evals, some...)
	}
	if where := heldOut.Disagreement(evals, heldOut.Evals, survey.Scoring); where != "" {
		return fmt.Errorf("with the new values written in, the engine does not score as it did while it was tuned: %s; "+
			"the build may work something out from a tuned constant, which should then be added to fixed", where)
	}
	job.Check("as_tuned", recipe.Pass, fmt.Sprintf("the engine scores the %d held-out positions as it did while it was tuned", len(evals)))
	out, err := job.Create("loss")
	if err == nil {
		_, err = fmt.Fprintln(out, fit.Loss(evals, heldOut.Labels, heldOut.Scale))
	}
	return err
}

// score uses a new process, as the tune did for each batch.
func score(ctx context.Context, job recipe.Job, settings engineio.Settings, scoring engineio.Scoring, blob recipe.Blob) ([]int32, error) {
	positions, err := labelled.Unpack(blob.Data)
	if err != nil {
		return nil, err
	}
	engine := engineio.New(settings, job, job.Scratch)
	defer func() { _ = engine.Close() }()
	got, err := engine.Scores(ctx, scoring, positions)
	return got.Evals, err
}
