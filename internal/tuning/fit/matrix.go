// The positions and their columns, as rows in a scratch file.

package fit

import (
	"context"
	"encoding/binary"
	"math"
	"os"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

// MostParameters is as many as a row's entries can number.
const MostParameters = math.MaxUint16

// clusters is into how many the games are dealt.
const clusters = 64

var le = binary.LittleEndian

// A row is its number of entries, its score, its label, its cluster and its ply, and then for each entry a parameter and its change.
const (
	headerSize = 2 + 4 + 4 + 1 + 2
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

func (r *rows) add(eval int32, label float32, cluster byte, ply uint16, entries []byte) error {
	r.tail = le.AppendUint32(le.AppendUint32(le.AppendUint16(r.tail, uint16(len(entries)/entrySize)), uint32(eval)), math.Float32bits(label))
	r.tail = append(le.AppendUint16(append(r.tail, cluster), ply), entries...)
	r.n++
	if len(r.tail) < blockSize {
		return nil
	}
	_, err := r.file.Write(r.tail)
	r.blocks, r.tail = append(r.blocks, len(r.tail)), r.tail[:0]
	return err
}

// A row is one position.
type row struct {
	// chance is the winning chance that eval stands for.
	eval, chance, label float64
	cluster, ply        int
	entries             []byte
}

// dot returns how much so many steps of each parameter change a row's score.
func dot(entries []byte, steps []float64) (sum float64) {
	for ; len(entries) >= entrySize; entries = entries[entrySize:] {
		sum += steps[le.Uint16(entries)] * float64(int16(le.Uint16(entries[2:])))
	}
	return sum
}

// each passes on every row in order, with its score as it would be if each parameter were raised by so many steps.
// With a hindsight above 0, its label is made from the scores of the rows that follow it in its game.
func (r *rows) each(ctx context.Context, steps []float64, scale, hindsight float64, use func(row)) error {
	var all []row
	read := func(block []byte) {
		all = all[:0]
		for len(block) > 0 {
			end := headerSize + entrySize*int(le.Uint16(block))
			next := row{cluster: int(block[10]), ply: int(le.Uint16(block[11:])), entries: block[headerSize:end]}
			next.eval = float64(int32(le.Uint32(block[2:]))) + dot(next.entries, steps)
			next.chance, next.label = Chance(next.eval, scale), float64(math.Float32frombits(le.Uint32(block[6:])))
			all, block = append(all, next), block[end:]
		}
		if hindsight > 0 {
			relabel(all, hindsight)
		}
		for _, next := range all {
			use(next)
		}
	}
	buffer, offset := make([]byte, blockSize+headerSize+entrySize*MostParameters), int64(0)
	for _, size := range r.blocks {
		if _, err := r.file.ReadAt(buffer[:size], offset); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		read(buffer[:size])
		offset += int64(size)
	}
	read(r.tail)
	return ctx.Err()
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

// Positions are some rows of the data.
type Positions struct {
	Evals  []int32
	Labels []float32
	// Ranks lie from 0 to 1, and are equal for the positions of one game.
	Ranks []float32
	// Plies count from the start of the game. Only a fit with hindsight needs them.
	Plies     []uint16
	IsHeldOut func(position int) bool
}

// Add appends those of some positions that have a score, given a column for each parameter. It uses up the columns.
func (m *Matrix) Add(p Positions, columns []probe.Column) error {
	evals := p.Evals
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
				column, at = rest, at+gap
				if evals[at] == engineio.NoEval {
					continue
				}
				moved, squares = moved+1, squares+int(change)*int(change)
				m.entries[at-first] = le.AppendUint32(m.entries[at-first], uint32(j)|uint32(uint16(change))<<16)
			}
			columns[j], last[j], m.Moved[j], m.squares[j] = column, at, m.Moved[j]+moved, m.squares[j]+float64(squares)
		}
		for i := first; i < end; i++ {
			to := &m.fitted
			if p.IsHeldOut(i) {
				to = &m.heldOut
			}
			if evals[i] != engineio.NoEval {
				var ply uint16
				if p.Plies != nil {
					ply = p.Plies[i]
				}
				if err := to.add(evals[i], p.Labels[i], byte(int(p.Ranks[i]*(1<<20))%clusters), ply, m.entries[i-first]); err != nil {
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
