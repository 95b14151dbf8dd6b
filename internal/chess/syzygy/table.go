// This file finds the parts of a table's file.
//
// A table has a section for each side to move, unless the sides have the same men,
// and with pawns it has these for each of the files a to d. After the magic number and
// a byte of flags, the file holds for all sections in turn: their layouts, their
// codes, their signposts, the lengths of their blocks, and the blocks. A checksum ends it.

package syzygy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const (
	magic        = "\x71\xe8\x23\x5d"
	checksumSize = 16
	alignment    = 64 // of each section's blocks, and of the checksum
)

var le = binary.LittleEndian

var errDamaged = errors.New("it is damaged; fetch it again")

type table struct {
	name  string
	file  mmap.MMap
	sides int
	// sections are in the order of the leading pawn's file, and then of the side to move.
	sections []section
}

type section struct {
	layout layout
	values values
}

// A scanner reads a file from its start. Past the end it gives zeros, and goes on counting.
type scanner struct {
	data []byte
	at   uint64
}

func (s *scanner) take(n uint64) []byte {
	s.at += n
	if s.overran() {
		return nil
	}
	return s.data[s.at-n : s.at]
}

func (s *scanner) overran() bool { return s.at > uint64(len(s.data)) }

// number reads a little-endian number of so many bytes.
func (s *scanner) number(size uint64) uint64 {
	var padded [8]byte
	copy(padded[:], s.take(size))
	return le.Uint64(padded[:])
}

func (s *scanner) align(to uint64) { s.at += -s.at % to }

func openTable(file File, m material) (*table, error) {
	opened, err := os.Open(file.Path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }()                           // The mapping outlives it.
	if info, err := opened.Stat(); err == nil && info.Size() == 0 { // No system maps nothing.
		return nil, errors.New("it is truncated, to 0 bytes")
	}
	mapped, err := mmap.Map(opened, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("it cannot be mapped into memory: %w", err)
	}
	t := &table{name: file.Name, file: mapped}
	if err := t.parse(mapped, m); err != nil {
		return nil, errors.Join(err, mapped.Unmap())
	}
	return t, nil
}

func (t *table) parse(data []byte, m material) error {
	s := &scanner{data: data}
	if string(s.take(uint64(len(magic)))) != magic && !s.overran() {
		return errors.New("it is not a win-draw-loss table")
	}
	err := t.readLayouts(s, m)
	s.align(2)
	for i := 0; err == nil && i < len(t.sections); i++ {
		err = t.sections[i].values.readCode(s)
	}
	if s.overran() {
		return fmt.Errorf("it is truncated, to %d bytes; fetch it again", len(data))
	} else if err != nil {
		return err
	}
	for i := range t.sections {
		t.sections[i].values.readSignposts(s, t.sections[i].layout.size)
	}
	for i := range t.sections {
		t.sections[i].values.readLengths(s)
	}
	for i := range t.sections {
		s.align(alignment)
		t.sections[i].values.readBlocks(s)
	}
	s.align(alignment)
	s.take(checksumSize)
	if s.overran() {
		return fmt.Errorf("it is truncated, to %d of %d bytes; fetch it again", len(data), s.at)
	} else if len(data)%alignment != checksumSize {
		return errDamaged
	}
	return nil
}

func (t *table) readLayouts(s *scanner, m material) error {
	const twoSided, withPawns = 1, 2
	flags, files, orders := s.number(1), 1, uint64(1)
	t.sides = 1 + int(flags&twoSided)
	if flags&withPawns != 0 {
		files = 4
	}
	if m.pawns(chess.White) > 0 && m.pawns(chess.Black) > 0 {
		orders = 2
	}
	wrong := fmt.Errorf("it holds another ending than %s; fetch it again", m)
	if flags&withPawns != 0 != m.hasPawns() || t.sides == 1 != (m == m.swapped()) || int(flags>>4) != m.men() {
		return wrong
	}
	for file := range files {
		// Each byte has White's turn in its low nibble, and Black's in the high one.
		order, men := s.number(orders), s.take(uint64(m.men()))
		for side := range t.sides {
			l, held := layout{}, material(0)
			for _, code := range men {
				piece := chess.Piece(code>>(4*side)-1) & 15
				l.pieces, held = append(l.pieces, piece), held+one(piece)
			}
			if held != m {
				return wrong
			}
			if !l.arrange(m, file, [2]int{int(order >> (4 * side) & 15), int(order >> (8 + 4*side) & 15)}) {
				return errDamaged
			}
			t.sections = append(t.sections, section{layout: l})
		}
	}
	return nil
}

// locate returns the section and the index of a position, whose colours are swapped if it asks.
func (t *table) locate(p *chess.Position, swap bool) (*section, uint64) {
	v := view{position: p}
	if swap {
		v.colours, v.squares = 1, 56
	}
	file := 0
	if first := t.sections[0].layout.pieces[0]; first.Kind() == chess.Pawn {
		file = leadingFile(v.find(first))
	}
	s := &t.sections[file*t.sides+int(p.Turn()^v.colours)]
	return s, s.layout.index(v)
}

func (t *table) lookUp(p *chess.Position, swap bool) (WDL, error) {
	s, index := t.locate(p, swap)
	value, ok := s.values.at(index)
	if !ok || value > int(Win-Loss) {
		return Draw, fmt.Errorf("the Syzygy table %s: %w", t.name, errDamaged)
	}
	return Loss + WDL(value), nil
}
