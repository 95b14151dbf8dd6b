// This file asks an engine for scores. The searches are a batch of their own, so
// that they are done once whatever the format and the rules on scores.

package positions

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/relabel"
)

// gamesPerSearch is a few seconds' work. A whole shard would take one core many minutes.
const gamesPerSearch = 16

// A search is a task whose Out is an int16 for each position that the filter admits.
type search struct {
	Engine engineio.Settings
	Limit  engineio.Limit
}

// rescore returns the scores for each shard of the set, in pieces.
func rescore(ctx context.Context, job recipe.Job, set *gameset.Set, pass posfilter.Pass, s search) ([][]recipe.Blob, error) {
	if why := s.Engine.Unrepeatable(s.Limit); why != "" {
		job.NotRepeatable(why)
	}
	s.Engine = s.Engine.Asking(set.Plies)
	a := args{Pass: pass.BeforeScores(), Search: &s}
	batch := set.Batch(nil)
	batch.EngineTime = &recipe.EngineTime{Upgrade: recipe.SameShards[args](job)}
	s.Engine.RunIn(&batch, job.Jobs(), s.Limit)
	batch.Tasks = func(yield func(recipe.Task, error) bool) {
		for _, whole := range set.Shards {
			for _, piece := range pieces(whole) {
				if !yield(piece.Task(a), nil) {
					return
				}
			}
		}
	}
	scores, shard, games := make([][]recipe.Blob, len(set.Shards)), 0, int64(0)
	return scores, job.Map(ctx, batch, func(r recipe.Result) error {
		r.Out.Data = nil
		scores[shard] = append(scores[shard], r.Out)
		if games += r.Task.Weight; games == set.Shards[shard].Games {
			shard, games = shard+1, 0
		}
		return nil
	})
}

// pieces cuts a shard into runs of games, each of which masks all the others.
func pieces(whole gameset.Shard) (all []gameset.Shard) {
	var kept []int
	for game := 0; int64(len(kept)) < whole.Games; game++ {
		if !whole.Duplicates.Has(game) {
			kept = append(kept, game)
		}
	}
	size := max(kept[len(kept)-1]/8+1, len(whole.Duplicates))
	for run := range slices.Chunk(kept, gamesPerSearch) {
		others := bytes.Repeat([]byte{0xff}, size)
		for _, game := range run {
			others[game/8] &^= 1 << (game % 8)
		}
		all = append(all, gameset.Shard{Blob: whole.Blob, Duplicates: others, Games: int64(len(run))})
	}
	return all
}

func (t *search) run(ctx context.Context, s *recipe.Shard, pass posfilter.Pass) error {
	engine, err := engineio.Open(s, t.Engine)
	if err != nil {
		return err
	}
	filter := posfilter.New(s, pass)
	err = gameset.Each(s, func(g *gameset.Game) error {
		if !g.Labelled {
			return nil
		}
		for _, r := range admitted(g, filter) {
			result, err := engine.Analyse(ctx, &r.Position, t.Limit)
			if err != nil {
				return err
			}
			s.Out = binary.LittleEndian.AppendUint16(s.Out, uint16(relabel.FromEngine(result.Score, r.Position.Turn())))
		}
		return nil
	})
	s.Count("rescored", int64(len(s.Out)/2))
	return err
}
