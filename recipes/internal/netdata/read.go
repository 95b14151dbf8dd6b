package netdata

// This file turns record files and run-length text into samples.

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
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
	var n int64
	for example, err := range r.records(file, new(int64)) {
		if err != nil {
			return err
		}
		census.Add(example.Packed.Score(), example.Points, example.HasResult)
		n++
		if n >= limit || n%(1<<16) == 0 && ctx.Err() != nil {
			break
		}
	}
	mix, err := census.Mix(r.job, file.Name(), r.ResultWeight)
	if err != nil {
		return err
	}
	var filtered int64
	defer func() {
		if filtered > 0 {
			r.job.Count("filtered", filtered)
		}
	}()
	n = 0
	for example, err := range r.records(file, &filtered) {
		if err != nil {
			return err
		}
		n++
		record := &example.Packed
		board := nnue.Board{Occupied: record.Occupancy(), Pieces: [16]byte(record[8:])}
		if err := board.Check(); err != nil {
			return fmt.Errorf("%s: record %d: %w", file.Name(), n, err)
		}
		// The conversions forbid a fused multiply-add, which only some processors have.
		weight := mix.ResultWeight(record.Score(), example.HasResult)
		target := float64(weight*float64(example.Points)) + float64((1-weight)*trainer.Sigmoid(float64(record.Score())/r.centipawns))
		if err := add(trainer.Sample{Board: board, Target: float32(target)}); err != nil {
			return err
		}
	}
	return nil
}

// records yields a file's records in one reused buffer, and stops after an error.
// It counts those that it filters out, or that are marked to be skipped.
func (r reader) records(file recipe.File, filtered *int64) iter.Seq2[*records.Example, error] {
	return func(yield func(*records.Example, error) bool) {
		in, err := r.Sides.Open(file, r.Format)
		if err != nil {
			yield(nil, err)
			return
		}
		defer func() {
			*filtered += in.Skipped()
			_ = in.Close()
		}()
		in.Tell(r.job.Warn)
		next := in.NextExample
		if r.Filter && in.Format().Spec().WholeGames {
			next = quietOnly(in, filtered)
		}
		for record := new(records.Example); ; {
			if err := next(record); err == io.EOF || !yield(record, err) || err != nil {
				return
			}
		}
	}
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
