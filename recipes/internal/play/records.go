package play

// This file turns games into training records.

import (
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
)

// Records returns each position in which a move was played. Those that
// have no score, such as the opening's, are marked to be skipped.
func (g *Game) Records() []records.Record {
	start, _, _ := g.opening.replay() // Play has replayed it without error.
	all := make([]records.Record, len(g.moves))
	for ply, move := range g.moves {
		r := &all[ply]
		*r = records.Record{Position: start, Move: move, Result: records.Result(g.Result.HalfPoints()), Skip: true}
		if searched := ply - len(g.opening.Moves); searched >= 0 && g.searches[searched].Score.Known {
			r.Score, r.Skip = search.WhitesScore(g.searches[searched].Score, start.Turn()), false
		}
		start.Play(move)
	}
	return all
}
