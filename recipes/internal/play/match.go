package play

// This file plays the pairs of a match. A pair is stored under its two engines, its conditions
// and its number, and so is played once, whichever target asks for it.

import (
	"context"
	"fmt"

	"github.com/kingmaker/kingmaker/engine/build"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/engineio/transcript"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// A Side is one of the two engines of a match, with its own limit.
// Two sides without Values must differ in their engines' names or roles.
type Side struct {
	Engine engineio.Settings
	Limit  engineio.Limit
	// Values, if any, are what the engine is given for the match's Parameters. File is as in params.Engine.
	Values []float64 `json:",omitempty"`
	File   string    `json:",omitempty"`
	// Rebuild is as in tunable.Engine.
	Rebuild *build.Rebuild `json:",omitempty"`
}

// A Match is a series of pairs: two games from one opening, in which the sides take White in turn.
type Match struct {
	// Purpose and Seed choose the random openings, as for Random.
	Purpose string
	Seed    uint64
	// The first side has White first, and results are from its view. The second judges the
	// openings, so that every candidate meets the same ones.
	Sides    [2]Side
	Openings Openings
	Rules    Rules
	Affinity Affinity `hash:"-"`
	Book     Book     `json:"-" hash:"-"`
	// Parameters holds a params.Set as JSON, if the sides have Values.
	Parameters []recipe.Blob `json:"-" hash:"-"`
}

// A Round is the part of a match that one call of Play plays.
type Round struct {
	// It has the pairs with numbers above After, up to and including Last.
	After, Last int
	// Done and Total set the progress bar, in pairs. Total is 0 if it is not known.
	Done, Total int
}

// A Pair is the result of two games.
type Pair struct {
	Number int `json:"-"` // from 1
	// Opening is a hash of the position that both games were played from.
	Opening uint64
	Games   [2]Outcome

	transcript recipe.Blob
	// swapped means that it was stored by a match with the sides the other way round.
	swapped bool
}

// An Outcome is how one game of a pair ended.
type Outcome struct {
	Halves int // the first side's half-points
	End    End
	// Fault says where and how the loser forfeited the game, if it did.
	Fault string `json:",omitempty"`
	// Timeouts are the loser's timeout, search_timeout and time margin in seconds, if it ran out of time.
	// They are not in the pair's key, so that changing them replays only the games that they ended.
	Timeouts [3]float64 `json:",omitzero"`
}

// Play calls each with the round's pairs in order, playing those that are not stored. If each
// returns recipe.Stop, the rest are abandoned. The job's input "syzygy" ends games, if it has one.
func (m *Match) Play(ctx context.Context, job recipe.Job, round Round, each func(Pair) error) error {
	tables, err := tablebase.Load(job)
	if err != nil {
		return err
	}
	defer func() { _ = tables.Close() }() // They were only read.

	m.Rules.Details.Note(job)
	batch := m.batch(job, round)
	batch.EngineTime = &recipe.EngineTime{Service: pairService, Version: engineio.DialogueVersion}
	batch.EngineTime.Stands = func(stored recipe.Result) bool {
		t := stored.Task.Args.(pairTask)
		t.Rules.Tables = tables
		return t.stands(job, stored)
	}
	batch.Tasks = func(yield func(recipe.Task, error) bool) {
		for number := round.After + 1; number <= round.Last; number++ {
			if !yield(m.taskFor(job, batch, number), nil) {
				return
			}
		}
	}
	return job.Map(ctx, batch, func(result recipe.Result) error {
		t := result.Task.Args.(pairTask)
		pair := Pair{Number: t.Number, transcript: result.Out, swapped: t.swapped}
		if err := jsonfile.Load(job, result.Side, &pair); err != nil {
			return fmt.Errorf("reading the result of pair %d: %w", pair.Number, err)
		}
		if pair.swapped {
			pair.Games[0], pair.Games[1] = pair.Games[1], pair.Games[0]
			for i := range pair.Games {
				pair.Games[i].Halves = 2 - pair.Games[i].Halves
			}
		}
		return each(pair)
	})
}

// batch returns one whose shards run the two sides.
func (m *Match) batch(job recipe.Job, round Round) recipe.Batch {
	batch := recipe.Batch{Unit: "pairs", Done: int64(round.Done), Total: int64(round.Total)}
	for _, side := range m.Sides {
		side.Engine.RunIn(&batch, job.Jobs(), side.Limit)
	}
	batch.Uses = m.roles(job)
	return batch
}

// roles lists the inputs that the match's pairs depend on.
func (m *Match) roles(job recipe.Files) []string {
	roles := []string{m.Sides[0].Engine.Role}
	if second := m.Sides[1].Engine.Role; second != roles[0] {
		roles = append(roles, second)
	}
	if m.Sides[0].Rebuild != nil {
		roles = append(roles, tunable.SourcesRole)
	}
	return tablebase.Uses(job, roles...)
}

// taskFor returns the task of a pair, or that of the same two games with the sides swapped if only that is stored.
func (m *Match) taskFor(job recipe.Job, batch recipe.Batch, number int) recipe.Task {
	t := pairTask{Match: *m, Number: number, Line: m.Book.Line(number - 1)}
	own := t.task(job)
	// With a bound on the openings' scores, it matters which side judges them.
	if m.Openings.MaxScore > 0 || job.Kept().Stored(batch, own) {
		return own
	}
	t.Sides, t.swapped = [2]Side{m.Sides[1], m.Sides[0]}, true
	if swapped := t.task(job); job.Kept().Stored(batch, swapped) {
		return swapped
	}
	return own
}

// AppendPGN appends a pair's two games, under the names that the sides have now.
func (m *Match) AppendPGN(dst []byte, job recipe.Job, pair Pair, event string) ([]byte, error) {
	stored, err := job.Load(pair.transcript)
	if err != nil {
		return nil, err
	}
	games, err := ReadTranscript(stored)
	if err != nil || len(games) != len(pair.Games) {
		return nil, fmt.Errorf("pair %d: %w", pair.Number, transcript.ErrUnreadable)
	}
	if pair.swapped {
		games[0], games[1] = games[1], games[0]
	}
	for white, game := range games {
		game.Seat(m.Sides[white], m.Sides[1-white])
		dst = game.AppendPGN(dst, event, fmt.Sprintf("%d.%d", pair.Number, white+1))
	}
	return dst, nil
}
