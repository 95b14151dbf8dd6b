// This file cuts a stream into rows, checks them, and says where a bad one is.

package records

import (
	"bytes"
	"fmt"
	"io"
)

// windowSize bounds a row. It holds a viriformat game of 65,000 plies.
const windowSize = 256 << 10

// An Error is a malformed record. Reading may go on after it.
type Error struct {
	File   string
	Format Format
	Place
	Reason string
}

// A Place is a point in a file, after unpacking.
type Place struct {
	Offset int64
	Line   int64 // in text formats, of the row that starts or has just ended
}

func (e *Error) Error() string {
	if e.Format.IsText() {
		return fmt.Sprintf("%s:%d: bad %s record: %s", e.File, e.Line, e.Format, e.Reason)
	}
	return fmt.Sprintf("%s: offset %d: bad %s record: %s", e.File, e.Offset, e.Format, e.Reason)
}

// A Reader reads the records of one file. Its methods return io.EOF at the end
// and an *Error for a malformed record. Use only one of them on a Reader.
type Reader struct {
	name   string
	format Format
	source io.Reader
	closer io.Closer
	err    error  // what source last returned
	buffer []byte // the storage of window
	window []byte // read, and not yet cut into rows
	end    Place  // of the last row
	game   replay
	record Record
}

// Format returns the format being read.
func (r *Reader) Format() Format { return r.format }

// Next reads the next position.
func (r *Reader) Next(record *Record) error {
	for len(r.game.plies) == 0 {
		row, err := r.cut()
		if err != nil {
			return err
		}
		if r.isBlank(row) {
			continue
		}
		if err := r.parse(row, record); err != nil || r.format != Viri {
			return err
		}
	}
	return r.step(record)
}

// NextPacked reads the next position as a Bullet record. From a Bullet file it
// checks the layout but not the chess, which makes it many times faster than Next.
func (r *Reader) NextPacked(p *Packed) error {
	if r.format != Bullet {
		err := r.Next(&r.record)
		if err == nil {
			p.set(&r.record)
		}
		return err
	}
	row, err := r.cut()
	if err != nil {
		return err
	}
	*p = Packed(row)
	return r.fault(packedSize, p.check())
}

// NextRow returns the checked bytes of the next record, or of the next game in
// viriformat. They are valid until the next call.
func (r *Reader) NextRow() ([]byte, error) {
	row, err := r.cut()
	for err == nil && r.isBlank(row) {
		row, err = r.cut()
	}
	switch {
	case err != nil:
		return nil, err
	case r.format == Bullet:
		return row, r.fault(packedSize, (*Packed)(row).check())
	}
	err = r.parse(row, &r.record)
	for len(r.game.plies) > 0 {
		err = r.step(&r.record)
	}
	return row, err
}

func (r *Reader) isBlank(row []byte) bool {
	return r.format.IsText() && len(bytes.TrimSpace(row)) == 0
}

func (r *Reader) parse(row []byte, record *Record) (err error) {
	switch r.format {
	case Bullet:
		err = record.parseBullet((*Packed)(row))
	case Marlin:
		err = record.parseMarlin((*Packed)(row))
	case Viri:
		err = r.game.start(row)
	case Text:
		err = record.parseText(row)
	default:
		err = record.parseTexel(row)
	}
	return r.fault(len(row), err)
}

func (r *Reader) step(record *Record) error {
	back := len(r.game.plies) + plySize
	return r.fault(back, r.game.step(record))
}

// fault places an error, if there is one, so many bytes before the end of the last row.
func (r *Reader) fault(back int, err error) error {
	if err == nil {
		return nil
	}
	return &Error{r.name, r.format, Place{r.end.Offset - int64(back), r.end.Line}, err.Error()}
}

// cut is NextRow without checking what the row holds. It gives blank lines too.
func (r *Reader) cut() ([]byte, error) {
	for {
		n := r.rowLength()
		switch {
		case n > 0:
			return r.take(n), nil
		case r.err == nil && len(r.window) < windowSize:
			r.fill()
		case r.err == nil:
			// The next row cannot be found, so this error is final.
			return nil, fmt.Errorf("%s: offset %d: no %s record ends within %d bytes; the file is damaged or in another format",
				r.name, r.end.Offset, r.format, windowSize)
		case r.err != io.EOF:
			return nil, fmt.Errorf("after %d bytes: %w", r.end.Offset, r.err)
		case len(r.window) == 0:
			return nil, io.EOF
		case r.format.IsText():
			return r.take(len(r.window)), nil
		default:
			rest := r.take(len(r.window))
			return rest, r.fault(len(rest), fmt.Errorf("the file is truncated: it ends %d bytes into the record", len(rest)))
		}
	}
}

// rowLength returns 0 unless the window starts with a whole row.
func (r *Reader) rowLength() int {
	switch r.format {
	case Bullet, Marlin:
		if len(r.window) < packedSize {
			return 0
		}
		return packedSize
	case Viri:
		return gameLength(r.window)
	}
	return bytes.IndexByte(r.window, '\n') + 1
}

func (r *Reader) take(n int) (row []byte) {
	row, r.window = r.window[:n], r.window[n:]
	r.end.Offset += int64(n)
	if r.format.IsText() {
		r.end.Line++
	}
	return row
}

func (r *Reader) fill() {
	kept := copy(r.buffer, r.window)
	n, err := r.source.Read(r.buffer[kept:])
	r.window, r.err = r.buffer[:kept+n], err
}
