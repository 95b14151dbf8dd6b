// Package positions turns games into the records that network trainers read.
//
// It reads the input "games", and perhaps an engine's, "net" and "syzygy". It writes the output "positions".
package positions

import (
	"context"
	"errors"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/relabel"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
)

// Params are the settings of the stage.
type Params struct {
	Format    records.Format     `key:"format" default:"bullet" oneof:"@records" help:"The format to write."`
	Rules     posfilter.Rules    `key:",inline"`
	Unscored  string             `key:"unscored" default:"skip" oneof:"skip zero" help:"What becomes of a position with no score, in a format that stores one."`
	Hindsight float64            `key:"hindsight" min:"0" max:"0.99" help:"Blend each score with those later in its game, each ply weighing this share of the one before; 0.9 looks about ten plies ahead."`
	Rescore   relabel.Rescore    `key:"rescore"`
	Labels    relabel.Labels     `key:",inline"`
	MemoryMB  int64              `key:"memory_mb" default:"256" min:"1" hash:"-" help:"Megabytes for finding repeated positions."`
	Seed      uint64             `from:"seed"`
	Engine    *engineio.Settings `from:"engine"` // the one that Rescore names
}

// Validate refuses hindsight where there are no scores of the games' own to blend.
func (p Params) Validate() error {
	if p.Hindsight > 0 && (p.Rescore.Engine != "" || p.Rescore.Net != "") {
		return errors.New("hindsight blends the scores in the games, so it cannot go with rescore; set it to 0")
	}
	return nil
}

// Recipe writes the records.
var Recipe = recipe.Sharded("positions", run, shard)

func run(ctx context.Context, job recipe.Job, p Params) error {
	set, err := gameset.Open(job)
	if err != nil {
		return err
	}
	uses, err := p.Labels.Prepare(job)
	if err != nil {
		return err
	}
	out, err := job.Create("positions")
	if err != nil {
		return err
	}
	job.Count("games", set.Games)
	job.Count("unlabelled_games", 0)
	pass := posfilter.NewPass(p.Rules, p.Format, p.Seed)
	var scores map[int]search.Answers
	if p.Engine != nil {
		s := search.Search{Engine: p.Engine.Asking(set.Plies), Limit: p.Rescore.Limit}
		scores, err = p.Labels.Search(ctx, job, s, "games", set.Games, questions(job, set, pass))
		if err != nil {
			return err
		}
	}
	a := args{Zero: p.Unscored == "zero" || !p.Format.Spec().Scores, Rescored: p.Engine != nil, Hindsight: p.Hindsight, Labels: p.Labels}
	err = posfilter.Run(ctx, job, out, pass, p.MemoryMB<<20, func(pass func(int) posfilter.Pass) recipe.Batch {
		batch := set.BatchOf(func(i int) (any, []recipe.Blob) {
			a.Pass, a.Skip = pass(i), scores[i].Skip
			return a, scores[i].Blobs
		})
		batch.Uses = uses
		return batch
	})
	if err != nil {
		return err
	}
	if set.Games > 0 && job.Counted("unlabelled_games") == set.Games {
		return fmt.Errorf("none of the %d games has a result to label its positions with", set.Games)
	}
	return pass.Explain(job)
}
