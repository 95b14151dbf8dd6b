// Package speeds times the engines of some matches, so that they can be given equal time.
// It is a stage of its own so that the matches follow from their inputs alone.
package speeds

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/matchup"
)

// Params say which engines meet.
type Params struct {
	Engines []engineio.Settings `from:"engines"`
	// Matches holds the indexes of each match's first and second side.
	Matches [][2]int       `from:"matches"`
	Limit   engineio.Limit `from:"limit"`
}

// Recipe reads the engines' files, and writes the output "speeds".
var Recipe = recipe.New("speeds", run)

func run(ctx context.Context, job recipe.Job, p Params) error {
	result := matchup.Ratios{Version: matchup.SpeedsVersion}
	for i, sides := range p.Matches {
		job.Progress("matches", int64(i), int64(len(p.Matches)))
		speeds, err := matchup.Speeds(ctx, job, p.Engines[sides[0]], p.Engines[sides[1]], p.Limit)
		if err != nil {
			return err
		}
		result.Ratios = append(result.Ratios, speeds.Ratio)
		if len(p.Matches) == 1 && speeds.NPS[0] > 0 {
			job.Metric("candidate_nps", speeds.NPS[0])
			job.Metric("baseline_nps", speeds.NPS[1])
		}
	}
	return jsonfile.Write(job, "speeds", result, jsonfile.Style{})
}
