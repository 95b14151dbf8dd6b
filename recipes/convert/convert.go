// Package convert rewrites records in another format, and can filter them on the way.
//
// It reads the input "data" and writes the output "convert".
package convert

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/dataset"
)

// Params are the settings of a conversion.
type Params struct {
	From     records.Format  `key:"from" default:"auto" oneof:"auto @records" help:"The format to read; auto goes by the content."`
	Format   records.Format  `key:"format" default:"auto" oneof:"auto @records" help:"The format to write; auto goes by the output's extension."`
	Rules    posfilter.Rules `key:",inline"`
	MemoryMB int64           `key:"memory_mb" default:"256" min:"1" hash:"-" help:"Megabytes for finding repeated positions."`
	Seed     uint64          `from:"seed"`
}

// Recipe converts.
var Recipe = recipe.Sharded(run, shard)

type args struct {
	Chunk records.Chunk
	Pass  posfilter.Pass
}

func run(ctx context.Context, job recipe.Job, p Params) error {
	out, err := job.Create("convert")
	if err != nil {
		return err
	}
	pass := posfilter.NewPass(p.Rules, p.Format, p.Seed)
	err = posfilter.Run(ctx, job, out, pass, p.MemoryMB<<20, func(pass func(int) posfilter.Pass) recipe.Batch {
		return recipe.Batch{Unit: "bytes", Tasks: func(yield func(recipe.Task, error) bool) {
			if err := eachTask(ctx, job, p.From, pass, yield); err != nil && !errors.Is(err, recipe.Stop) {
				yield(recipe.Task{}, err)
			}
		}}
	})
	if err != nil {
		return err
	}
	if n := job.Counted("zero_scores"); n > 0 {
		job.Warn("Texel's format has no scores, so %d records were given a score of 0", n)
	}
	return pass.Explain(job)
}

func eachTask(ctx context.Context, job recipe.Job, from records.Format, pass func(int) posfilter.Pass, yield func(recipe.Task, error) bool) error {
	i := 0
	return dataset.Chunks(ctx, job, from, func(chunk records.Chunk) error {
		a := args{chunk, pass(i)}
		a.Chunk.Data = nil
		if err := a.check(); err != nil {
			return fmt.Errorf("%s: %w", chunk.File, err)
		}
		i++
		if !yield(recipe.Task{Args: a, Inputs: []recipe.Blob{recipe.Inline(chunk.Data)}, Weight: int64(len(chunk.Data))}, nil) {
			return recipe.Stop
		}
		return nil
	})
}

// check refuses what needs facts that the input's format does not keep.
func (a args) check() error {
	switch from, to, rules := a.Chunk.Format.Spec(), a.Pass.Format.Spec(), a.Pass.Rules; {
	case from.Moves:
	case to.WholeGames:
		return fmt.Errorf(`%s stores whole games, which %s records have lost; make it from games, with positions.format = %q`, to, from.Name, to.Name)
	case *rules.DropTactical:
		return fmt.Errorf("%s records do not keep the move played; set drop_tactical = false", from.Name)
	case from.MoverOnly && *rules.MinPly > 0:
		return fmt.Errorf("%s records do not keep the move number; set min_ply = 0", from.Name)
	}
	return nil
}

func shard(_ context.Context, s *recipe.Shard, a args) error {
	a.Chunk.Data = s.Inputs[0]
	r, filter := a.Chunk.Reader(), posfilter.New(s, a.Pass)
	defer filter.Finish()
	if a.Pass.Format.Spec().WholeGames {
		return copyGames(s, r, filter)
	}
	var record, leaf records.Record
	for thins := *a.Pass.Rules.Keep < 1; ; {
		if err := r.Next(&record); err == io.EOF {
			break
		} else if err != nil {
			return err
		}
		// A record has no game, so its own content decides, wherever it stands in the file.
		var content uint64
		if thins {
			content = record.Position.Hash() + uint64(uint16(record.Score))<<2 + uint64(record.Result)
		}
		if kept := filter.Admit(&record, &leaf, content); kept != nil && filter.Write(kept) {
			s.Rows++
		}
	}
	if !a.Chunk.Format.Spec().Scores && a.Pass.Format.Spec().Scores {
		s.Count("zero_scores", s.Rows)
	}
	return nil
}

func copyGames(s *recipe.Shard, r *records.Reader, filter *posfilter.Filter) error {
	for ; ; s.Rows++ {
		game, row, err := r.NextGame()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		s.Out = append(s.Out, row...)
		filter.Whole(len(game), 0)
	}
}
