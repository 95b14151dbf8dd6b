// This file counts distinct positions.

package stats

import "math"

// A sample counts distinct hashes in bounded memory. It keeps those with at least
// level leading zeros, and raises the level whenever they exceed the limit.
// A map would take most of the stage's time, so it has a bare table of its own.
type sample struct {
	// slots holds each hash with its bits inverted, so that 0 is free, at or after the place that its low bits give.
	slots               []uint64
	count, level, limit int
}

func (s *sample) add(hashes []uint64) {
	for _, hash := range hashes {
		if hash > math.MaxUint64>>s.level {
			continue
		}
		if 2*s.count >= len(s.slots) {
			s.refill(max(2*len(s.slots), 1<<10))
		}
		for s.put(hash); s.count > s.limit; s.refill(len(s.slots)) {
			s.level++
		}
	}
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

// refill moves the hashes that the level still admits into a table of that size.
func (s *sample) refill(size int) {
	old := s.slots
	s.slots, s.count = make([]uint64, size), 0
	for _, slot := range old {
		if slot != 0 && ^slot <= math.MaxUint64>>s.level {
			s.put(^slot)
		}
	}
}
