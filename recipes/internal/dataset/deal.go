// This file writes a dataset's rows into one or more outputs, shuffled or in order.

package dataset

import (
	"context"
	"errors"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/data/shuffle"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A Dealer fills outputs one after another. Each starts with the set's heading.
type Dealer struct {
	Set *Set
	// Part gives the name of output i, from 0, and how many rows it takes.
	Part func(i int) (name string, rows int64)
	// Parts is how many outputs have been opened.
	Parts int
	out   recipe.Output
	file  *records.Joiner
	// The open output has rows, and room for more.
	rows, room int64
}

// Write adds a row.
func (d *Dealer) Write(row []byte) error {
	for d.room == 0 {
		if err := d.reach(d.Parts + 1); err != nil {
			return err
		}
	}
	d.room--
	d.rows++
	return d.file.Add(row)
}

// Finish ends the last output, after opening empty ones until there are so many.
func (d *Dealer) Finish(parts int) error {
	if err := d.reach(parts); err != nil {
		return err
	}
	return d.flush()
}

func (d *Dealer) flush() error {
	d.out.AddRows(d.rows)
	d.rows = 0
	return d.file.Flush()
}

func (d *Dealer) reach(parts int) error {
	for ; d.Parts < parts; d.Parts++ {
		if err := d.openNext(); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dealer) openNext() (err error) {
	if d.out != nil {
		if err := errors.Join(d.flush(), d.out.Close()); err != nil {
			return err
		}
	}
	var name string
	name, d.room = d.Part(d.Parts)
	d.out, err = d.Set.job.Create(name)
	if err == nil {
		d.file = d.Set.format.Spec().Join(d.out)
		_, err = d.out.Write(d.Set.Heading)
	}
	return err
}

// A Mix is how a dataset is shuffled.
type Mix struct {
	Layout   Layout `key:",inline"`
	MemoryMB int64  `key:"memory_mb" default:"256" min:"1" hash:"-" help:"Megabytes of rows to hold at once; the rest wait in scratch files."`
	Seed     uint64 `from:"seed"`
}

// A Sample is some of the rows of some files.
type Sample struct {
	Files []recipe.File
	// Take is asked of each row in turn, with the index of its file and the number of its positions.
	Take func(file int, positions int64) bool
}

// Shuffle deals a sample of the job's rows, or all if that is nil, at random into outputs whose sizes differ by one row at most.
func (m Mix) Shuffle(ctx context.Context, job recipe.Job, sample *Sample, parts int, name func(i int) string) error {
	set, deck := Of(job, m.Layout), shuffle.New(m.Seed, m.MemoryMB<<20, job.Scratch)
	defer func() { _ = deck.Close() }() // The graph removes scratch folders anyway.
	add := deck.Add
	if sample != nil {
		set.Files = sample.Files
		add = func(row []byte) error {
			if !sample.Take(set.File, set.Positions()) {
				return nil
			}
			return deck.Add(row)
		}
	}
	if err := set.Each(ctx, add); err != nil {
		return err
	}
	total, n, done := deck.Rows(), int64(parts), int64(0)
	job.Count("rows", total)
	if total == 0 {
		job.Warn("the input has no rows")
	} else if total < n {
		job.Warn("there are only %d rows, so %d of the %d files are empty", total, n-total, n)
	}
	dealer := &Dealer{Set: set, Part: func(i int) (string, int64) { return name(i), (total + n - 1 - int64(i)) / n }}
	err := deck.Drain(ctx, func(row []byte) error {
		done++
		if done%(1<<16) == 0 {
			job.Progress("rows", done, total)
		}
		return dealer.Write(row)
	})
	if err != nil {
		return err
	}
	return dealer.Finish(parts)
}
