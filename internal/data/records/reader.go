// This file cuts a stream into rows, checks them, and says where a bad one is.

package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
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
	if e.Format.Spec().IsText {
		return fmt.Sprintf("%s:%d: bad %s record: %s", e.File, e.Line, e.Format, e.Reason)
	}
	return fmt.Sprintf("%s: offset %d: bad %s record: %s", e.File, e.Offset, e.Format, e.Reason)
}

// ErrRestLost marks damage that leaves no way to read on in a file.
var ErrRestLost = errors.New("the rest of the file cannot be read")

// restLost keeps an error's own words.
type restLost struct{ error }

func (e restLost) Unwrap() []error { return []error{e.error, ErrRestLost} }

// A faultAt is how a codec places an error within its unit.
type faultAt struct {
	at int
	error
}

// A cursor is a codec's place in a unit of whole games.
type cursor struct {
	unit []byte // nil once it is used up
	at   int
	lost bool // what starts at at is damaged
}

// A Reader reads the records of one file. Its methods return io.EOF at the end
// and an *Error for a malformed record. Use only one of them on a Reader.
type Reader struct {
	name   string
	spec   *Spec
	source io.Reader
	closer io.Closer
	err    error  // what source last returned
	buffer []byte // the storage of window
	window []byte // read, and not yet cut into units
	unit   []byte // the last one cut
	end    Place  // of that unit
	cursor cursor
	sides  Sides
	flip   Flip
	note   string

	game    []Record // the storage of pending
	pending []Record // decoded, and not yet given out
	failure error    // follows pending
	record  Record
	skipped int64
	fills   int
}

// Format returns the format being read.
func (r *Reader) Format() Format { return r.spec.Name }

// Flip returns which labels are turned round as they are read.
func (r *Reader) Flip() Flip { return r.flip }

// Tell passes on what the user should know of how the file is read, if there is anything.
func (r *Reader) Tell(warn func(format string, args ...any)) {
	if r.note != "" {
		warn("%s: %s", r.name, r.note)
	}
}

// Next reads the next position, and passes over those that are marked to be skipped.
func (r *Reader) Next(record *Record) error {
	if r.hasRow() && !r.spec.MarksSkips {
		return r.fault(r.spec.codec.parse(record, r.takeRow()))
	}
	err := r.nextAny(record)
	for ; err == nil && record.Skip; r.skipped++ {
		err = r.nextAny(record)
	}
	return err
}

// Skipped returns how many positions Next and NextExample have passed over.
func (r *Reader) Skipped() int64 { return r.skipped }

func (r *Reader) nextAny(record *Record) error {
	if !r.spec.WholeGames {
		_, err := r.parseRow(record)
		return err
	}
	for len(r.pending) == 0 {
		if err := r.failure; err != nil {
			r.failure = nil
			return err
		}
		r.pending, _, r.failure = r.decodeGame()
	}
	*record, r.pending = r.pending[0], r.pending[1:]
	return nil
}

// An Example is a record as a network takes it, from the mover's side.
type Example struct {
	// Packed has the board and the score. Its result is not to be used.
	Packed    Packed
	Points    float32
	HasResult bool
}

// NextExample reads the next position. From a Bullet file it
// checks the layout but not the chess, which makes it many times faster than Next.
func (r *Reader) NextExample(e *Example) error {
	if r.spec.Name != Bullet {
		err := r.Next(&r.record)
		if err == nil {
			e.Set(&r.record)
		}
		return err
	}
	row, err := r.cut()
	if err != nil {
		return err
	}
	e.Packed = Packed(row)
	e.Points, e.HasResult = float32(e.Packed.Result())/2, true
	return r.fault(e.Packed.check())
}

// Set makes an example of a record.
func (e *Example) Set(r *Record) {
	e.Packed.set(r)
	e.Points, e.HasResult = r.Points()
	if r.Position.Turn() == chess.Black {
		e.Points = 1 - e.Points
	}
}

// NextRow returns the checked bytes of the next record, or of the next game
// where games are stored whole. They are valid until the next call.
func (r *Reader) NextRow() (row []byte, err error) {
	switch {
	case r.hasRow() && r.spec.codec.check != nil:
		row = r.takeRow()
		err = r.fault(r.spec.codec.check(row))
	case r.spec.WholeGames:
		_, row, err = r.decodeGame()
	case r.spec.codec.check == nil:
		row, err = r.parseRow(&r.record)
	default:
		row, err = r.cutRow()
		if err == nil {
			err = r.fault(r.spec.codec.check(row))
		}
	}
	return row, err
}

// RowPositions returns how many positions for training the row that NextRow last gave holds.
func (r *Reader) RowPositions() (n int64) {
	if !r.spec.WholeGames {
		return 1
	}
	for i := range r.game {
		if !r.game[i].Skip {
			n++
		}
	}
	return n
}

// NextGame returns the next positions that follow from each other, with those to be skipped, and their row
// if the format stores whole games. Both are valid until the next call, and the caller may change the positions.
func (r *Reader) NextGame() (game []Record, row []byte, err error) {
	if r.spec.WholeGames {
		return r.decodeGame()
	}
	// Only reading past a game shows that it has ended, and what was found there waits for the next call.
	r.game, err = append(r.game[:0], r.pending...), r.failure
	r.pending, r.failure = nil, nil
	for err == nil {
		n := len(r.game)
		if n > 0 && r.game[n-1].Move == chess.NoMove {
			return r.game, nil, nil
		}
		r.game = slices.Grow(r.game, 1)[:n+1]
		_, err = r.parseRow(&r.game[n])
		if n > 0 && err != nil {
			r.failure = err
			return r.game[:n], nil, nil
		} else if n > 0 && !r.game[n].follows(&r.game[n-1]) {
			r.pending = r.game[n:]
			return r.game[:n], nil, nil
		}
	}
	return nil, nil, err
}

// NextBatch is NextGame for a caller to whom it does not matter where games end, which spares finding that out.
func (r *Reader) NextBatch() (batch []Record, row []byte, err error) {
	if r.spec.WholeGames {
		return r.decodeGame()
	}
	const size = 64
	r.game, err = slices.Grow(r.game[:0], size)[:size], r.failure
	r.failure = nil
	n := 0
	for ; n < size && err == nil; n++ {
		_, err = r.parseRow(&r.game[n])
	}
	if err != nil && n <= 1 {
		return nil, nil, err
	} else if err != nil {
		r.failure = err
		n--
	}
	return r.game[:n], nil, nil
}

// cutRow is cut, but passes over the lines that hold no record.
func (r *Reader) cutRow() ([]byte, error) {
	if r.hasRow() {
		return r.takeRow(), nil
	}
	row, err := r.cut()
	for err == nil && r.spec.IsText && r.spec.codec.filler(row) {
		row, err = r.cut()
	}
	return row, err
}

func (r *Reader) parseRow(record *Record) ([]byte, error) {
	row, err := r.cutRow()
	if err != nil {
		return nil, err
	}
	err = r.spec.codec.parse(record, row)
	if r.flip != (Flip{}) {
		r.flip.apply(record)
	}
	return row, r.fault(err)
}

func (r *Reader) decodeGame() (game []Record, row []byte, err error) {
	for row == nil && err == nil {
		if r.cursor.unit == nil {
			unit, err := r.cut()
			if err != nil {
				return nil, nil, err
			}
			r.cursor = cursor{unit: unit}
		}
		r.game, row, err = r.spec.codec.decodeGame(&r.cursor, r.game[:0])
	}
	return r.game, row, r.fault(err)
}

// fault places a codec's error, if there is one, in the last unit.
func (r *Reader) fault(err error) error {
	if err == nil {
		return nil
	}
	return r.placed(err)
}

func (r *Reader) placed(err error) error {
	within, _ := errors.AsType[faultAt](err)
	rest := r.unit[within.at:]
	place := Place{r.end.Offset - int64(len(rest)), r.end.Line}
	if r.spec.IsText {
		place.Line -= max(lines(rest)-1, 0)
	}
	return &Error{r.name, r.spec.Name, place, err.Error()}
}

// lines counts a last line that lacks its break too.
func lines(text []byte) int64 {
	if len(text) == 0 {
		return 0
	}
	return int64(bytes.Count(text[:len(text)-1], []byte("\n"))) + 1
}

// cut returns the next unit, without checking what it holds. It gives blank lines too.
func (r *Reader) cut() ([]byte, error) {
	codec := &r.spec.codec
	if codec.lines {
		if n := lineLength(r.window); n > 0 {
			r.unit, r.window = r.window[:n], r.window[n:]
			r.end.Offset += int64(n)
			r.end.Line++
			return r.unit, nil
		}
	}
	for longest := max(codec.longest, windowSize); ; {
		n := codec.size
		if n == 0 {
			n = codec.length(r.window)
		}
		switch {
		case n > 0 && n <= len(r.window):
			return r.take(n), nil
		case r.err == nil && len(r.window) < longest:
			r.fill()
		case r.err == nil:
			return nil, restLost{fmt.Errorf("%s: offset %d: no %s record ends within %d bytes; the file is damaged or in another format",
				r.name, r.end.Offset, r.spec.Name, longest)}
		case errors.Is(r.err, io.ErrUnexpectedEOF): // Its compression is truncated.
			return nil, restLost{fmt.Errorf("after %d bytes: %w", r.end.Offset, r.err)}
		case r.err != io.EOF:
			return nil, fmt.Errorf("after %d bytes: %w", r.end.Offset, r.err)
		case len(r.window) == 0:
			return nil, io.EOF
		case codec.openEnded:
			return r.take(len(r.window)), nil
		default:
			rest := r.take(len(r.window))
			return rest, r.fault(fmt.Errorf("the file is truncated: it ends %d bytes into the record", len(rest)))
		}
	}
}

// hasRow and takeRow are cut for a row of a fixed size that has been read, and are small enough to cost no call.
func (r *Reader) hasRow() bool { return uint(r.spec.codec.size-1) < uint(len(r.window)) }

func (r *Reader) takeRow() []byte {
	size := r.spec.codec.size
	r.unit, r.window = r.window[:size], r.window[size:]
	r.end.Offset += int64(size)
	return r.unit
}

func (r *Reader) take(n int) []byte {
	r.unit, r.window = r.window[:n], r.window[n:]
	r.end.Offset += int64(n)
	if r.spec.IsText {
		r.end.Line += lines(r.unit)
	}
	return r.unit
}

func (r *Reader) fill() {
	if len(r.window) == len(r.buffer) {
		r.buffer = make([]byte, 2*len(r.buffer))
	}
	// A unit may be large, and is moved only once if the buffer is filled behind it.
	n := copy(r.buffer, r.window)
	for n < len(r.buffer) && r.err == nil {
		var more int
		more, r.err = r.source.Read(r.buffer[n:])
		n += more
	}
	r.window = r.buffer[:n]
	r.fills++
	// Files get joined, so the sides are looked at again now and then, and at the end. It costs under 2% of reading.
	const every, size = 8, 32 << 10
	if r.fills > 1 && (r.fills%every == 0 || r.err == io.EOF) {
		if err := r.checkSides(size); err != nil {
			r.window, r.err = nil, err
		}
	}
}

// sample returns the window's first size bytes, less any part of a line.
func (r *Reader) sample(size int) []byte {
	head := r.window[:min(size, len(r.window))]
	if !r.spec.IsText || len(head) == len(r.window) && r.err != nil {
		return head
	}
	return head[:bytes.LastIndexByte(head, '\n')+1]
}

func (r *Reader) checkSides(size int) error {
	if r.spec.WholeGames {
		size /= packedSize / plySize // That is as many positions.
	}
	err := r.sides.check(Chunk{Format: r.spec.Name, Flip: r.flip, Data: r.sample(size)}, r.fills == 1)
	switch {
	case err == nil:
		return nil
	case r.spec.IsText:
		return fmt.Errorf("%s:%d: %w", r.name, r.end.Line+1, err)
	}
	return fmt.Errorf("%s: offset %d: %w", r.name, r.end.Offset, err)
}
