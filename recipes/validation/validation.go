// Package validation sets aside whole games, and writes their training rows.
//
// Each game has a rank that follows from the seed and its moves. Drawn games are
// taken in order of rank until they fill their share of the rows, and so are
// decisive ones. More games therefore displace only a few of those chosen.
//
// It reads the input "games" or "fens", and writes the outputs "validation" and
// "held", the list of games that training has to leave out.
package validation

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/kingmaker/kingmaker/internal/data/quota"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/recipes/internal/shallowguess"
)

// Params are the size of the set, and the window of the training set that it goes with.
type Params struct {
	shallowguess.Window `key:",inline"`
	Size                quota.Size `key:"validation"`
	Seed                uint64     `from:"seed"`
}

// Recipe sets games aside.
var Recipe = recipe.Sharded("validation", run, shard)

// A candidate is a game with a low rank, and the shard that holds its rows.
type candidate struct {
	entry
	result *recipe.Result
	take   int64 // how many of its rows are chosen
}

func run(ctx context.Context, job recipe.Job, p Params) error {
	source, err := shallowguess.Open(job)
	if err != nil {
		return err
	}
	task := args{Step: shallowguess.NewStep(source.Form, shallowguess.Training, p.Window), Seed: p.Seed}
	// Searching every game would cost as much as the training set, so start with
	// a share of them that is nearly always enough. The choice does not depend on it.
	const fewRowsPerGame = 8
	for source.Games()>>(task.Rarity+1) > p.Size.Count/fewRowsPerGame+100 {
		task.Rarity++
	}
	for {
		games, err := gather(ctx, job, source, task)
		if err != nil {
			return err
		}
		if found := choose(games, p.Size.Wanted()); found == p.Size.Wanted() || task.Rarity == 0 {
			p.Size.Report(job, found)
			return write(job, games)
		}
		task.Rarity = max(task.Rarity-2, 0)
	}
}

// gather returns the candidates in the order of the source.
func gather(ctx context.Context, job recipe.Job, source *shallowguess.Source, task args) (games []candidate, err error) {
	err = source.Map(ctx, func(int) any { return task }, compression.None, func(_ int, result recipe.Result) error {
		side, err := job.Load(result.Side)
		if err != nil {
			return err
		}
		entries, err := decodeEntries(side)
		// The results outlive this call, and must hold on to no text.
		result.Out.Data, result.Side.Data = nil, nil
		result.Task.Inputs = slices.Clone(result.Task.Inputs)
		if source.Form != shallowguess.Games {
			result.Task.Inputs[0].Data = nil
		}
		for _, e := range entries {
			games = append(games, candidate{entry: e, result: &result})
		}
		return err
	})
	return games, err
}

// choose sets how much to take of each game, and returns how many rows that makes.
func choose(games []candidate, wanted quota.Rows) (found quota.Rows) {
	byRank := make([]*candidate, len(games))
	for i := range games {
		byRank[i] = &games[i]
	}
	slices.SortStableFunc(byRank, func(a, b *candidate) int { return cmp.Compare(a.Rank, b.Rank) })
	var taken *candidate
	for _, game := range byRank {
		if taken != nil && taken.Rank == game.Rank {
			continue // A duplicate would repeat its rows.
		}
		game.take = min(game.Rows, wanted[game.Kind]-found[game.Kind])
		if game.take > 0 {
			found[game.Kind] += game.take
			taken = game
		}
	}
	return found
}

// write writes the chosen rows, and lists their games and all duplicates of those.
func write(job recipe.Job, games []candidate) error {
	out, err := job.Create("validation")
	if err != nil {
		return err
	}
	chosen := map[uint64]bool{}
	for _, game := range games {
		if game.take > 0 {
			chosen[game.Rank] = true
			if err := appendRows(job, out, game); err != nil {
				return err
			}
		}
	}
	var held shallowguess.Held
	for _, game := range games {
		if chosen[game.Rank] {
			held.Add(game.result.Index, int(game.Index))
		}
	}
	job.Count("games", int64(len(chosen)))
	return held.Save(job)
}

func appendRows(job recipe.Job, out recipe.Output, game candidate) error {
	start, end := int(game.Start), int(game.End)
	if game.take < game.Rows {
		text, err := job.Load(game.result.Out)
		if err != nil {
			return err
		}
		end = start
		for range game.take {
			end += bytes.IndexByte(text[end:], '\n') + 1
		}
	}
	out.AddRows(game.take)
	return out.AppendPart(*game.result, start, end)
}
