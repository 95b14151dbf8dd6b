// This file lists the positions that an engine has to score.

package positions

import (
	"iter"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
)

// questions yields the positions that each shard's writer will want scores for.
func questions(job recipe.Job, set *gameset.Set, pass posfilter.Pass) iter.Seq2[search.Question, error] {
	return recipe.Stream(func(ask func(search.Question) error) error {
		var done int64
		for part, shard := range set.Shards {
			games, err := job.Load(shard.Blob)
			if err != nil {
				return err
			}
			filter := posfilter.New(nil, pass)
			err = gameset.Decode(games, shard.Duplicates, func(g *gameset.Game) error {
				done++
				if !g.Labelled {
					return nil
				}
				for ply, r := range admitted(g, filter) {
					old, known := ownScore(g, ply)
					if !known {
						old = search.NoScore
					}
					if err := ask(search.Question{Position: &r.Position, Old: old, Part: part, Done: done}); err != nil {
						return err
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
