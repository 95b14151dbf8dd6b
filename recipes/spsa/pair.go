package spsa

// This file plays one pair, the unit in which a tune is stored.

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

type task struct {
	Seed     uint64
	Engine   params.Engine `hash:"+timeouts"`
	Openings play.Openings
	Rules    play.Rules
	Decimals []int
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

func (t task) tasks(book play.Book, played, pairs int) iter.Seq2[recipe.Task, error] {
	return func(yield func(recipe.Task, error) bool) {
		for i := played; i < played+pairs; i++ {
			t.Number, t.Line = i+1, book.Line(i)
			if !yield(recipe.Task{Args: t, Weight: 1}, nil) {
				return
			}
		}
	}
}

// players returns the two sides, which the worker keeps for its other pairs of the iteration.
func (t task) players(w recipe.Worker) (players [2]play.Player, _ error) {
	starter, err := tunable.StarterOf(w)
	if err != nil {
		return players, err
	}
	for i, places := range t.Decimals {
		starter.Parameters[i].Decimals = places
	}
	for side, values := range t.Sides {
		session, err := w.Keep(fmt.Sprint("side ", side, values), func() (io.Closer, error) { return starter.Start(t.Engine, values), nil })
		if err != nil {
			return players, err
		}
		players[side] = play.Player{Name: t.Engine.Settings.Name + " with " + describe(starter.Set, values), Engine: session.(*params.Session)}
	}
	return players, nil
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
	players, err := t.players(s)
	if err != nil {
		return err
	}
	if t.Rules.Tables, err = tablebase.Open(s); err != nil {
		return err
	}
	pair, err := t.play(ctx, s, players)
	if err != nil {
		return fmt.Errorf("%s against %s: %w", players[0].Name, players[1].Name, err)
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
		game, err := play.Play(ctx, players[white], players[1-white], opening, t.Rules, nil)
		if err != nil {
			return pair, err
		}
		s.Count("games", 1)
		if pair[white].Halves = game.Result.HalfPoints(); white == 1 {
			pair[white].Halves = 2 - pair[white].Halves
		}
		if game.Fault != nil {
			pair[white].Fault = game.Fault.Error()
			s.Count(string(game.End), 1)
		}
	}
	return pair, nil
}
