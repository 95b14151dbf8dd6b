// Package shuffle puts rows in a seeded random order, however many there are.
//
// Row n is given a key, the nth number of a generator that never repeats, and
// the rows come out sorted by key. Rows that do not fit in memory are dealt into
// files by the leading bits of their keys, and each file is then sorted in the
// same way. So the order depends on the seed and the number of rows alone, and
// not on the memory that was allowed.
package shuffle

import (
	"context"
	"fmt"
	"os"
)

// minMemory is the smallest budget that is honoured.
const minMemory = 64 << 10

// A Shuffler takes rows through Add and gives them back through Drain.
type Shuffler struct {
	state   uint64 // of the key generator
	rows    int64
	held    arena
	top     pile
	buffer  int // bytes for each file
	scratch func() (string, error)
	dir     string // made when the first rows spill
}

// New returns a Shuffler that uses about memory bytes, or more only to hold one
// row that is larger. It calls scratch, at most once, for a folder to spill into.
func New(seed uint64, memory int64, scratch func() (string, error)) *Shuffler {
	memory = max(memory, minMemory)
	buffer := min(memory/4/fanOut, 128<<10)
	return &Shuffler{
		state:   mix(seed),
		held:    newArena(memory - buffer*(fanOut+1)),
		buffer:  int(buffer),
		scratch: scratch,
	}
}

// Add copies a row in.
func (s *Shuffler) Add(row []byte) error {
	s.rows++
	s.state += 0x9e3779b97f4a7c15
	return s.put(&s.top, mix(s.state), row)
}

// Rows returns how many rows were added.
func (s *Shuffler) Rows() int64 { return s.rows }

// Drain passes every row to emit, which must not keep it. It may be called once.
func (s *Shuffler) Drain(ctx context.Context, emit func(row []byte) error) error {
	return s.drain(ctx, &s.top, emit)
}

// Close removes what was spilled.
func (s *Shuffler) Close() error {
	if s.dir == "" {
		return nil
	}
	return os.RemoveAll(s.dir)
}

// mix is the output function of SplitMix64. It is one to one, so keys never tie.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// put adds a row to the one pile that is being filled.
func (s *Shuffler) put(p *pile, key uint64, row []byte) error {
	if p.files == nil {
		if s.held.add(key, row) {
			return nil
		}
		if err := s.spill(p); err != nil {
			return fmt.Errorf("shuffling through scratch files: %w", err)
		}
	}
	return p.write(key, row)
}

// spill moves a pile from memory to files.
func (s *Shuffler) spill(p *pile) error {
	if s.dir == "" {
		parent, err := s.scratch()
		if err != nil {
			return err
		}
		if s.dir, err = os.MkdirTemp(parent, "shuffle-"); err != nil {
			return err
		}
	}
	if err := p.create(s.dir, s.buffer); err != nil {
		return err
	}
	defer s.held.reset()
	for key, at := range s.held.all() {
		if err := p.write(key, s.held.row(at)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shuffler) drain(ctx context.Context, p *pile, emit func([]byte) error) error {
	if p.files == nil {
		return s.drainMemory(ctx, p.shared, emit)
	}
	paths, err := p.finish()
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := s.drainFile(ctx, path, p.shared+fanBits, emit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shuffler) drainFile(ctx context.Context, path string, shared uint, emit func([]byte) error) error {
	p := &pile{shared: shared}
	err := readSpilled(ctx, path, s.buffer, func(key uint64, row []byte) error { return s.put(p, key, row) })
	if err != nil {
		return err
	}
	// Removing each file once it is read keeps the scratch space near the input's size.
	if err := os.Remove(path); err != nil {
		return err
	}
	return s.drain(ctx, p, emit)
}

func (s *Shuffler) drainMemory(ctx context.Context, shared uint, emit func([]byte) error) error {
	defer s.held.reset()
	for i, e := range s.held.sorted(shared) {
		if i%pollEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := emit(s.held.row(e.at)); err != nil {
			return err
		}
	}
	return nil
}

// pollEvery is how many rows pass between looks for an interruption.
const pollEvery = 1 << 14
