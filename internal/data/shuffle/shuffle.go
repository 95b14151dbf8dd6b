// Package shuffle puts rows in a seeded random order, however many there are.
//
// Row n is given a key, the nth number of a generator that never repeats, and
// the rows come out sorted by key. They are dealt into buckets by the leading bits
// of their keys, and a bucket that is too large to sort quickly is dealt again.
// So the order depends on the seed and the number of rows alone, and
// not on the memory that was allowed.
package shuffle

import (
	"context"
	"math/bits"
	"os"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

const (
	// minMemory is the smallest budget that is honoured.
	minMemory = 64 << 10
	// A pile has at most 256 buckets, so that the ends of their blocks all stay in the cache.
	widest       = 8
	largestBlock = 128 << 10
	// largestSort must leave offsets within offsetBits.
	largestSort = 4 << 20
)

// A Shuffler takes rows through Add and gives them back through Drain.
type Shuffler struct {
	state  uint64 // of the key generator
	rows   int64
	top    *pile
	sorter sorter
	// sortable is the most that a bucket may take in the sorter.
	sortable int64

	blockSize int
	// keepable is how many more full blocks may stay in memory.
	keepable int
	spare    [][]byte

	scratch func() (string, error)
	dir     string // made when the first rows spill
}

// New returns a Shuffler that uses about memory bytes, or more only to hold one
// row that is larger. It calls scratch, at most once, for a folder to spill into.
func New(seed uint64, memory int64, scratch func() (string, error)) *Shuffler {
	memory = max(memory, minMemory)
	// A quarter of it, at most, is for the open blocks, which are of use only from a few kilobytes.
	width := min(uint(bits.Len64(uint64(memory>>15))), widest)
	blockSize, sortable := min(memory/4>>width, largestBlock), min(memory/8, largestSort)
	return &Shuffler{
		state: digest.Mix(seed), top: newPile(0, width), sortable: sortable, scratch: scratch,
		blockSize: int(blockSize), keepable: int((memory-memory/8-3*sortable)/blockSize) - 1<<width, // An eighth is for the rest of the program.
	}
}

// Add copies a row in.
func (s *Shuffler) Add(row []byte) error {
	s.rows++
	s.state += 0x9e3779b97f4a7c15
	return s.put(s.top, digest.Mix(s.state), row) // Mix is one to one, so keys never tie.
}

// Rows returns how many rows were added.
func (s *Shuffler) Rows() int64 { return s.rows }

// Drain passes every row to emit, which must not keep it. It may be called once.
func (s *Shuffler) Drain(ctx context.Context, emit func(row []byte) error) error {
	return s.drain(ctx, s.top, emit)
}

// Close removes what was spilled.
func (s *Shuffler) Close() error {
	if s.dir == "" {
		return nil
	}
	return os.RemoveAll(s.dir)
}

func (s *Shuffler) drain(ctx context.Context, p *pile, emit func([]byte) error) error {
	for i := range p.buckets {
		b, err := &p.buckets[i], ctx.Err()
		switch need := b.size() + b.rows*indexSize; {
		case err != nil || b.rows == 0:
		case need > s.sortable && b.rows > 1:
			// Aiming at a quarter of what can be sorted leaves room for chance, and for the cache.
			err = s.split(ctx, p, b, uint(bits.Len64(uint64(4*need/s.sortable))), emit)
		default:
			err = s.load(b)
			if err == nil {
				err = s.sorter.emit(int(b.rows), p.shared+p.width, emit)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// split drains a bucket through a pile of its own, for which the present one gives up its memory.
func (s *Shuffler) split(ctx context.Context, p *pile, b *bucket, width uint, emit func([]byte) error) error {
	for i := range p.buckets {
		other := &p.buckets[i]
		if err := s.release(other, func(block []byte) error { return s.spill(other, block) }); err != nil {
			return err
		}
	}
	inner := newPile(p.shared+p.width, min(width, s.top.width))
	if err := s.deal(ctx, b, inner); err != nil {
		return err
	}
	return s.drain(ctx, inner, emit)
}
