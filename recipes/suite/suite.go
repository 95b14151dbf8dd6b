// Package suite runs EPD test suites on a candidate engine and a baseline.
//
// It reads the input "suites" and both engines' files, and writes the output
// "result", a suiteresult.Result.
package suite

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/suiteresult"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
)

// Params are the settings of a run.
type Params struct {
	Candidate engineio.Settings `from:"candidate"`
	Baseline  engineio.Settings `from:"baseline"`
	Limit     engineio.Limit    `key:",inline"`
	Positions int               `key:"positions" min:"0" help:"Take only so many positions from the start of each suite; 0 takes all."`
	Chess960  bool              `key:"chess960" help:"Take KQkq for Chess960's rights, even where nothing in the suite shows that variant."`
}

// Recipe runs the suites. Solving fewer is a result, not an error.
var Recipe = recipe.New("suite", run)

func run(ctx context.Context, job recipe.Job, p Params) error {
	result := suiteresult.Result{Version: suiteresult.Version, Candidate: p.Candidate.Name, Baseline: p.Baseline.Name, Limit: p.Limit.String()}
	tests, err := readSuites(job, p, &result)
	if err != nil {
		return err
	}
	if engineio.Same(job, p.Candidate, p.Baseline) {
		job.Warn("%s and %s are the same engine with the same settings, so nothing can be gained or lost", p.Candidate.Name, p.Baseline.Name)
	}
	positions := make([]chess.Position, len(tests))
	for i, t := range tests {
		positions[i] = t.line.Position
	}
	var answers [][]*engineio.Result
	for _, engine := range []engineio.Settings{p.Candidate, p.Baseline} {
		job.Standing(engine.Name)
		found, err := search.All(ctx, job, []search.Search{{Engine: engine, Limit: p.Limit}}, positions)
		if err != nil {
			return err
		}
		answers = append(answers, found...)
	}
	for i, t := range tests {
		suite, position := &result.Suites[t.suite], t.describe(*answers[0][i], *answers[1][i])
		suite.Positions = append(suite.Positions, position)
		suite.Total.Add(position)
		result.Total.Add(position)
	}
	result.SignTest = signTest(result.Total.Gained, result.Total.Lost)
	return write(job, &result)
}

// signTest is two-sided, and rounded so that every kind of CPU writes the same digits.
func signTest(gained, lost int) float64 {
	if gained == lost {
		return 1
	}
	tail := distuv.Binomial{N: float64(gained + lost), P: 0.5}.CDF(float64(min(gained, lost)))
	return math.Round(min(2*tail, 1)*1e4) / 1e4
}

func write(job recipe.Job, result *suiteresult.Result) error {
	total := result.Total
	job.Count("candidate_solved", int64(total.Candidate.Solved))
	job.Count("baseline_solved", int64(total.Baseline.Solved))
	job.Count("gained", int64(total.Gained))
	job.Count("lost", int64(total.Lost))
	countNodes(job, "candidate_nodes", result.Candidate, total.Candidate, total.Positions)
	countNodes(job, "baseline_nodes", result.Baseline, total.Baseline, total.Positions)
	return jsonfile.Write(job, "result", result, jsonfile.Style{Indented: true})
}

// countNodes gives no count that would pass for a total when it is not one.
func countNodes(job recipe.Job, count, engine string, side suiteresult.Side, positions int) {
	if side.Unreported == 0 {
		job.Count(count, side.Nodes)
	} else {
		job.Warn("%s reported no node count for %d of %d positions, so its nodes have no total", engine, side.Unreported, positions)
	}
}
