// Turning files into tasks. The cuts of each file are remembered, so a file
// that has not changed is not even opened.

package games

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/recipes/internal/progress"
)

// A cut is a shard's text and its place in a file.
type cut struct {
	Text   recipe.Blob
	Inner  string `json:",omitempty"` // see unpack.Member
	Line   int
	Weight int64 // the bytes of the file, as stored, that were read for it
}

// An origin is a cut of a named file.
type origin struct {
	cut
	file string
}

type supply struct {
	job    recipe.Job
	args   shardArgs
	size   int
	cutter *pgn.Cutter
	memo   recipe.Memo

	mu      sync.Mutex
	waiting []origin // of the tasks that have no result yet, in order
}

func newSupply(job recipe.Job, p Params) *supply {
	return &supply{
		job:    job,
		args:   shardArgs{p.Filter, p.RequireTags, p.MinPlies, pgn.ScoreSide(p.ScoreSide)},
		size:   p.ShardSize,
		cutter: pgn.NewCutter(p.ShardSize),
		memo:   job.Memo("cuts"),
	}
}

func (s *supply) batch(ctx context.Context, files []recipe.File) recipe.Batch {
	batch := recipe.Batch{Unit: "bytes"}
	for _, file := range files {
		batch.Total += file.Size()
	}
	batch.Tasks = func(yield func(recipe.Task, error) bool) {
		for _, file := range files {
			err := s.cutFile(file, func(c cut) error {
				s.mu.Lock()
				s.waiting = append(s.waiting, origin{c, file.Name()})
				s.mu.Unlock()
				if !yield(s.task(c), nil) {
					return recipe.Stop
				}
				return ctx.Err()
			})
			if err != nil {
				if !errors.Is(err, recipe.Stop) {
					yield(recipe.Task{}, err)
				}
				return
			}
		}
	}
	return batch
}

func (s *supply) task(c cut) recipe.Task {
	return recipe.Task{Args: s.args, Inputs: []recipe.Blob{c.Text}, Weight: c.Weight}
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

func (s *supply) cutFile(file recipe.File, emit func(cut) error) error {
	question := fmt.Sprintf("%v %d", file.Digest(), s.size)
	if cuts, ok := s.recall(question); ok {
		for _, c := range cuts {
			if err := emit(c); err != nil {
				return err
			}
		}
		return nil
	}
	var cuts []cut
	var unweighed int64
	hash := digest.NewWriter()
	source := progress.File(file, func(data []byte) error {
		unweighed += int64(len(data))
		_, err := hash.Write(data)
		return err
	})
	err := s.cutSource(source, func(c cut) error {
		c.Weight, unweighed = unweighed, 0
		err := emit(c)
		c.Text.Data = nil
		cuts = append(cuts, c)
		return err
	})
	// The cuts of a file that changed while it was read are not those of its digest.
	if err != nil || hash.Sum() != file.Digest() {
		return err
	}
	answer, err := json.Marshal(cuts)
	if err == nil {
		s.memo.Put(question, string(answer))
	}
	return err
}

// recall returns a file's remembered cuts, if none of them needs its text.
func (s *supply) recall(question string) (cuts []cut, ok bool) {
	answer, ok := s.memo.Get(question)
	if !ok || json.Unmarshal([]byte(answer), &cuts) != nil {
		return nil, false
	}
	return cuts, !slices.ContainsFunc(cuts, func(c cut) bool { return !s.job.Stored(recipe.Batch{}, s.task(c)) })
}

func (s *supply) cutSource(source recipe.File, emit func(cut) error) error {
	for member, err := range unpack.Members(source) {
		if err != nil {
			return err
		}
		for shard, err := range s.cutter.Cut(unpack.Text(member)) {
			if errors.Is(err, pgn.ErrNoGames) {
				return fmt.Errorf("%s%s: %w", source.Name(), member.Inner, err)
			} else if err != nil {
				return err
			}
			if err := emit(cut{Text: recipe.Inline(shard.Text), Inner: member.Inner, Line: shard.Line}); err != nil {
				return err
			}
		}
	}
	return nil
}
