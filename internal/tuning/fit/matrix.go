// The positions and their columns, as rows in a scratch file.

package fit

import (
	"encoding/binary"
	"math"
	"os"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

// MostParameters keeps the four square matrices of a fit under a gigabyte.
const MostParameters = 5000

var le = binary.LittleEndian

// A row is its number of entries, its score and its label, and then for each entry a parameter and its change.
const (
	headerSize = 2 + 4 + 4
	entrySize  = 2 + 2
	blockSize  = 1 << 20
)

// rows are read many times over, a block at a time, so that memory does not grow with them.
type rows struct {
	file   *os.File
	blocks []int
	tail   []byte
	n      int64
}

func (r *rows) add(eval int32, label float32, entries []byte) error {
	r.tail = le.AppendUint32(le.AppendUint32(le.AppendUint16(r.tail, uint16(len(entries)/entrySize)), uint32(eval)), math.Float32bits(label))
	r.tail, r.n = append(r.tail, entries...), r.n+1
	if len(r.tail) < blockSize {
		return nil
	}
	_, err := r.file.Write(r.tail)
	r.blocks, r.tail = append(r.blocks, len(r.tail)), r.tail[:0]
	return err
}

// each passes on every row in order, with its score as it would be if each parameter were raised by so many steps.
func (r *rows) each(steps []float64, use func(eval, label float64, entries []byte)) error {
	read := func(block []byte) {
		for len(block) > 0 {
			end := headerSize + entrySize*int(le.Uint16(block))
			eval, entries := float64(int32(le.Uint32(block[2:]))), block[headerSize:end]
			for rest := entries; len(rest) >= entrySize; rest = rest[entrySize:] {
				eval += steps[le.Uint16(rest)] * float64(int16(le.Uint16(rest[2:])))
			}
			use(eval, float64(math.Float32frombits(le.Uint32(block[6:]))), entries)
			block = block[end:]
		}
	}
	buffer, offset := make([]byte, blockSize+headerSize+entrySize*MostParameters), int64(0)
	for _, size := range r.blocks {
		if _, err := r.file.ReadAt(buffer[:size], offset); err != nil {
			return err
		}
		read(buffer[:size])
		offset += int64(size)
	}
	read(r.tail)
	return nil
}

// A Matrix says how each parameter's step moves each position.
type Matrix struct {
	fitted, heldOut rows
	// Moved counts the positions that each parameter moves, and squares sums the squares of its changes.
	Moved   []int64
	squares []float64
	entries [][]byte
}

// NewMatrix returns an empty matrix, whose files are in dir until Close.
func NewMatrix(dir string, parameters int) (m *Matrix, err error) {
	m = &Matrix{Moved: make([]int64, parameters), squares: make([]float64, parameters), entries: make([][]byte, 1024)}
	m.fitted.file, err = os.CreateTemp(dir, "rows")
	if err == nil {
		m.heldOut.file, err = os.CreateTemp(dir, "rows")
	}
	return m, err
}

// Close removes the files.
func (m *Matrix) Close() {
	for _, file := range []*os.File{m.fitted.file, m.heldOut.file} {
		_, _ = file.Close(), os.Remove(file.Name()) // They are in a scratch folder, which goes anyway.
	}
}

// Add appends some positions, given their scores, their labels and a column for each parameter. It uses up the columns.
func (m *Matrix) Add(evals []int32, labels []float32, columns []probe.Column, isHeldOut func(position int) bool) error {
	last := make([]int, len(columns))
	for first := 0; first < len(evals); first += len(m.entries) {
		end := min(first+len(m.entries), len(evals))
		for j, column := range columns {
			at, moved, squares := last[j], int64(0), 0
			for len(column) > 0 {
				gap, change, rest := column.Next()
				if at+gap >= end {
					break
				}
				column, at, moved, squares = rest, at+gap, moved+1, squares+int(change)*int(change)
				m.entries[at-first] = le.AppendUint32(m.entries[at-first], uint32(j)|uint32(uint16(change))<<16)
			}
			columns[j], last[j], m.Moved[j], m.squares[j] = column, at, m.Moved[j]+moved, m.squares[j]+float64(squares)
		}
		for i := first; i < end; i++ {
			to := &m.fitted
			if isHeldOut(i) {
				to = &m.heldOut
			}
			if evals[i] != engineio.NoEval {
				if err := to.add(evals[i], labels[i], m.entries[i-first]); err != nil {
					return err
				}
			}
			m.entries[i-first] = m.entries[i-first][:0]
		}
	}
	return nil
}

// Fitted counts the positions that are not held out.
func (m *Matrix) Fitted() int64 { return m.fitted.n }
