// The verdict of improve.

package generations

import (
	"context"
	"slices"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/recipe/filecopy"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/results/improveresult"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// VerdictParams are what the result repeats of its settings.
type VerdictParams struct {
	Engine  string  `from:"engine"`
	Minutes float64 `from:"minutes"`
	// Best is the round whose values played the last match.
	Best int `from:"best"`
}

// Verdict reads the series' record as "earlier", the last "match", the "survey" and the "tuning" that played.
// It writes the output "result", and copies the role "best" as Recipe does.
var Verdict = recipe.New("improve", verdict)

func verdict(_ context.Context, job recipe.Job, p VerdictParams) error {
	var (
		series netresult.Generations
		match  elo.Match
		survey probe.Survey
		tuning tuneresult.Tune
	)
	for role, value := range map[string]any{"earlier": &series, "match": &match, "survey": &survey, "tuning": &tuning} {
		if err := readJSON(job, role, value); err != nil {
			return err
		}
	}
	r := improveresult.Result{
		Version: improveresult.Version, Engine: p.Engine, Minutes: p.Minutes, Passed: match.Passed, Reason: match.Reason, Estimate: match.Estimate,
		Wins: match.Wins, Draws: match.Draws, Losses: match.Losses, Limit: match.Limit, Rounds: series.Generations, Best: p.Best,
	}
	for i, parameter := range survey.Set.Parameters {
		if !slices.Contains(r.Tables, parameter.Table) {
			r.Tables = append(r.Tables, parameter.Table)
		}
		if tuning.Parameters[i].After != parameter.Value {
			r.Changed++
		}
	}
	if r.Changed == 0 {
		r.Reason = "no other values did better on held-out positions"
	}
	if r.Elo == nil && r.Score == 0.5 { // Every pair was level, as between two copies of one engine.
		r.Elo, r.EloError = new(float64), new(float64)
	}
	job.Count("rounds", int64(len(r.Rounds)))
	job.Count("changed", int64(r.Changed))
	for _, file := range job.Inputs("best") {
		if err := filecopy.ToOutput(job, file.Name(), file, false); err != nil {
			return err
		}
	}
	return jsonfile.Write(job, "result", r, jsonfile.Style{Indented: true, Unescaped: true})
}
