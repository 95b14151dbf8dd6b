// This file lists the positions that an engine has to score.

package positions

import (
	"context"
	"errors"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
)

// rescore returns the scores for each shard of the set.
func rescore(ctx context.Context, job recipe.Job, set *gameset.Set, pass posfilter.Pass, s search.Search) (map[int]search.Answers, error) {
	return s.Scores(ctx, job, "games", set.Games, func(yield func(search.Question, error) bool) {
		var before int64
		for i, shard := range set.Shards {
			games, err := job.Load(shard.Blob)
			if err == nil {
				err = eachAdmitted(games, shard.Duplicates, pass, func(p *chess.Position, game int64) bool {
					return yield(search.Question{Position: p, Part: i, Done: before + game}, nil)
				})
			}
			if err != nil {
				if !errors.Is(err, recipe.Stop) {
					yield(search.Question{}, err)
				}
				return
			}
			before += shard.Games
		}
	})
}

// eachAdmitted passes on the positions that a shard's writer will want scores for, with the
// number of games so far. If each returns false, it returns recipe.Stop.
func eachAdmitted(games []byte, skip gameset.Mask, pass posfilter.Pass, each func(p *chess.Position, game int64) bool) error {
	filter, n := posfilter.New(nil, pass), int64(0)
	return gameset.Decode(games, skip, func(g *gameset.Game) error {
		n++
		if !g.Labelled {
			return nil
		}
		for _, r := range admitted(g, filter) {
			if !each(&r.Position, n) {
				return recipe.Stop
			}
		}
		return nil
	})
}
