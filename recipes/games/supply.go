// Turning files into tasks. The cuts of each file are remembered, so a file
// that has not changed is not even opened.

package games

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/data/csvtable"
	"github.com/kingmaker/kingmaker/internal/data/filekind"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/recipes/internal/progress"
)

// A cut is a shard's text and its places in a group of files. It has several only if it is bundled.
type cut struct {
	Text    recipe.Blob
	Parts   []part
	Bundled bool  `json:",omitempty"`
	Weight  int64 // the bytes of the files, as stored, that were read for it
}

type part struct {
	File  int    `json:"f,omitempty"` // its place in the group
	Inner string `json:"i,omitempty"` // see unpack.Member
	Line  int    `json:"l"`
}

// An origin is a cut of named files.
type origin struct {
	cut
	files []recipe.File
}

type supply struct {
	job    recipe.Job
	args   shardArgs
	size   int
	cutter *pgn.Cutter
	memo   recipe.Memo
	// readings has the files whose scores are not read as usual, by name.
	readings map[string]reading

	mu      sync.Mutex
	waiting []origin // of the tasks that have no result yet, in order
}

func newSupply(job recipe.Job, p Params, readings map[string]reading) *supply {
	return &supply{
		job:      job,
		readings: readings,
		args: shardArgs{
			Filter: p.Filter, RequireTags: p.RequireTags, MinPlies: p.MinPlies, ScoreSide: pgn.ScoreSide(p.ScoreSide),
			Chess960: p.Chess960, KeepForfeits: p.KeepForfeits,
		},
		size:   p.ShardSize,
		cutter: pgn.NewCutter(p.ShardSize),
		memo:   job.Memo("cuts"),
	}
}

func (s *supply) batch(ctx context.Context, files []recipe.File) recipe.Batch {
	return recipe.Batch{Unit: "bytes", Total: recipe.TotalSize(files), Tasks: recipe.Stream(func(emit func(recipe.Task) error) error {
		for group := range groups(files, int64(s.size)) {
			err := s.cutGroup(group, func(c cut) error {
				s.mu.Lock()
				s.waiting = append(s.waiting, origin{c, group})
				s.mu.Unlock()
				return cmp.Or(emit(s.task(c, group)), ctx.Err())
			})
			if err != nil {
				return err
			}
		}
		return nil
	})}
}

func (s *supply) task(c cut, group []recipe.File) recipe.Task {
	args := s.args
	args.Bundled, args.Readings = c.Bundled, map[int]reading{}
	for i, part := range c.Parts {
		if r, unusual := s.readings[group[part.File].Name()+part.Inner]; unusual {
			args.Readings[i] = r
		}
	}
	return recipe.Task{Args: args, Inputs: []recipe.Blob{c.Text}, Weight: c.Weight}
}

// finish returns where the next result came from, and reuses its text's memory.
func (s *supply) finish() origin {
	s.mu.Lock()
	defer s.mu.Unlock()
	from := s.waiting[0]
	s.waiting[0], s.waiting = origin{}, s.waiting[1:]
	s.cutter.Recycle(from.Text.Data)
	return from
}

func (s *supply) cutGroup(group []recipe.File, emit func(cut) error) error {
	if cuts, ok := s.recall(group); ok {
		for _, c := range cuts {
			if err := emit(c); err != nil {
				return err
			}
		}
		return nil
	}
	var cuts []cut
	record := func(c cut) error {
		err := emit(c)
		c.Text.Data = nil
		cuts = append(cuts, c)
		return err
	}
	var pending bundle
	for i, file := range group {
		err := s.cutFile(file, func(c cut) error {
			if len(group) == 1 {
				return record(c)
			}
			c.Parts[0].File = i
			pending.add(c)
			s.cutter.Recycle(c.Text.Data)
			if len(pending.text) < 3*s.size { // Packed files may hold any amount.
				return nil
			}
			return record(pending.take())
		})
		if err != nil {
			return err
		}
	}
	if len(pending.Parts) > 0 {
		if err := record(pending.take()); err != nil {
			return err
		}
	}
	// The graph keeps no answer of a run in which a file changed.
	answer, err := json.Marshal(cuts)
	if err == nil {
		s.memo.Put(questionOf(group, s.size), string(answer))
	}
	return err
}

func (s *supply) cutFile(file recipe.File, emit func(cut) error) error {
	var unweighed int64
	source := progress.File(file, func(data []byte) error {
		unweighed += int64(len(data))
		return nil
	})
	return s.cutSource(source, func(c cut) error {
		c.Weight, unweighed = unweighed, 0
		return emit(c)
	})
}

// recall returns a group's remembered cuts, if none of them needs its text.
func (s *supply) recall(group []recipe.File) (cuts []cut, ok bool) {
	if slices.ContainsFunc(group, recipe.Unhashed) {
		return nil, false
	}
	answer, ok := s.memo.Get(questionOf(group, s.size))
	if !ok || json.Unmarshal([]byte(answer), &cuts) != nil {
		return nil, false
	}
	return cuts, !slices.ContainsFunc(cuts, func(c cut) bool { return !s.job.Kept().Stored(recipe.Batch{}, s.task(c, group)) })
}

func (s *supply) cutSource(source recipe.File, emit func(cut) error) error {
	for member, err := range unpack.Members(source) {
		if err != nil {
			return err
		}
		text, err := asPGN(unpack.Text(member))
		if err != nil {
			return err
		}
		for shard, err := range s.cutter.Cut(text) {
			if errors.Is(err, pgn.ErrNoGames) || errors.Is(err, csvtable.ErrTooLong) {
				if kind := filekind.Explain(source, filekind.PGN); kind != "" && member.Inner == "" {
					return errors.New(kind)
				}
				return fmt.Errorf("%s%s: %w", source.Name(), member.Inner, err)
			} else if err != nil {
				return err
			}
			if err := emit(cut{Text: recipe.Inline(shard.Text), Parts: []part{{Inner: member.Inner, Line: shard.Line}}}); err != nil {
				return err
			}
		}
	}
	return nil
}
