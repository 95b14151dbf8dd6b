package netdata

// This file turns record files and run-length text into samples.

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/data/rle"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/net/trainer"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/recipes/internal/labels"
)

type reader struct {
	job recipe.Job
	Params
	centipawns float64 // the score at which the sigmoid is taken of 1
}

// An emit takes a sample, and returns errEnough when it wants no more.
type emit func(trainer.Sample) error

var errEnough = errors.New("no more samples are wanted")

// read passes up to limit samples from the files of a role to add.
func (r reader) read(ctx context.Context, role string, limit int64, add emit) error {
	var n int64
	counted := func(sample trainer.Sample) error {
		if n == limit {
			return errEnough
		}
		n++
		if n%(1<<16) == 0 {
			r.job.Progress("positions read", n, 0)
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
		return add(sample)
	}
	for _, file := range r.job.Inputs(role) {
		if err := r.readFile(ctx, file, limit-n, counted); errors.Is(err, errEnough) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

var startsAsRLE = regexp.MustCompile(`^\x{feff}?\s*[0-9X]*X[0-9X]*,`)

func (r reader) readFile(ctx context.Context, file recipe.File, limit int64, add emit) error {
	stream, err := records.Sniff(file)
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	if r.Format == "rle" || r.Format == "auto" && startsAsRLE.Match(stream.Head) {
		return readRLE(unpack.Text(stream), file.Name(), add)
	}
	return r.readRecords(ctx, file, limit, add)
}

func readRLE(text io.Reader, name string, add emit) error {
	lines, number := bufio.NewScanner(text), 1
	var features []uint16
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		row, err := rle.Parse(lines.Bytes())
		sample := trainer.Sample{Target: row.Label}
		if err == nil {
			features = row.Planes.AppendActive(features[:0])
			sample.Board, err = nnue.BoardOfFeatures(features)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
		if err := add(sample); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w", name, unpack.LineError(err, int64(number), bufio.MaxScanTokenSize))
	}
	return nil
}

// readRecords reads a file twice, since what a score of 0 means shows only in the whole of it.
func (r reader) readRecords(ctx context.Context, file recipe.File, limit int64, add emit) error {
	var census labels.Census
	_, err := r.eachExample(file, func(example *records.Example, n int64) error {
		census.Add(example.Packed.Score(), example.Points, example.HasResult)
		if n >= limit || n%(1<<16) == 0 && ctx.Err() != nil {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	mix, err := census.Mix(r.job, file.Name(), r.ResultWeight)
	if err != nil {
		return err
	}
	filtered, err := r.eachExample(file, func(example *records.Example, _ int64) error {
		record := &example.Packed
		// The conversions forbid a fused multiply-add, which only some processors have.
		weight := mix.ResultWeight(record.Score(), example.HasResult)
		target := float64(weight*float64(example.Points)) + float64((1-weight)*trainer.Sigmoid(float64(record.Score())/r.centipawns))
		return add(trainer.Sample{Board: nnue.Board(record.Nibbles()), Target: float32(target)})
	})
	if filtered > 0 {
		r.job.Count("filtered", filtered)
	}
	return err
}

// eachExample passes on a file's checked records in one reused buffer, with their number from 1.
// It counts those that it filters out, or that are marked to be skipped.
func (r reader) eachExample(file recipe.File, visit func(*records.Example, int64) error) (filtered int64, err error) {
	in, err := r.Sides.Open(file, r.Format)
	if err != nil {
		return 0, err
	}
	defer func() { _ = in.Close() }()
	in.Tell(r.job.Warn)
	next := in.NextExample
	if r.Filter && in.Format().Spec().WholeGames {
		next = quietOnly(in, &filtered)
	}
	var example records.Example
	for n := int64(1); err == nil; n++ {
		err = next(&example)
		if err == nil {
			err = visit(&example, n)
		}
	}
	if err == io.EOF {
		err = nil
	}
	return filtered + in.Skipped(), err
}

// quietOnly reads as the trainers of whole games do, since no one has filtered those.
func quietOnly(in *records.Reader, filtered *int64) func(*records.Example) error {
	filter := posfilter.New(nil, posfilter.NewPass(posfilter.Rules{}.Over("viri"), records.Bullet, 0))
	var record records.Record
	return func(example *records.Example) error {
		for ; ; *filtered++ {
			if err := in.Next(&record); err != nil {
				return err
			}
			if filter.Admit(&record, nil, 0) != nil && filter.Accept(&record) {
				example.Set(&record)
				return nil
			}
		}
	}
}
