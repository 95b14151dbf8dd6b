// Package stats describes record files, and finds the records that are invalid.
//
// It reads the input "data" and writes the output "stats", a recordstats.Report.
package stats

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/recordstats"
	"github.com/kingmaker/kingmaker/recipes/internal/dataset"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Params are the settings of a report.
type Params struct {
	Format    records.Format `key:"format" default:"auto" oneof:"auto @readable" help:"The format to read; auto goes by the content."`
	Sides     records.Sides  `key:",inline"`
	ExactUpTo int            `key:"exact_up_to" default:"4000000" min:"1000" help:"Count unique positions exactly up to this many, and estimate beyond."`
}

// Recipe writes the report.
var Recipe = recipe.New("stats", run).Having(recipe.Traits{HashedLate: dataset.Role})

func run(ctx context.Context, job recipe.Job, p Params) error {
	if err := job.Reserve(ctx); err != nil {
		return err
	}
	total, err := tallyInputs(ctx, job, p)
	if err != nil {
		return err
	}
	report := total.finish()
	job.Count("rows", report.Rows)
	job.Count("unique", report.Unique)
	job.Count("invalid", report.Invalid)
	if report.Skipped > 0 {
		job.Count("skipped", report.Skipped)
	}
	check(job, report)
	return jsonfile.Write(job, "stats", report, jsonfile.Style{Indented: true})
}

// tallyInputs does not use Job.Map, which would store a hash for every record.
func tallyInputs(ctx context.Context, job recipe.Job, p Params) (*tally, error) {
	var (
		group errgroup.Group
		mutex sync.Mutex
		next  int
	)
	group.SetLimit(job.Jobs())
	total := &tally{unique: sample{limit: p.ExactUpTo}}
	parts := sync.Pool{New: func() any { return new(part) }}
	fail := func(lost error) error { return lost }
	err := dataset.Chunks(ctx, job, p.Format, p.Sides, fail, func(chunk records.Chunk) error {
		index := next
		next++
		group.Go(func() error {
			found := parts.Get().(*part)
			defer parts.Put(found)
			found.read(chunk)
			mutex.Lock()
			defer mutex.Unlock()
			total.add(index, chunk.Format, found)
			return nil
		})
		return nil
	})
	_ = group.Wait() // Malformed records are findings, so no worker fails.
	return total, err
}

func check(job recipe.Job, report *recordstats.Report) {
	if report.Invalid > 0 {
		job.Check("valid_records", recipe.Warn, fmt.Sprintf("%d invalid; the first is %s", report.Invalid, report.Faults[0]))
	}
	if s := report.Scores; s.Disagree > s.Agree && s.Disagree >= 100 {
		job.Check("score_side", recipe.Warn, "most scores favour the side that lost, so scores or results may be from the wrong side")
	}
}
