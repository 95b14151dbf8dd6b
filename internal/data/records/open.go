// This file opens a stream: it undoes compression and finds the format.

package records

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// headSize is how much of a file decides its format.
const headSize = 8 << 10

// A Stream is a file's content after any compression is undone.
type Stream struct {
	*bufio.Reader
	io.Closer
	Name string
	// Format is that of the first records, or Auto if there seem to be none in a usual form.
	Format Format
	Head   []byte // the first few kilobytes
	// Sides may be set before Records is called.
	Sides Sides
}

// Sniff opens a file, which may be compressed, and looks at its start.
func Sniff(source unpack.Source) (*Stream, error) {
	// A binary record has no magic number, and can start like any archive.
	raw, err := peek(source.Name(), source.Open)
	if err != nil || startsWithRecord(raw.Head) {
		return raw, err
	}
	_ = raw.Close()
	return peek(source.Name(), func() (io.ReadCloser, error) { return unpack.Open(source) })
}

func startsWithRecord(head []byte) bool {
	return slices.ContainsFunc(specs, func(s *Spec) bool {
		c := &s.codec
		if c.size == 0 || len(head) < c.size {
			return false
		}
		return c.check != nil && c.check(head[:c.size]) == nil || c.parse(new(Record), head[:c.size]) == nil
	})
}

func peek(name string, open func() (io.ReadCloser, error)) (*Stream, error) {
	file, err := open()
	if err != nil {
		return nil, err
	}
	r := bufio.NewReaderSize(file, headSize)
	head, err := r.Peek(headSize)
	if err != nil && err != io.EOF {
		_ = file.Close()
		return nil, err
	}
	return &Stream{Reader: r, Closer: file, Name: name, Format: detect(head), Head: slices.Clone(head)}, nil
}

// Open reads the records of a file, which may be compressed.
func Open(source unpack.Source, format Format) (*Reader, error) { return Sides{}.Open(source, format) }

// Open is the function Open with the sides that a user has stated.
func (s Sides) Open(source unpack.Source, format Format) (*Reader, error) {
	stream, err := Sniff(source)
	if err != nil {
		return nil, err
	}
	stream.Sides = s
	r, err := stream.Records(format)
	if err != nil {
		_ = stream.Close()
	}
	return r, err
}

// Records reads the stream in the given format, or in its own for Auto.
func (s *Stream) Records(asked Format) (*Reader, error) {
	var text survey
	if s.Format == Auto || s.Format.Spec().IsText {
		text = surveyText(s.Head)
	}
	format, err := s.choose(asked, text)
	if err != nil {
		return nil, err
	}
	r := &Reader{name: s.Name, spec: format.Spec(), sides: s.Sides, source: s.Reader, closer: s.Closer, buffer: make([]byte, windowSize)}
	if r.spec.IsText {
		r.source = unpack.Text(r.source)
	}
	if r.spec.IsText && text.header != nil && format != CChess {
		r.source = newTableReader(r.source, *text.header)
	}
	// The first window is the sample for what a few rows cannot show.
	r.fill()
	sample := r.sample(windowSize)
	if asked == Auto && format == CChess {
		format, err = cchessOrText(sample)
		r.spec = format.Spec()
	}
	if err == nil && r.spec.OpenSides {
		ce := 2*text.ce > text.both+text.scores
		r.flip, err = s.Sides.flip(Chunk{Format: format, Data: sample}, ce)
		r.note = s.Sides.note(r.flip, ce)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:1: %w", s.Name, err)
	}
	if err := r.checkSides(windowSize); err != nil {
		return nil, err
	}
	return r, nil
}

const noRecords = `this text has no records, whose lines are "FEN | score | result", "FEN [result]" or "FEN | score"`

var errNoLabel = errors.New("no result or score follows the FEN")

// choose returns the format to read, or says why there is none.
func (s *Stream) choose(asked Format, text survey) (Format, error) {
	switch {
	case asked != Auto && s.Format != Auto && s.Format != asked && asked != Scores && covered(s.Head, s.Format.Spec()) > covered(s.Head, asked.Spec()):
		return Auto, fmt.Errorf("%s: offset 0: these are %s records, not %s", s.Name, s.Format, asked)
	case text.isJSONDocument:
		return Auto, fmt.Errorf("%s:1: %w", s.Name, errJSONDocument)
	case asked != Auto:
		return asked, nil
	case text.format != Auto && text.format != "":
		return text.format, nil
	case s.Format != Auto:
		return s.Format, nil
	case len(s.Head) == 0:
		return Text, nil // Any format would do for no records.
	case text.fault != nil:
		return Auto, fmt.Errorf("%s:%d: %s: %w", s.Name, text.faultLine, noRecords, text.fault)
	case text.isPGN:
		return Auto, fmt.Errorf("%s:1: this text has no records, for it is PGN; `kingmaker positions --pgn FILE` makes records of games", s.Name)
	case bytes.IndexByte(s.Head, 0) < 0:
		return Auto, fmt.Errorf("%s:1: %s", s.Name, noRecords)
	}
	return Auto, fmt.Errorf("%s: offset 0: no %s record starts here; name the format to learn what is wrong", s.Name, List("records"))
}

var byteOrderMark = []byte("\ufeff")

// Close closes the file.
func (r *Reader) Close() error { return r.closer.Close() }

// detect returns the format in which the most of head is valid, so that a
// damaged file is still recognised and its errors make sense.
func detect(head []byte) Format {
	best, most := Auto, 0
	for _, s := range specs {
		if n := covered(head, s); n > most {
			best, most = s.Name, n
		}
	}
	return best
}

// covered counts the bytes of head that are part of valid records.
func covered(head []byte, s *Spec) (n int) {
	if s.codec.surveyed {
		return 0
	}
	if s.codec.mend != nil {
		head = s.codec.mend(head)
	} else if s.IsText {
		head = bytes.TrimPrefix(head, byteOrderMark)
	}
	// The head may end within a block's first game, which then counts for nothing.
	if s.Blocks() && bytes.HasPrefix(head, s.codec.blockHeader(0)[:4]) {
		n++
	}
	r := Chunk{Format: s.Name, Data: head}.Reader()
	for s.Readable() && !s.WholeGames {
		row, err := r.parseRow(&r.record)
		if err == io.EOF {
			break
		} else if err == nil && (s.codec.foreign == nil || !s.codec.foreign(row)) {
			n += len(row)
		}
	}
	for s.Readable() && s.WholeGames {
		// Any record passes for a game of no moves. A damaged game counts for its start and its sound moves.
		game, row, err := r.decodeGame()
		if err == io.EOF {
			break
		} else if len(game) > 0 {
			n += max(len(row), packedSize+plySize*len(game))
		}
	}
	return n
}
