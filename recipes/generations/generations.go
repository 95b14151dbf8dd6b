// Package generations keeps the record of a series of nets or tunes: how each was made,
// how its match went, and which is the best so far.
//
// It reads the role "earlier", which is this recipe's own result and is absent
// for the first generation. With the roles "match" and "training" or "tuning" it adds a generation.
// It writes the output "result", and copies each file of the role "best" to the output of its name.
package generations

import (
	"context"
	"fmt"
	"math"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/recipe/filecopy"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Params say when a generation becomes the best.
type Params struct {
	// KeepUnlessBehind takes any that does not lose its match by a standard error, for a series whose verdict comes from a later match.
	// A short match cannot see the usual gain, and is there to catch a tune that has done harm.
	KeepUnlessBehind bool `from:"keep_unless_behind"`
}

// Recipe writes the record.
var Recipe = recipe.New("generations", run)

func run(_ context.Context, job recipe.Job, p Params) error {
	series := netresult.Generations{Version: netresult.Version}
	if err := readJSON(job, "earlier", &series); err != nil {
		return err
	}
	if len(job.Inputs("match")) > 0 {
		if err := add(job, p, &series); err != nil {
			return err
		}
	}
	job.Count("generations", int64(len(series.Generations)))
	job.Count("best", int64(series.Best))
	for _, file := range job.Inputs("best") {
		if err := filecopy.ToOutput(job, file.Name(), file, false); err != nil {
			return err
		}
	}
	return jsonfile.Write(job, "result", series, jsonfile.Style{Indented: true, Unescaped: true})
}

func add(job recipe.Job, p Params, series *netresult.Generations) error {
	next := netresult.Generation{Generation: len(series.Generations) + 1, PlayedBy: series.Best}
	if err := readJSON(job, "training", &next.Training); err != nil {
		return err
	}
	if err := readJSON(job, "tuning", &next.Tuning); err != nil {
		return err
	}
	var m elo.Match
	if err := readJSON(job, "match", &m); err != nil {
		return err
	}
	next.Match = netresult.Match{
		Wins: m.Wins, Draws: m.Draws, Losses: m.Losses,
		Score: m.Score, Lower95: m.Lower95, Elo: m.Elo, EloError: m.EloError, Passed: m.Passed,
	}
	next.Kept = p.keeps(m)
	if next.Kept {
		series.Best = next.Generation
	}
	series.Generations = append(series.Generations, next)
	return nil
}

func (p Params) keeps(m elo.Match) bool {
	lead, decisive := float64(m.Wins-m.Losses), float64(m.Wins+m.Losses)
	// A tune that changed nothing draws every pair. Keeping it would spend the last match on two copies of one engine.
	playsAlike := m.Pairs[2] == m.Pairs.Total()
	return m.Passed || p.KeepUnlessBehind && !playsAlike && lead >= -math.Sqrt(decisive)
}

// readJSON leaves value as it is if the role has no file.
func readJSON(job recipe.Job, role string, value any) error {
	for _, file := range job.Inputs(role) {
		if err := jsonfile.Read(file, value); err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return nil
}
