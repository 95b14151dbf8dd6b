// Package convert rewrites records in another format, and can filter and relabel them on the way.
//
// It reads the input "data", and perhaps an engine's, "net" and "syzygy". It writes the output "convert".
package convert

import (
	"context"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/dataset"
	"github.com/kingmaker/kingmaker/recipes/internal/relabel"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
)

// Params are the settings of a conversion.
type Params struct {
	From        records.Format     `key:"from" default:"auto" oneof:"auto @readable" help:"The format to read; auto goes by the content."`
	Sides       records.Sides      `key:",inline"`
	Format      records.Format     `key:"format" default:"auto" oneof:"auto @records scores pgn" help:"The format to write; auto goes by the output's extension."`
	Rules       posfilter.Rules    `key:",inline"`
	Unscored    string             `key:"unscored" default:"refuse" oneof:"refuse zero" hash:"omitdefault" help:"What becomes of Texel lines, which have no score, in a format that stores one."`
	Rescore     relabel.Rescore    `key:"rescore"`
	Labels      relabel.Labels     `key:",inline"`
	SkipDamaged bool               `key:"skip_damaged" help:"Leave out damaged records and games, and count them, where otherwise the first is an error."`
	MemoryMB    int64              `key:"memory_mb" default:"256" min:"1" hash:"-" help:"Megabytes for finding repeated positions."`
	Seed        uint64             `from:"seed"`
	Engine      *engineio.Settings `from:"engine"` // the one that Rescore names
}

// Recipe converts.
var Recipe = recipe.Sharded("convert", run, shard).Having(recipe.Traits{Remake: recipe.Cheap})

// A conversion is one run of the recipe, which may read its input several times.
type conversion struct {
	Params
	job recipe.Job
	// lost holds why the ends of some files cannot be read.
	lost map[string]bool
}

func run(ctx context.Context, job recipe.Job, p Params) error {
	uses, err := p.Labels.Prepare(job)
	if err != nil {
		return err
	}
	out, err := job.Create("convert")
	if err != nil {
		return err
	}
	c, pass := &conversion{p, job, map[string]bool{}}, posfilter.NewPass(p.Rules, p.Format, p.Seed)
	var scores map[int]search.Answers
	if p.Engine != nil {
		if scores, err = c.rescore(ctx, pass); err != nil {
			return err
		}
	}
	err = posfilter.Run(ctx, job, out, pass, p.MemoryMB<<20, func(pass func(int) posfilter.Pass) recipe.Batch {
		tasks := recipe.Stream(func(emit func(recipe.Task) error) error {
			return c.eachChunk(ctx, func(i int, chunk records.Chunk) error {
				data := recipe.Inline(chunk.Data)
				chunk.Data = nil
				a := args{Chunk: chunk, Pass: pass(i), Labels: c.Labels, Searched: p.Engine != nil, Skip: scores[i].Skip, SkipDamaged: p.SkipDamaged}
				return emit(recipe.Task{Args: a, Inputs: append([]recipe.Blob{data}, scores[i].Blobs...), Weight: data.Size})
			})
		})
		return recipe.Batch{Uses: uses, Total: recipe.TotalSize(job.Inputs(dataset.Role)), Tasks: tasks}
	})
	if err != nil {
		return err
	}
	c.warn()
	return pass.Explain(job)
}

// eachChunk passes on each chunk of the input, with its index.
func (c *conversion) eachChunk(ctx context.Context, each func(int, records.Chunk) error) error {
	i := -1
	return dataset.Chunks(ctx, c.job, c.From, c.Sides, c.salvage, func(chunk records.Chunk) error {
		if err := c.check(chunk.Format.Spec()); err != nil {
			return fmt.Errorf("%s: %w", chunk.File, err)
		}
		i++
		return each(i, chunk)
	})
}

// salvage goes on to the next file after damage that ends one, if that is asked for.
func (c *conversion) salvage(err error) error {
	if !c.SkipDamaged {
		return err
	}
	if !c.lost[err.Error()] {
		c.lost[err.Error()] = true
		c.job.Count("files_cut_short", 1)
		c.job.Warn("the rest of a file is left out: %v", err)
	}
	return nil
}

// check refuses what needs facts that the input's format does not keep.
func (c *conversion) check(from *records.Spec) error {
	unscored := !from.Scores && c.Engine == nil && c.Labels.NetShape == nil
	switch to, rules := c.Format.Spec(), c.Rules.Over("none"); {
	case unscored && to.NoResults:
		return fmt.Errorf("%s has no scores, which are all that the format %s stores; name an engine in rescore.engine", from, to)
	case unscored && to.Scores && c.Unscored != "zero":
		return fmt.Errorf(`%s has no scores, and a trainer would fit any that were made up for %s; name an engine in rescore.engine, `+
			`or set unscored = "zero" to train on results alone`, from, to)
	case from.Moves:
	case to.NeedsMoves:
		return fmt.Errorf(`%s stores whole games, which %s records have lost; make it from games, with positions.format = "viri"`, to, from.Name)
	case *rules.DropTactical:
		return fmt.Errorf("%s records do not keep the move played; set drop_tactical = false", from.Name)
	case from.MoverOnly && *rules.MinPly > 0:
		return fmt.Errorf("%s records do not keep the move number; set min_ply = 0", from.Name)
	}
	return nil
}

func (c *conversion) warn() {
	if n := c.job.Counted("written_without_move"); n > 0 {
		c.job.Warn("the input has no moves, so a trainer cannot tell in which of these %d positions a capture was played", n)
	}
	if n := c.job.Counted("damaged"); n > 0 {
		c.job.Warn("damage was left out in %d places; `kingmaker stats` on the input tells where", n)
	}
}
