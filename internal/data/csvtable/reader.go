// This file reads the rows below a header.

package csvtable

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	// MaxRow is the size of the longest row. It bounds the memory that an unclosed quote can take.
	MaxRow = 16 << 20
	// HeadSize is how much of a text Open searches for the header.
	HeadSize = 64 << 10
)

// ErrTooLong is wrapped by the error for a row of more than MaxRow bytes, after which nothing can be read.
var ErrTooLong = fmt.Errorf("the row is longer than %d MiB; a quote may not be closed", MaxRow>>20)

// A RowError is a row that cannot be split into cells. Unless it wraps ErrTooLong, reading may go on after it.
type RowError struct {
	Line int
	Err  error
}

func (e *RowError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *RowError) Unwrap() error { return e.Err }

// A Reader reads a table's rows. It passes over those whose cells are all empty.
type Reader struct {
	// Header may be replaced between rows, where tables were joined.
	Header
	limit    *io.LimitedReader
	buffered *bufio.Reader
	// quoted shares buffered, and reads the rows that hold a quote. The others only need cutting at the separators.
	quoted *csv.Reader
	line   int // the last one read
	cells  [][]byte
	text   []byte // holds the cells of a quoted row

	joined       []byte
	unterminated bool
}

// Open reads a text, such as unpack.Text gives, up to the header that accept takes. It returns nil and no error if there is none.
func Open(text io.Reader, accept func(Header) bool) (*Reader, error) {
	buffered := bufio.NewReaderSize(text, HeadSize)
	head, err := buffered.Peek(HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	header, found := FindHeader(head, accept)
	if !found {
		return nil, nil
	}
	return NewReader(buffered, header), nil
}

// NewReader reads the rows of a text, from its start, in which FindHeader has found the header.
func NewReader(text io.Reader, header Header) *Reader {
	r := &Reader{Header: header, limit: &io.LimitedReader{R: text, N: MaxRow}}
	r.buffered = bufio.NewReaderSize(r.limit, HeadSize)
	r.quoted = newCSVReader(r.buffered, header.Separator)
	for ; r.line < header.Line; r.line++ {
		_, _ = r.buffered.ReadBytes('\n') // These lines have been read once, to find the header.
	}
	return r
}

func newCSVReader(text io.Reader, separator byte) *csv.Reader {
	reader := csv.NewReader(text)
	reader.FieldsPerRecord, reader.ReuseRecord = -1, true
	setSeparator(reader, separator)
	return reader
}

// Read returns the next row's cells, without the space around them, and the line on which it starts. Empty
// cells beyond the header's columns are dropped. The error is io.EOF at the end, and a *RowError for a bad row.
func (r *Reader) Read() (cells []string, line int, err error) {
	raw, line, err := r.ReadBytes()
	// One string holds them all, as a row may have hundreds.
	r.joined = r.joined[:0]
	for _, cell := range raw {
		r.joined = append(r.joined, cell...)
	}
	rest := string(r.joined)
	cells = make([]string, len(raw))
	for i, cell := range raw {
		cells[i], rest = rest[:len(cell)], rest[len(cell):]
	}
	return cells, line, err
}

// ReadBytes is Read without copying. The cells are valid until the next call.
func (r *Reader) ReadBytes() (cells [][]byte, line int, err error) {
	for {
		line = r.line + 1
		if err := r.readRow(); err != nil {
			return nil, line, err
		}
		filled := 0
		for i, cell := range r.cells {
			r.cells[i] = bytes.TrimSpace(cell)
			if len(r.cells[i]) > 0 {
				filled = i + 1
			}
		}
		if filled > 0 {
			return r.cells[:max(filled, min(len(r.cells), len(r.Names)))], line, nil
		}
	}
}

// Buffered returns the text that has been read ahead, for a caller that has a quicker way with plain rows.
// It may change those that it then skips.
func (r *Reader) Buffered() []byte {
	text, _ := r.buffered.Peek(r.buffered.Buffered())
	return text
}

// Skip passes so many bytes and whole lines of what is Buffered.
func (r *Reader) Skip(size, lines int) {
	_, _ = r.buffered.Discard(size) // They are in the buffer.
	r.line += lines
}

// Unterminated reports whether the row just read ends the text with no line break, and so may have been cut short.
func (r *Reader) Unterminated() bool { return r.unterminated }

func (r *Reader) readRow() error {
	r.cells, r.limit.N = r.cells[:0], MaxRow
	line, err := r.peekLine()
	if err != nil {
		return err
	}
	if line == nil || bytes.IndexByte(line, '"') >= 0 {
		return r.readQuotedRow()
	}
	r.Skip(len(line), 1) // The line stays in the buffer until the next read.
	r.unterminated = line[len(line)-1] != '\n'
	for {
		end := bytes.IndexByte(line, r.Separator)
		if end < 0 {
			r.cells = append(r.cells, line)
			return nil
		}
		r.cells, line = append(r.cells, line[:end]), line[end+1:]
	}
}

// peekLine returns the next line, or nil if it is longer than the buffer.
func (r *Reader) peekLine() ([]byte, error) {
	text := r.Buffered()
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1], nil
	}
	text, err := r.buffered.Peek(r.buffered.Size())
	if err != nil && (len(text) == 0 || !errors.Is(err, io.EOF)) {
		return nil, err
	}
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1], nil
	}
	if err == nil {
		return nil, nil
	}
	return text, nil
}

func (r *Reader) readQuotedRow() error {
	setSeparator(r.quoted, r.Separator)
	cells, err := r.quoted.Read()
	r.line++
	r.unterminated = false
	if r.limit.N == 0 {
		return &RowError{r.line, ErrTooLong}
	}
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		first := r.line
		r.line += bad.Line - bad.StartLine
		return &RowError{first, bad.Err}
	}
	r.text = r.text[:0]
	for _, cell := range cells {
		start := len(r.text)
		r.text = append(r.text, cell...)
		r.cells = append(r.cells, r.text[start:])
		r.line += strings.Count(cell, "\n")
	}
	return err
}
