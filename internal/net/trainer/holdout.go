package trainer

// This file takes the held-out games out of a spool.

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/heldout"
)

// holdOut returns a share of the games, and closes the gaps that they leave in the file.
func (s *Spool) holdOut(share float64, seed uint64) (held []Sample, err error) {
	ranking, err := heldout.Rank(s.count, func(visit func(chess.Nibbles)) error {
		return s.each(func(_ int64, sample Sample) { visit(chess.Nibbles(sample.Board)) })
	}, seed)
	if errors.Is(err, heldout.ErrTooMany) {
		return nil, fmt.Errorf("%w, or name other games in validation", err)
	} else if err != nil {
		return nil, err
	}
	// Writing never overtakes reading, and Flush reports any error.
	kept := bufio.NewWriterSize(io.NewOffsetWriter(s.file, 0), 1<<20)
	err = s.each(func(row int64, sample Sample) {
		if float64(ranking.Of(row, chess.Nibbles(sample.Board))) < share {
			held = append(held, sample)
		} else {
			_, _ = kept.Write(sample.append(kept.AvailableBuffer()))
		}
	})
	if err != nil {
		return nil, err
	}
	if err := kept.Flush(); err != nil {
		return nil, fmt.Errorf("writing positions to a scratch file: %w", err)
	}
	s.count -= int64(len(held))
	if len(held) == 0 || s.count == 0 {
		return nil, errors.New("the positions are too few or too alike to hold some out: give more games, raise hold_out, or name validation data")
	}
	return held, nil
}

// each passes on every sample in order.
func (s *Spool) each(visit func(row int64, sample Sample)) (err error) {
	var run []Sample
	for first := int64(0); first < s.count; first += longestRun {
		run, err = s.read(run[:0], first, longestRun)
		if err != nil {
			return err
		}
		for i, sample := range run {
			visit(first+int64(i), sample)
		}
	}
	return nil
}
