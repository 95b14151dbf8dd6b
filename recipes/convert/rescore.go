// This file lists the positions that an engine has to score.

package convert

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/dataset"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
)

// rescore returns the scores for each chunk of the input.
func (c *conversion) rescore(ctx context.Context, pass posfilter.Pass) (map[int]search.Answers, error) {
	const fewestBytes = 2 // that a position takes in any format
	s := search.Search{Engine: c.Engine.Asking(recipe.TotalSize(c.job.Inputs(dataset.Role)) / fewestBytes), Limit: c.Rescore.Limit}
	return c.Labels.Search(ctx, c.job, s, "positions", 0, recipe.Stream(func(ask func(search.Question) error) error {
		var asked int64
		var leaf records.Record
		filter, thins := posfilter.New(nil, pass), pass.Rules.Thins()
		return c.eachChunk(ctx, func(part int, chunk records.Chunk) error {
			_, err := eachOf(chunk.Reader().NextGame, c.SkipDamaged, func(game []records.Record, _ []byte) error {
				for i := range game {
					r := admit(filter, thins, &game[i], &leaf)
					if r == nil {
						continue
					}
					asked++
					if err := ask(search.Question{Position: &r.Position, Old: r.Score, Part: part, Done: asked}); err != nil {
						return err
					}
				}
				return nil
			})
			return err
		})
	}))
}
