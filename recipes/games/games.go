// Package games reads PGN files once, into the checked and compact form that
// every other stage replays.
package games

import (
	"context"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Params choose which games are kept.
type Params struct {
	Filter       string  `key:"filter" help:"Tag terms joined by ';', all of which must hold, such as WhiteElo>=2400."`
	RequireTags  bool    `key:"require_tags" help:"Drop a game that lacks a tag named in the filter."`
	MinPlies     int     `key:"min_plies" min:"0" help:"Drop games with fewer half-moves."`
	Dedupe       bool    `key:"dedupe" default:"true" help:"Drop a game with the same start position and moves as an earlier one."`
	MaxRejected  float64 `key:"max_rejected" default:"0.05" min:"0" max:"1" help:"Fail when more than this share of games, and more than 10, are rejected."`
	ScoreSide    string  `key:"score_side" default:"auto" oneof:"auto white mover" help:"Whose view the scores in comments take; auto goes by their shape and by the results."`
	KeepForfeits bool    `key:"keep_forfeits" help:"Label positions by results that came from the clock, a lost connection or a broken rule."`
	Chess960     bool    `key:"chess960" help:"Take KQkq in a FEN tag for Chess960's rights, even where nothing in the game shows that variant."`
	ShardSize    int     `key:"shard_size" default:"1048576" min:"1" max:"4194304" help:"The mean bytes of PGN in a shard. It changes no result."`
}

// Validate checks the filter.
func (p Params) Validate() error {
	if _, err := pgn.ParseFilter(p.Filter, p.RequireTags); err != nil {
		return fmt.Errorf("filter: %w", err)
	}
	return nil
}

// Recipe reads the input role "pgn", and writes "summary", "rejected", and the
// two outputs that package gameset names.
var Recipe = recipe.Sharded("games", run, parseShard).Having(recipe.Traits{HashedLate: "pgn"})

func run(ctx context.Context, job recipe.Job, p Params) error {
	files := job.Inputs("pgn")
	rejected, err := job.Create("rejected")
	if err != nil {
		return err
	}
	joined, err := readAll(ctx, job, p, nil, rejected)
	if err != nil {
		return err
	}
	joined.tellOfSides()
	// Only a whole file's results show that its scores are from the other side, so its shards are then done again.
	if readings := joined.summary.unusualReadings(); len(readings) > 0 && p.ScoreSide == "auto" {
		joined, err = readAll(ctx, job, p, readings, nil)
		if err != nil {
			return err
		}
	}
	if err := joined.report(files); err != nil {
		return err
	}
	if err := jsonfile.Write(job, gameset.IndexOutput, joined.set, jsonfile.Style{Unescaped: true}); err != nil {
		return err
	}
	if err := jsonfile.Write(job, gameset.SourcesOutput, joined.sources, jsonfile.Style{Unescaped: true}); err != nil {
		return err
	}
	return jsonfile.Write(job, "summary", joined.summary, jsonfile.Style{Indented: true, Unescaped: true})
}

// readAll parses the files and joins their shards. It lists the rejected games in an output, unless that is nil.
func readAll(ctx context.Context, job recipe.Job, p Params, readings map[string]reading, rejected recipe.Output) (*assembly, error) {
	joined, err := newAssembly(job, p, rejected)
	if err != nil {
		return nil, err
	}
	supply := newSupply(job, p, readings)
	return joined, job.Map(ctx, supply.batch(ctx, job.Inputs("pgn")), func(result recipe.Result) error {
		return joined.add(supply.finish(), result)
	})
}
