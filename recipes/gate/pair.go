package gate

// This file plays one pair, the unit in which a match is cached.

import (
	"context"
	"encoding/json"
	"iter"
	"strings"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
)

// A task is one pair. It leaves out the number of pairs and the SPRT, so that
// changing those replays nothing.
type task struct {
	Seed                uint64
	Candidate, Baseline engineio.Settings `hash:"+timeouts"`
	Openings            play.Openings
	Rules               play.Rules
	Number              int          // from 1
	Line                play.Opening // the book's, or nothing
}

// An outcome is a shard's Side. Its Out is the transcript of the two games.
type outcome struct {
	Opening uint64
	Games   [2]gameOutcome
}

type gameOutcome struct {
	Halves int // the candidate's half-points
	End    play.End
	Fault  string `json:",omitempty"`
}

func (t task) tasks(book play.Book, pairs int) iter.Seq2[recipe.Task, error] {
	return func(yield func(recipe.Task, error) bool) {
		for i := range pairs {
			t.Number, t.Line = i+1, book.Line(i)
			if !yield(recipe.Task{Args: t, Weight: 1}, nil) {
				return
			}
		}
	}
}

func playPair(ctx context.Context, s *recipe.Shard, t task) (err error) {
	if t.Rules.Tables, err = tablebase.Open(s); err != nil {
		return err
	}
	var players [2]play.Player
	for i, engine := range []engineio.Settings{t.Candidate, t.Baseline} {
		session, err := engineio.Open(s, engine)
		if err != nil {
			return err
		}
		players[i] = play.Player{Name: engine.Name, Engine: session}
	}
	// The baseline judges the openings, so that every candidate meets the same ones.
	opening, err := t.Openings.Draw(ctx, t.Line, play.Random("gate", t.Seed, t.Number), players[1], t.Rules.Limit)
	if err != nil {
		return err
	}
	var pair outcome
	if pair.Opening, err = opening.Hash(); err != nil {
		return err
	}
	for white := range players {
		game, err := play.PlayMatchGame(ctx, players[white], players[1-white], opening, t.Rules, s.Count)
		if err != nil {
			return err
		}
		s.Out = game.AppendTranscript(s.Out)
		result := gameOutcome{Halves: game.Result.HalfPoints(), End: game.End}
		if white == 1 {
			result.Halves = 2 - result.Halves
		}
		if game.Fault != nil {
			result.Fault = t.withoutName(game.Fault.Error())
		}
		pair.Games[white] = result
	}
	s.Side, err = json.Marshal(pair)
	return err
}

// withoutName leaves of a fault where and what it was, since the engine may be called otherwise when it is shown.
func (t task) withoutName(fault string) string {
	for _, name := range []string{t.Candidate.Name, t.Baseline.Name} {
		fault = strings.TrimPrefix(fault, "engine "+name+", ")
	}
	return fault
}

// upgrade converts a pair that the first release stored.
func upgrade(t *task, made *recipe.Shard) (err error) {
	var pair outcome
	if err := json.Unmarshal(made.Side, &pair); err != nil {
		return err
	}
	for i, game := range pair.Games {
		pair.Games[i].Fault = t.withoutName(game.Fault)
	}
	made.Side, err = json.Marshal(pair)
	if err == nil {
		made.Out, err = play.TranscriptOfPGN(made.Out, t.Rules)
	}
	return err
}
