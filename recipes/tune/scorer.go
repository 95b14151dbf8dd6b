// Having shards score positions under some values.

package tune

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

type scorer struct {
	job     recipe.Job
	scoring engineio.Scoring
	engine  tunable.Engine
	// bareSet is an input of every shard.
	bareSet recipe.Blob
}

func newScorer(job recipe.Job, survey *probe.Survey, p Params) (*scorer, error) {
	engine, err := tunable.EngineFor(survey.Set, p.Engine)
	if err != nil {
		return nil, err
	}
	bare, err := json.Marshal(survey.Set.Bare())
	return &scorer{job, survey.Scoring, engine, recipe.Inline(bare)}, err
}

// A request is n tasks.
type request struct {
	unit string
	n    int
	task func(i int) (args, []recipe.Blob, error)
	// mayFail is as in args.
	mayFail bool
}

func (s *scorer) ask(ctx context.Context, q request, each func(recipe.Result) error) error {
	batch := recipe.Batch{Unit: q.unit, Total: int64(q.n), Tasks: func(yield func(recipe.Task, error) bool) {
		for i := range q.n {
			a, inputs, err := q.task(i)
			a.Engine, a.Scoring, a.MayFail = s.engine, s.scoring, q.mayFail
			if !yield(recipe.Task{Args: a, Inputs: append([]recipe.Blob{s.bareSet}, inputs...), Weight: 1}, err) {
				return
			}
		}
	}}
	s.engine.RunIn(&batch, s.job.Jobs())
	batch.EngineTime = &recipe.EngineTime{Version: engineio.DialogueVersion}
	return s.job.Map(ctx, batch, each)
}

// scores are those of some positions. leaves, which are packed, are nil unless the scores came from searches.
type scores struct {
	evals  []int32
	leaves []byte
}

func (s *scorer) scoreEach(ctx context.Context, q request) (got scores, _ error) {
	q.unit = "batches scored"
	err := s.ask(ctx, q, func(result recipe.Result) error {
		out, err := s.job.Load(result.Out)
		got.evals = labelled.DecodeEvals(got.evals, out)
		if err == nil && s.scoring.Searches() {
			out, err = s.job.Load(result.Side)
			got.leaves = append(got.leaves, out...)
		}
		return err
	})
	return got, err
}

// score scores some positions under the values.
func (s *scorer) score(ctx context.Context, values []float64, mayFail bool, positions ...recipe.Blob) ([]int32, error) {
	got, err := s.scoreEach(ctx, request{n: len(positions), mayFail: mayFail, task: func(i int) (args, []recipe.Blob, error) {
		return args{Values: values}, positions[i : i+1], nil
	}})
	return got.evals, err
}

// effects returns what raising each whole group does to the sample.
func (s *scorer) effects(ctx context.Context, values []float64, groups []probe.Group) ([][]int32, error) {
	if len(groups) == 0 {
		return nil, nil
	}
	sample := []recipe.Blob{labelled.Pack(probe.Sample())}
	got, err := s.scoreEach(ctx, request{n: 1 + len(groups), mayFail: true, task: func(i int) (args, []recipe.Blob, error) {
		if i == 0 {
			return args{Values: values}, sample, nil
		}
		return args{Values: groups[i-1].Raised(values, len(groups[i-1].Parameters))}, sample, nil
	}})
	if err != nil {
		return nil, err
	}
	var effects [][]int32
	n := len(probe.Sample())
	for raised := range slices.Chunk(got.evals[n:], n) {
		effects = append(effects, probe.Differences(got.evals[:n], raised))
	}
	return effects, nil
}
