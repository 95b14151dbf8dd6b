// Where a stage's positions come from, and how they become tasks.

package shallowguess

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
)

// A Source is a set of stored games, or files in one of the forms.
type Source struct {
	Form  Form
	job   recipe.Job
	set   *gameset.Set
	files []recipe.File
}

// Open finds the stage's input, whose role is its form.
func Open(job recipe.Job) (*Source, error) {
	for _, form := range []Form{Static, Preprocessed, FENs} {
		if files := job.Inputs(string(form)); len(files) > 0 {
			return Files(job, form, files), nil
		}
	}
	set, err := gameset.Open(job)
	return &Source{Form: Games, job: job, set: set}, err
}

// Files returns the source that is some files of one form.
func Files(job recipe.Job, form Form, files []recipe.File) *Source {
	return &Source{Form: form, job: job, files: files}
}

// Games returns about how many games a source of Games or FENs holds.
func (s *Source) Games() int64 {
	if s.set != nil {
		return s.set.Games
	}
	const bytesPerGame = 5000
	return recipe.TotalSize(s.files) / bytesPerGame
}

// Map runs one task a shard, with the arguments that args gives for its index.
// each gets the results in order, with the index of their file; every file
// gives at least one. Shard functions must end with Finish.
func (s *Source) Map(ctx context.Context, args func(shard int) any, format compression.Format, each func(file int, result recipe.Result) error) error {
	if s.set == nil {
		return s.mapFiles(ctx, args, format, each)
	}
	batch := s.set.BatchOf(func(i int) (any, []recipe.Blob) { return args(i), nil })
	batch.Pack = format
	return s.job.Map(ctx, batch, func(result recipe.Result) error { return each(0, result) })
}

// An origin is where a shard's text starts. It stays out of the task, whose key it must not change.
type origin struct{ file, line int }

func (s *Source) mapFiles(ctx context.Context, args func(int) any, format compression.Format, each func(int, recipe.Result) error) error {
	var origins sync.Map // by task, from the goroutine that draws tasks
	batch := recipe.Batch{Unit: "bytes", Total: recipe.TotalSize(s.files), Pack: format}
	batch.Tasks = recipe.Stream(func(emit func(recipe.Task) error) error {
		index := -1
		for i, file := range s.files {
			err := cut(file, s.Form, func(p piece) error {
				if p.loose > 0 {
					WarnOfLooseEnd(s.job, s.Form, file.Name(), p.loose)
				}
				index++
				origins.Store(index, origin{i, p.line})
				return emit(recipe.Task{Args: args(index), Inputs: []recipe.Blob{recipe.Inline(p.text)}, Weight: p.stored})
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return s.job.Map(ctx, batch, func(result recipe.Result) error {
		stored, _ := origins.LoadAndDelete(result.Index)
		from := stored.(origin)
		if err := s.faultIn(result, from); err != nil {
			return err
		}
		return each(from.file, result)
	})
}

// faultIn returns the error for the malformed line that a shard found, or nil.
func (s *Source) faultIn(result recipe.Result, from origin) error {
	if result.Side.Size == 0 {
		return nil
	}
	side, err := s.job.Load(result.Side)
	if err != nil || side[0] != faultMark {
		return err
	}
	number, cause, _ := bytes.Cut(side[1:], []byte{' '})
	line, err := strconv.Atoi(string(number))
	if err != nil {
		return err
	}
	return fmt.Errorf("%s:%d: %s (reading it as %s text)", s.files[from.file].Name(), from.line+line, cause, s.Form)
}
