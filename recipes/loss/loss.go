// Package loss compares two engines' static scores by how well they predict the same labels.
//
// It reads the two engines, and either the role "data" or a tune's "held_out". It writes the output "result".
package loss

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
)

// Params say which positions to compare on.
type Params struct {
	Labels    labelled.Params   `key:",inline"`
	Positions int               `key:"positions" default:"200000" min:"100" max:"5000000" help:"The most positions to use; they are taken evenly from all the data."`
	Worst     int               `key:"worst" default:"10" min:"0" max:"10000" help:"How many of the positions in which the candidate does worst to list."`
	Candidate engineio.Settings `from:"candidate"`
	Baseline  engineio.Settings `from:"baseline"`
}

// Recipe writes the comparison.
var Recipe = recipe.Sharded("loss", run, shard)

func run(ctx context.Context, job recipe.Job, p Params) error {
	data, err := load(ctx, job, p)
	if err != nil {
		return err
	}
	var sides [2]side
	for i, settings := range []engineio.Settings{p.Candidate, p.Baseline} {
		scoring, err := labelled.FindScoring(ctx, job, settings)
		if err != nil {
			return err
		}
		engine := scorer{settings, scoring}
		err = labelled.CheckNothingLost(job, settings.Name, func(positions recipe.Blob) ([]int32, error) {
			return engine.score(ctx, job, positions)
		})
		if err != nil {
			return err
		}
		sides[i].evals, err = engine.score(ctx, job, data.Blobs(scoring)...)
		if err != nil {
			return err
		}
	}
	for i := range data.Labels {
		if sides[0].evals[i] == engineio.NoEval || sides[1].evals[i] == engineio.NoEval {
			sides[0].evals[i], sides[1].evals[i] = engineio.NoEval, engineio.NoEval
			job.Count("no_static_score", 1)
		}
	}
	for i := range sides {
		sides[i].scale = data.Scale
		if data.Scale == 0 {
			sides[i].scale = fit.Scale(sides[i].evals, data.Labels)
		}
	}
	result, err := compare(data.Part, sides[0], sides[1], p.Worst)
	if err != nil {
		return err
	}
	result.Version, result.Candidate, result.Baseline = tuneresult.Version, p.Candidate.Name, p.Baseline.Name
	job.Count("positions", result.Positions)
	job.Count("differing", result.Differing)
	job.Metric("candidate_loss", result.CandidateLoss)
	job.Metric("baseline_loss", result.BaselineLoss)
	return jsonfile.Write(job, "result", result, jsonfile.Style{Indented: true, Unescaped: true})
}

// load returns the positions, with a scale only if they are a tune's.
func load(ctx context.Context, job recipe.Job, p Params) (data labelled.HeldOut, _ error) {
	if files := job.Inputs(labelled.HeldOutName); len(files) > 0 {
		return labelled.ReadHeldOut(files[0])
	}
	set, err := labelled.Load(ctx, job, p.Labels)
	if err != nil {
		return data, err
	}
	defer func() { _ = set.Close() }()
	const spare = 1000 // A share is whole games, and so only roughly of the size that is asked for.
	share := float64(p.Positions+spare) / float64(len(set.Labels))
	data.Part, err = set.Take(set.Share(min(1, share), 0))
	n := min(len(data.Labels), p.Positions)
	data.Packed, data.Labels = data.Packed[:n*labelled.PositionSize], data.Labels[:n]
	return data, err
}

// A scorer is an engine and the way to ask it. It is the argument of each task.
type scorer struct {
	Engine  engineio.Settings
	Scoring engineio.Scoring
}

func (s scorer) score(ctx context.Context, job recipe.Job, positions ...recipe.Blob) (evals []int32, _ error) {
	batch := recipe.Batch{Unit: "positions", Tasks: func(yield func(recipe.Task, error) bool) {
		for _, blob := range positions {
			if !yield(recipe.Task{Args: s, Inputs: []recipe.Blob{blob}, Weight: blob.Size / labelled.PositionSize}, nil) {
				return
			}
		}
	}}
	for _, blob := range positions {
		batch.Total += blob.Size / labelled.PositionSize
	}
	s.Engine.RunIn(&batch, job.Jobs(), engineio.Limit{})
	err := job.Map(ctx, batch, func(result recipe.Result) error {
		out, err := job.Load(result.Out)
		evals = labelled.DecodeEvals(evals, out)
		return err
	})
	return evals, err
}

func shard(ctx context.Context, s *recipe.Shard, t scorer) error {
	positions, err := labelled.Unpack(s.Inputs[0])
	if err != nil {
		return err
	}
	// A process of its own keeps a search's answers from depending on which shards came before.
	engine := engineio.New(t.Engine, s.Files(), s.Scratch)
	defer func() { _ = engine.Close() }()
	got, err := engine.Scores(ctx, t.Scoring, positions)
	s.Out = labelled.AppendEvals(s.Out, got.Evals)
	return err
}
