// This file counts distinct positions.

package stats

import (
	"math"
	"math/bits"
	"slices"
)

// A sample counts distinct hashes in bounded memory. It keeps those with at least
// level leading zeros, and raises the level whenever they exceed the limit.
// A map would take most of the stage's time, so it has a bare table of its own.
type sample struct {
	// slots holds each hash with its bits inverted, so that 0 is free, at or after the place that its low bits give.
	slots               []uint64
	count, level, limit int
	// touched keeps the compiler from dropping loads whose only use is to fill the cache.
	touched uint64
}

// add may change hashes.
func (s *sample) add(hashes []uint64) {
	for batch := range slices.Chunk(s.admitted(hashes), 64) {
		if 2*(s.count+len(batch)) >= len(s.slots) {
			s.grow()
		}
		// The table is far larger than the cache. Loads that no branch waits for are fetched side by side.
		for _, hash := range batch {
			s.touched += s.slots[hash&uint64(len(s.slots)-1)]
		}
		for _, hash := range batch {
			if hash <= math.MaxUint64>>s.level {
				s.put(hash)
			}
			for s.count > s.limit {
				s.level++
				s.thin()
			}
		}
	}
}

// admitted moves the hashes that the level admits to the front, without a branch that would often be mispredicted.
func (s *sample) admitted(hashes []uint64) []uint64 {
	n, most := 0, uint64(math.MaxUint64)>>s.level
	for _, hash := range hashes {
		hashes[n] = hash
		if hash <= most {
			n++
		}
	}
	return hashes[:n]
}

func (s *sample) put(hash uint64) {
	mask := uint64(len(s.slots) - 1)
	at := hash & mask
	for s.slots[at] != 0 && s.slots[at] != ^hash {
		at = (at + 1) & mask
	}
	if s.slots[at] == 0 {
		s.slots[at] = ^hash
		s.count++
	}
}

// grow takes large steps, so that it seldom has to, and the last ends at the size that the limit needs.
func (s *sample) grow() {
	old, size := s.slots, 2<<bits.Len(uint(min(s.limit, math.MaxInt>>3)+64))
	for size/4 > max(len(old), 1<<8) {
		size /= 4
	}
	s.slots, s.count = make([]uint64, size), 0
	for _, slot := range old {
		if slot != 0 {
			s.put(^slot)
		}
	}
}

// thin drops the hashes that the level no longer admits. It starts at a free slot, so each of the others can only move back.
func (s *sample) thin() {
	first := slices.Index(s.slots, 0)
	s.count = 0
	for i := range s.slots {
		at := (first + i) & (len(s.slots) - 1)
		slot := s.slots[at]
		s.slots[at] = 0
		if ^slot <= math.MaxUint64>>s.level {
			s.put(^slot)
		}
	}
}
