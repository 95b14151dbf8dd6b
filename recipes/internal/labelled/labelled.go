// Package labelled is what tune and loss share: positions with the winning
// chance that each should get, and an engine's static scores of them.
package labelled

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/recipes/internal/labels"
)

// Params say how records become labels.
type Params struct {
	Format       records.Format `key:"format" default:"auto" oneof:"auto @readable" help:"The format of the data; auto finds it from each file's content."`
	Sides        records.Sides  `key:",inline"`
	ResultWeight float64        `key:"result_weight" default:"0" min:"0" max:"1" help:"The share of the game's result in a label; the rest is the score. A position that has only one of the two is labelled by that."`
}

// PositionSize is that of a packed position: a Marlin record with no score or result, so that new labels need no new probes.
const PositionSize = 32

// A Set is a stage's positions, in a scratch file.
type Set struct {
	// Labels are White's winning chances.
	Labels []float32
	// Ranks lie between 0 and 1, in a random order, and are equal for the positions of one game.
	Ranks []float32
	// Plies count from the start of each position's game, as far as its move number tells.
	Plies []uint16
	// Unscored counts the positions that have no score.
	Unscored int
	file     *os.File
}

const fewest = 100

// Load reads the inputs with the role "data". It leaves out positions in check, which have no static score.
func Load(ctx context.Context, job recipe.Job, p Params) (*Set, error) {
	dir, err := job.Scratch()
	if err != nil {
		return nil, err
	}
	s := &Set{}
	if s.file, err = os.CreateTemp(dir, "positions"); err != nil {
		return nil, err
	}
	job.Count("read", 0)
	for _, file := range job.Inputs("data") {
		if err == nil {
			err = s.read(ctx, job, p, file)
		}
	}
	if err == nil {
		err = s.check()
	}
	if err == nil {
		err = s.rank()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close lets go of the file.
func (s *Set) Close() error { return s.file.Close() }

func (s *Set) read(ctx context.Context, job recipe.Job, p Params, file recipe.File) error {
	in, err := p.Sides.Open(file, p.Format)
	if err != nil {
		return fmt.Errorf("%w\nthe data must be positions with labels, which are scores or games' results; `kingmaker positions` makes them from games", err)
	}
	defer func() { _ = in.Close() }()
	in.Tell(job.Warn)
	var (
		record, bare records.Record
		packed       []byte
		scores       []int16
		read         int
		census       labels.Census
	)
	first, marlin := len(s.Labels), records.Marlin.Spec()
	for err = in.Next(&record); err == nil; err = in.Next(&record) {
		read++
		if record.Position.InCheck() {
			continue
		}
		points, hasResult := record.Points()
		census.Add(record.Score, points, hasResult)
		bare.Position = record.Position
		packed, scores, s.Labels = marlin.Append(packed, &bare), append(scores, record.Score), append(s.Labels, points)
		s.Plies = append(s.Plies, uint16(2*(record.Position.FullmoveNumber()-1)+int(record.Position.Turn())))
		if len(packed) >= 1<<20 {
			job.Progress("positions read", int64(len(s.Labels)), 0)
			if _, err := s.file.Write(packed); err != nil || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			packed = packed[:0]
		}
	}
	if err != io.EOF {
		return err
	}
	job.Count("read", int64(read))
	if read > len(scores) {
		job.Count("in_check", int64(read-len(scores)))
	}
	if in.Format().Spec().MoverOnly {
		job.Count("without_castling_rights", int64(len(scores)))
	}
	if n := in.Skipped(); n > 0 {
		job.Count("skipped", n)
	}
	mix, err := census.Mix(job, file.Name(), p.ResultWeight)
	if err != nil {
		return err
	}
	s.Unscored += int(mix.Unscored)
	for i, score := range scores {
		label, weight := &s.Labels[first+i], mix.ResultWeight(score, !in.Format().Spec().NoResults)
		*label = float32(float64(weight*float64(*label)) + float64((1-weight)*fit.Chance(float64(score), fit.LabelScale)))
	}
	_, err = s.file.Write(packed)
	return err
}

func (s *Set) check() error {
	switch n := len(s.Labels); {
	case n > 1 && slices.Min(s.Labels) == slices.Max(s.Labels):
		return fmt.Errorf("the data have no labels to learn from: all %d positions have the same result and score", n)
	case n < fewest:
		return fmt.Errorf("the data have %d positions that are not in check, and at least %d are needed: give more games, or filter fewer positions out", n, fewest)
	}
	return nil
}

// Packed returns the positions from first up to end.
func (s *Set) Packed(first, end int) ([]byte, error) {
	packed := make([]byte, (end-first)*PositionSize)
	_, err := s.file.ReadAt(packed, int64(first)*PositionSize)
	return packed, err
}
