// This file opens a stream: it undoes compression and finds the format.

package records

import (
	"bufio"
	"bytes"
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
	return &Stream{r, file, name, detect(head), slices.Clone(head)}, nil
}

// Open reads the records of a file, which may be compressed.
func Open(source unpack.Source, format Format) (*Reader, error) {
	stream, err := Sniff(source)
	if err != nil {
		return nil, err
	}
	r, err := stream.Records(format)
	if err != nil {
		_ = stream.Close()
	}
	return r, err
}

// Records reads the stream in the given format, or in its own for Auto.
func (s *Stream) Records(format Format) (*Reader, error) {
	name, source := s.Name, io.Reader(s.Reader)
	found, text := s.Format, survey{}
	if found == Auto || found.Spec().IsText {
		text = surveyText(s.Head)
		if text.format != Auto {
			found = text.format
		}
	}
	switch {
	case text.columns != nil && text.columns.result < 0:
		return nil, fmt.Errorf("%s:%d: the header names no column for the game's result, such as result, outcome or wdl", name, text.columns.line)
	case format == Auto && found != Auto:
		format = found
	case format == Auto && len(s.Head) == 0:
		format = Text // Any format would do for no records.
	case format == Auto && text.fault != nil:
		return nil, fmt.Errorf(`%s:%d: this text has no records, whose lines are "FEN | score | result" or "FEN [result]": %w`, name, text.faultLine, text.fault)
	case format == Auto && text.isPGN:
		return nil, fmt.Errorf("%s:1: this text has no records, for it is PGN; `kingmaker positions --pgn FILE` makes records of games", name)
	case format == Auto && bytes.IndexByte(s.Head, 0) < 0:
		return nil, fmt.Errorf(`%s:1: this text has no records, whose lines are "FEN | score | result" or "FEN [result]"`, name)
	case format == Auto:
		return nil, fmt.Errorf("%s: offset 0: no %s record starts here; name the format to learn what is wrong", name, List("records"))
	case s.Format != Auto && s.Format != format && covered(s.Head, s.Format.Spec()) > covered(s.Head, format.Spec()):
		return nil, fmt.Errorf("%s: offset 0: these are %s records, not %s", name, s.Format, format)
	}
	if format.Spec().IsText {
		source = unpack.Text(source)
		if text.columns != nil {
			source = text.columns.rewrite(source)
		}
	}
	return &Reader{name: name, spec: format.Spec(), source: source, closer: s.Closer, buffer: make([]byte, windowSize)}, nil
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
