// Package gameset is the stored form of parsed games, and the one way to map over them.
//
// A recipe over games is written like this:
//
//	func run(ctx context.Context, job recipe.Job, p Params) error {
//		set, err := gameset.Open(job)
//		...
//		return job.Map(ctx, set.Batch(args), out.Append)
//	}
//
//	func shard(_ context.Context, s *recipe.Shard, args Args) error {
//		return gameset.Each(s, func(g *gameset.Game) error {
//			board := g.Start
//			for i, move := range g.Moves {
//				board.Play(move)
//				...
//				s.Row(g.Index, i+1)
//			}
//			return nil
//		})
//	}
package gameset

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// The names by which stages know a set of games.
const (
	Role          = "games"   // the input role that holds an index
	IndexOutput   = "index"   // the output of the games stage that Open reads
	SourcesOutput = "sources" // the output that ReadSources reads
)

// Version is the version of the index, the sources, the shards and their ledgers.
const Version = 1

// A Set is the index of some games. It holds no file names or line numbers.
type Set struct {
	Version int `json:"version"`
	// Games and Plies count what is kept.
	Games  int64   `json:"games"`
	Plies  int64   `json:"plies"`
	Shards []Shard `json:"shards"`
}

// A Shard is a stored run of games, at least one of which is kept.
type Shard struct {
	Blob recipe.Blob `json:"blob"`
	// Duplicates marks the games that are not kept.
	Duplicates Mask  `json:"duplicates,omitempty"`
	Games      int64 `json:"games"`
}

// A Mask is a set of games of a shard, a bit each.
type Mask []byte

// Has reports whether the game with that index is in the set.
func (m Mask) Has(game int) bool { return game>>3 < len(m) && m[game>>3]>>(game&7)&1 != 0 }

// Add puts the game with that index in the set.
func (m *Mask) Add(game int) {
	for len(*m) <= game>>3 {
		*m = append(*m, 0)
	}
	(*m)[game>>3] |= 1 << (game & 7)
}

// Open reads the index in a stage's input role "games".
func Open(files recipe.Files) (*Set, error) {
	inputs := files.Inputs(Role)
	if len(inputs) != 1 {
		return nil, fmt.Errorf("the stage needs one set of games, and has %d", len(inputs))
	}
	r, err := inputs[0].Open()
	if err != nil {
		return nil, err
	}
	set := new(Set)
	return set, errors.Join(decode(r, set, &set.Version), r.Close())
}

// decode reads JSON into value, of which version is a field.
func decode(r io.Reader, value any, version *int) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	if json.Unmarshal(data, value) != nil || *version != Version {
		return fmt.Errorf("this is not a set of games in format %d: build the games stage again", Version)
	}
	return nil
}

// Batch returns one task a shard, in order, each with the same arguments. The
// caller may go on to set the batch's Uses, Pack and Limit.
func (s *Set) Batch(args any) recipe.Batch {
	return s.BatchOf(func(int) (any, []recipe.Blob) { return args, nil })
}

// BatchOf is Batch for tasks that differ by the shard's index.
func (s *Set) BatchOf(describe func(shard int) (args any, further []recipe.Blob)) recipe.Batch {
	return recipe.Batch{Unit: "games", Total: s.Games, Tasks: func(yield func(recipe.Task, error) bool) {
		for i, shard := range s.Shards {
			args, further := describe(i)
			if !yield(shard.Task(args, further...), nil) {
				return
			}
		}
	}}
}

// Task returns the task that maps over this shard. Its first two inputs are the games and the mask.
func (s Shard) Task(args any, further ...recipe.Blob) recipe.Task {
	mask := recipe.Inline(append([]byte{Version}, s.Duplicates...))
	return recipe.Task{Args: args, Inputs: append([]recipe.Blob{s.Blob, mask}, further...), Weight: s.Games}
}

// Each calls visit for every kept game of a task that Batch or Task made, in
// order, and stops at the first error. The game is valid only during the call.
func Each(s *recipe.Shard, visit func(*Game) error) error {
	if len(s.Inputs) < 2 || len(s.Inputs[1]) == 0 {
		return errors.New("the task is not one over games")
	}
	return Decode(s.Inputs[0], s.Inputs[1][1:], visit)
}
