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
	// Format is that of the first records, or Auto if there seem to be none.
	Format Format
	Head   []byte // the first few kilobytes
}

// Sniff opens a file, which may be compressed, and looks at its start.
func Sniff(source unpack.Source) (*Stream, error) {
	// A binary record has no magic number, and can start like any archive.
	raw, err := peek(source.Name(), source.Open)
	if err != nil || len(raw.Head) >= packedSize && isRecord((*Packed)(raw.Head)) {
		return raw, err
	}
	_ = raw.Close()
	return peek(source.Name(), func() (io.ReadCloser, error) { return unpack.Open(source) })
}

func isRecord(p *Packed) bool { return p.check() == nil || new(Record).parseMarlin(p) == nil }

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
	name := s.Name
	switch {
	case format == Auto && s.Format != Auto:
		format = s.Format
	case format == Auto && len(s.Head) == 0:
		format = Text // Any format would do for no records.
	case format == Auto && bytes.IndexByte(s.Head, 0) < 0:
		return nil, fmt.Errorf(`%s:1: this text has no records, whose lines are "FEN | score | result" or "FEN [result]"`, name)
	case format == Auto:
		return nil, fmt.Errorf("%s: offset 0: no bullet, marlin, viri, text or texel record starts here; name the format to learn what is wrong", name)
	case s.Format != Auto && s.Format != format && covered(s.Head, s.Format) > covered(s.Head, format):
		return nil, fmt.Errorf("%s: offset 0: these are %s records, not %s", name, s.Format, format)
	}
	r := &Reader{name: name, format: format, source: s.Reader, closer: s.Closer, buffer: make([]byte, windowSize)}
	if format.IsText() && bytes.HasPrefix(s.Head, byteOrderMark) {
		_, _ = s.Discard(len(byteOrderMark)) // They are in the buffer.
	}
	return r, nil
}

var byteOrderMark = []byte("\ufeff")

// Close closes the file.
func (r *Reader) Close() error { return r.closer.Close() }

// detect returns the format in which the most of head is valid, so that a
// damaged file is still recognised and its errors make sense.
func detect(head []byte) Format {
	best, most := Auto, 0
	for _, format := range formats {
		if n := covered(head, format); n > most {
			best, most = format, n
		}
	}
	return best
}

// covered counts the bytes of head that are part of valid records.
func covered(head []byte, format Format) (n int) {
	switch format {
	case Viri: // The last game may be cut short.
		head = le.AppendUint32(slices.Clip(head[:len(head)&^3]), 0)
	case Text, Texel:
		head = bytes.TrimPrefix(head, byteOrderMark)
	}
	r, record := Chunk{Format: format, Data: head}.Reader(), new(Record)
	for at := 0; ; {
		err := r.Next(record)
		if err == io.EOF {
			return n
		}
		end := int(r.end.Offset) - len(r.game.plies)
		// Half of all Bullet records pass for Marlin's, but hardly any the other way.
		if err == nil && (format != Marlin || (*Packed)(head[at:]).check() != nil) {
			n += end - at
		}
		at = end
	}
}
