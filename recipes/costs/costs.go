// Package costs measures how long an engine takes to play a game, to score a position and to be given other values.
// It also chooses the limit that improve's games are played with.
//
// It reads the roles "survey" and "sources", the engine that takes any values, and the engine as it is. It writes the output "result".
package costs

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/improveresult"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// Params name the engines.
type Params struct {
	Engine params.Engine     `from:"engine"`
	Plain  engineio.Settings `from:"plain"`
	// Limit, if set, is the user's choice.
	Limit engineio.Limit `from:"limit"`
	// Build and Setup are as in the result. They are measurements too, of the stages before this one.
	Build, Setup float64 `hash:"-"`
}

// Recipe writes an improveresult.Costs.
var Recipe = recipe.Sharded("costs", run, shard)

func run(ctx context.Context, job recipe.Job, p Params) error {
	job.NotRepeatable("it measures the machine's speed")
	var survey probe.Survey
	if err := jsonfile.Read(job.Inputs("survey")[0], &survey); err != nil {
		return err
	}
	engine, err := tunable.EngineFor(survey.Set, p.Engine)
	if err != nil {
		return err
	}
	t := task{Plain: p.Plain, Engine: engine, Scoring: survey.Scoring, Limit: p.Limit}
	chosen, err := measure(ctx, job, survey.Set, t, 0)
	if err != nil {
		return err
	}
	// As many copies run as will run later, since they may share cores or memory.
	t.Limit, t.Hash = chosen.Limit, chosen.Hash
	c, err := measure(ctx, job, survey.Set, t, p.Plain.Processes(job.Jobs()))
	if err != nil {
		return err
	}
	plan := survey.Plan(survey.Set.Values(), 0)
	c.Version, c.Limit, c.Hash, c.Queen, c.Build, c.Setup = improveresult.Version, chosen.Limit, chosen.Hash, chosen.Queen, p.Build, p.Setup+c.Setup+chosen.Setup
	c.Silent = chosen.Silent
	c.Scoring, c.Rebuilt, c.Tables, c.Evaluations = survey.Scoring.String(), survey.Set.Rebuilt, len(survey.Findings), plan.Evaluations
	c.Probed, c.Explained = plan.Counts()
	c.Curved = len(slices.DeleteFunc(plan.Curved, func(curved bool) bool { return !curved }))
	return jsonfile.Write(job, "result", c, jsonfile.Style{Indented: true, Unescaped: true})
}

// measure has so many workers time the engine, and returns their mean. For 0 workers, one chooses the limit.
func measure(ctx context.Context, job recipe.Job, set *params.Set, t task, workers int) (mean improveresult.Costs, _ error) {
	bare, err := json.Marshal(set.Bare())
	if err != nil {
		return mean, err
	}
	// The times are kept as games are, since other ones would give other sizes, and so other games.
	batch := recipe.Batch{EngineTime: &recipe.EngineTime{}, Tasks: func(yield func(recipe.Task, error) bool) {
		for t.Worker = min(1, workers); t.Worker <= workers; t.Worker++ {
			if !yield(recipe.Task{Args: t, Inputs: []recipe.Blob{recipe.Inline(bare)}}, nil) {
				return
			}
		}
	}}
	t.Plain.RunIn(&batch, job.Jobs(), engineio.Limit{Movetime: 1})
	t.Engine.RunIn(&batch, job.Jobs())
	job.Standing("timing the engine")
	n := float64(max(1, workers))
	err = job.Map(ctx, batch, func(result recipe.Result) error {
		var c improveresult.Costs
		err := jsonfile.Load(job, result.Out, &c)
		c.Game, c.Score, c.Trial, c.Setup = mean.Game+c.Game/n, mean.Score+c.Score/n, mean.Trial+c.Trial/n, mean.Setup+c.Setup/n
		mean, mean.Workers = c, workers
		return err
	})
	return mean, err
}
