// Package pick copies a random sample of labelled lines, with a set share of draws.
//
// It reads the input "data", in any form whose second field is the label or the
// result, and writes the output "sample": the drawn lines, then the decisive ones.
package pick

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/quota"
	"github.com/kingmaker/kingmaker/internal/data/rle"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/recipes/internal/shallowguess"
)

// Params are the size of the sample.
type Params struct {
	quota.Size `key:",inline"`
	Seed       uint64 `from:"seed"`
}

// Recipe samples.
var Recipe = recipe.New("pick", run)

// A sampler keeps a reservoir of each kind, in which every line seen so far is equally likely to be.
type sampler struct {
	random       *rand.Rand
	wanted, seen quota.Rows
	kept         [len(quota.Rows{})][][]byte
}

func run(ctx context.Context, job recipe.Job, p Params) error {
	s := sampler{random: rand.New(rand.NewPCG(p.Seed, 0)), wanted: p.Wanted()}
	for _, file := range job.Inputs("data") {
		text, err := unpack.OpenText(file)
		if err != nil {
			return err
		}
		if err := errors.Join(s.read(ctx, job, file.Name(), text), text.Close()); err != nil {
			return err
		}
	}
	out, err := job.Create("sample")
	if err != nil {
		return err
	}
	var found quota.Rows
	for kind, lines := range s.kept {
		for _, line := range lines {
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
		found[kind] = int64(len(lines))
		out.AddRows(found[kind])
	}
	job.Count("read", s.seen[quota.Drawn]+s.seen[quota.Decisive])
	p.Report(job, found)
	return nil
}

func (s *sampler) read(ctx context.Context, job recipe.Job, name string, text io.Reader) error {
	lines, number := bufio.NewScanner(text), 1
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if atEOF && bytes.IndexByte(data, '\n') < 0 && len(bytes.TrimSpace(data)) > 0 {
			shallowguess.WarnOfLooseEnd(job, shallowguess.Training, name, number)
		}
		return bufio.ScanLines(data, atEOF)
	})
	for ; lines.Scan(); number++ {
		if err := s.add(bytes.TrimSpace(lines.Bytes())); err != nil {
			// A read that fails leaves half a line, which is not the file's fault.
			if lines.Err() != nil {
				break
			}
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
		if number%(1<<16) == 0 {
			job.Progress("rows", s.seen[quota.Drawn]+s.seen[quota.Decisive], 0)
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is too long to be training data", name, number)
	}
	return lines.Err()
}

func (s *sampler) add(line []byte) error {
	if len(line) == 0 {
		return nil
	}
	kind, err := kindOf(line)
	if err != nil {
		return err
	}
	s.seen[kind]++
	place := s.seen[kind] - 1
	if place < s.wanted[kind] {
		s.kept[kind] = append(s.kept[kind], nil)
	} else {
		place = s.random.Int64N(s.seen[kind])
		if place >= s.wanted[kind] {
			return nil
		}
	}
	s.kept[kind][place] = append(append(s.kept[kind][place][:0], line...), '\n')
	return nil
}

func kindOf(line []byte) (quota.Kind, error) {
	position, rest, found := bytes.Cut(line, []byte{','})
	if !found {
		return 0, fmt.Errorf("expected a position, a comma and a label but found %.80q", line)
	}
	text, _, _ := bytes.Cut(rest, []byte{','})
	label, err := rle.ParseLabel(text)
	if err == nil && bytes.IndexByte(position, '/') >= 0 {
		_, err = chess.ParseFEN(position)
	} else if err == nil {
		_, err = rle.Parse(line)
	}
	if label == 0.5 {
		return quota.Drawn, err
	}
	return quota.Decisive, err
}
