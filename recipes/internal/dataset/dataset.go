// Package dataset reads a stage's input files as rows: lines, records or
// whole games, whichever they hold.
package dataset

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// Role is the input that holds a dataset.
const Role = "data"

// lines is any text, whose rows are not checked.
const lines records.Format = "lines"

// A Layout says how files are cut into rows.
type Layout struct {
	Format records.Format `key:"format" default:"auto" oneof:"auto lines @readable" help:"What a row is; auto goes by the content."`
	Header *bool          `key:"header" help:"Whether a file's first line names its columns; by default, that of a .csv or .tsv file does."`
}

// A Set is the rows of a stage's inputs.
type Set struct {
	Layout
	// Heading is the header line once reading has begun, or nil.
	Heading []byte
	// Files are what is read, and File is the index of the one in hand.
	Files  []recipe.File
	File   int
	job    recipe.Job
	format records.Format // of the first file that had rows
	// reader is that of the file in hand, or nil for lines.
	reader *records.Reader
}

// Of returns the job's dataset.
func Of(job recipe.Job, layout Layout) *Set {
	return &Set{Layout: layout, Files: job.Inputs(Role), job: job}
}

// Each passes on every row in order. A line always has its line break.
func (s *Set) Each(ctx context.Context, each func(row []byte) error) error {
	s.File = -1
	return streams(ctx, s.job, s.Files, func(stream *records.Stream) error {
		s.File++
		if len(stream.Head) == 0 {
			return nil
		}
		format, err := s.formatOf(stream)
		if err != nil {
			return err
		}
		if format == lines {
			return s.eachLine(stream, each)
		}
		return s.eachRecord(stream, format, each)
	})
}

// Positions returns how many positions the row in hand holds. That is 1, unless it is a whole game.
func (s *Set) Positions() int64 {
	if s.reader == nil {
		return 1
	}
	return s.reader.RowPositions()
}

func (s *Set) hasHeader() bool { return s.Header != nil && *s.Header }

func (s *Set) mayBeCSV() bool { return s.Format != lines && bytes.IndexByte(s.Heading, ',') >= 0 }

func (s *Set) formatOf(stream *records.Stream) (records.Format, error) {
	format := s.Format
	if format == records.Auto || format == "" {
		switch {
		case stream.Format != records.Auto && !s.hasHeader():
			format = stream.Format
		case bytes.IndexByte(stream.Head, 0) < 0:
			format = lines
		default:
			return "", fmt.Errorf("%s: offset 0: this is neither text nor %s records", stream.Name, records.List("binary"))
		}
	}
	if s.format != "" && s.format != format {
		return "", fmt.Errorf("%s holds %s rows, but the files before it hold %s; convert them to one format", stream.Name, format, s.format)
	}
	s.format = format
	return format, nil
}

func (s *Set) eachRecord(stream *records.Stream, format records.Format, each func([]byte) error) error {
	if !format.Spec().OpenSides {
		stream.Sides.Score = records.WhiteSide // Rows are only moved, so their sides are left to whatever reads them next.
	}
	r, err := stream.Records(format)
	if err == nil && s.reader != nil && s.reader.Flip() != r.Flip() {
		return fmt.Errorf("the labels of %s are not from the same side as those of the file before it, White's or the mover's; "+
			"`kingmaker convert` makes them all White's", stream.Name)
	}
	s.reader = r
	isText := format.Spec().IsText
	for err == nil {
		var row []byte
		row, err = r.NextRow()
		if err == io.EOF {
			return nil
		} else if err == nil && isText {
			err = each(ended(row))
		} else if err == nil {
			err = each(row)
		}
	}
	return err
}

func ended(line []byte) []byte {
	if len(line) > 0 && line[len(line)-1] == '\n' {
		return line
	}
	return append(bytes.Clone(line), '\n')
}

const longestLine = 64 << 20

func (s *Set) eachLine(stream *records.Stream, each func([]byte) error) error {
	scanner := bufio.NewScanner(stream)
	scanner.Buffer(make([]byte, 256<<10), longestLine)
	scanner.Split(scanLine)
	n := 1
	for ; scanner.Scan() && scanner.Err() == nil; n++ {
		line := ended(scanner.Bytes())
		if n == 1 { // A byte order mark is not part of the row, which may be moved.
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		switch {
		case s.mayBeCSV() && bytes.Count(line, []byte(`"`))%2 == 1:
			return fmt.Errorf(`%s:%d: a quoted field runs past the end of the line, so the row would be torn apart; set format = "lines" if that is no field`, stream.Name, n)
		case n == 1 && s.Format != lines && records.GroupsRows(line):
			return fmt.Errorf("%s:1: this table has several rows for a position, of which only the first is its score; "+
				"`kingmaker convert` to the format scores gives one row each", stream.Name)
		case n > 1 || !s.hasHeader() || records.HasBoard(line):
			if err := each(line); err != nil {
				return err
			}
		case s.Heading == nil:
			s.Heading = bytes.Clone(line)
		case !bytes.Equal(bytes.TrimSpace(line), bytes.TrimSpace(s.Heading)):
			return fmt.Errorf("%s:1: the header differs from that of the first file", stream.Name)
		}
	}
	if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is longer than %d MiB", stream.Name, n, longestLine>>20)
	} else if err != nil {
		return fmt.Errorf("%s:%d: %w", stream.Name, n, err)
	}
	return nil
}

// scanLine is bufio.ScanLines, but keeps the line break as it is.
func scanLine(data []byte, atEOF bool) (int, []byte, error) {
	n := bytes.IndexByte(data, '\n') + 1
	if n == 0 && atEOF {
		n = len(data)
	}
	if n == 0 {
		return 0, nil, nil
	}
	return n, data[:n], nil
}
