// This file holds the rows that are in memory, and sorts them by key.

package shuffle

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
)

const (
	// headerSize is the key and the length that precede a row, in memory and on disk.
	headerSize = 12
	// indexSize is what sorting needs for each row: an entry, a quarter of a
	// counter, and the spare room that saves allocating them again.
	indexSize = 20
)

func appendHeader(dst []byte, key uint64, length int) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(dst, key), uint32(length))
}

func parseHeader(header []byte) (key uint64, length int) {
	return binary.LittleEndian.Uint64(header), int(binary.LittleEndian.Uint32(header[8:]))
}

// An arena stores rows in blocks, which unlike one growing slice never need
// room for a second copy.
type arena struct {
	blocks    [][]byte
	spare     [][]byte
	blockSize int
	rows      int
	used      int64
	limit     int64
	entries   []entry
	starts    []uint32
}

type place struct{ block, offset uint32 }

type entry struct {
	key uint64
	at  place
}

func newArena(limit int64) arena {
	return arena{limit: limit, blockSize: int(min(limit/32, 1<<20))}
}

// add stores a row if there is room. An empty arena takes any row.
func (a *arena) add(key uint64, row []byte) bool {
	size, last := headerSize+len(row), len(a.blocks)-1
	cost, grow := indexSize, last < 0 || len(a.blocks[last])+size > cap(a.blocks[last])
	if grow {
		cost += max(size, a.blockSize)
	}
	if a.rows > 0 && (a.used+int64(cost) > a.limit || a.rows == math.MaxInt32) {
		return false
	}
	if grow {
		a.blocks = append(a.blocks, a.newBlock(size))
		last++
	}
	a.blocks[last] = append(appendHeader(a.blocks[last], key, len(row)), row...)
	a.used += int64(cost)
	a.rows++
	return true
}

func (a *arena) newBlock(size int) []byte {
	if n := len(a.spare); n > 0 {
		block := a.spare[n-1]
		a.spare[n-1], a.spare = nil, a.spare[:n-1]
		if size <= cap(block) {
			return block
		}
	}
	return make([]byte, 0, max(size, a.blockSize))
}

func (a *arena) reset() {
	for _, block := range a.blocks {
		if cap(block) == a.blockSize {
			a.spare = append(a.spare, block[:0])
		}
	}
	clear(a.blocks)
	a.blocks, a.rows, a.used = a.blocks[:0], 0, 0
}

func (a *arena) row(at place) []byte {
	stored := a.blocks[at.block][at.offset:]
	_, length := parseHeader(stored)
	return stored[headerSize : headerSize+length]
}

// all yields each row's key and place, in the order they were added.
func (a *arena) all() iter.Seq2[uint64, place] {
	return func(yield func(uint64, place) bool) {
		for b, block := range a.blocks {
			for offset := 0; offset < len(block); {
				key, length := parseHeader(block[offset:])
				if !yield(key, place{uint32(b), uint32(offset)}) {
					return
				}
				offset += headerSize + length
			}
		}
	}
}

// sorted orders the rows, whose keys agree in their first shared bits. Keys are
// uniform, so a counting sort on the next bits leaves each row within a few
// places of its own, and an insertion sort finishes in linear time.
func (a *arena) sorted(shared uint) []entry {
	width := uint(bits.Len(uint(a.rows / 8)))
	a.entries, a.starts = resize(a.entries, a.rows), resize(a.starts, 1<<width+1)
	entries, starts := a.entries, a.starts
	clear(starts)
	for key := range a.all() {
		starts[key<<shared>>(64-width)+1]++
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for key, at := range a.all() {
		next := &starts[key<<shared>>(64-width)]
		entries[*next] = entry{key, at}
		*next++
	}
	for i, e := range entries {
		for ; i > 0 && entries[i-1].key > e.key; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
	return entries
}

func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}
