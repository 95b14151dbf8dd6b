package spsa

// This file plays one pair, the unit in which a tune is stored.

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
)

type task struct {
	Seed     uint64
	Engine   params.Engine `hash:"+timeouts"`
	Openings play.Openings
	Rules    play.Rules
	Sides    [2][]float64 // the values of the plus side, and of the minus side
	Number   int          // from 1, through all iterations
	Line     play.Opening // the book's, or nothing
}

// An outcome is a shard's Side.
type outcome [2]gameOutcome

type gameOutcome struct {
	Halves int    // the plus side's half-points
	Fault  string `json:",omitempty"`
}

func (t task) tasks(parameters recipe.Blob, book play.Book, played, pairs int) iter.Seq2[recipe.Task, error] {
	return func(yield func(recipe.Task, error) bool) {
		for i := played; i < played+pairs; i++ {
			t.Number, t.Line = i+1, book.Line(i)
			if !yield(recipe.Task{Args: t, Inputs: []recipe.Blob{parameters}, Weight: 1}, nil) {
				return
			}
		}
	}
}

// describe names a side's first values, since they may be why it failed.
func describe(set *params.Set, values []float64) string {
	const listed = 6
	var parts []string
	for i, p := range set.Parameters[:min(len(values), listed)] {
		parts = append(parts, p.Name()+"="+p.Format(values[i]))
	}
	if len(values) > listed {
		parts = append(parts, "...")
	}
	return strings.Join(parts, " ")
}

func playPair(ctx context.Context, s *recipe.Shard, t task) error {
	set := new(params.Set)
	if err := json.Unmarshal(s.Inputs[0], set); err != nil {
		return err
	}
	dir, err := s.Scratch()
	if err != nil {
		return err
	}
	// Each pair has processes of its own, as many engines remember something of earlier games,
	// and which those were would depend on the job count.
	var players [2]play.Player
	for side, values := range t.Sides {
		session := set.Start(t.Engine, s.Files(), dir, values)
		defer func() { _ = session.Close() }() // The games stand, and the worker removes the folder.
		// A stored fault holds this name, which therefore is not the engine's.
		players[side] = play.Player{Name: "with " + describe(set, values), Engine: session}
	}
	if t.Rules.Tables, err = tablebase.Open(s); err != nil {
		return err
	}
	pair, err := t.play(ctx, s, players)
	if err != nil {
		return fmt.Errorf("playing %s against itself %s: %w", players[0].Name, players[1].Name, err)
	}
	s.Side, err = json.Marshal(pair)
	return err
}

func (t task) play(ctx context.Context, s *recipe.Shard, players [2]play.Player) (pair outcome, _ error) {
	opening, err := t.Openings.Draw(ctx, t.Line, play.Random("spsa", t.Seed, t.Number), players[1], t.Rules.Limit)
	if err != nil {
		return pair, err
	}
	for white := range players {
		game, err := play.PlayMatchGame(ctx, players[white], players[1-white], opening, t.Rules, s.Count)
		if err != nil {
			return pair, err
		}
		s.Count("games", 1)
		pair[white].Halves = game.Result.HalfPoints()
		if white == 1 {
			pair[white].Halves = 2 - pair[white].Halves
		}
		if game.Fault != nil {
			pair[white].Fault = strings.TrimPrefix(game.Fault.Error(), "engine ")
			s.Count(string(game.End), 1)
		}
	}
	return pair, nil
}
