// This file takes a share of a set, by whole games.

package labelled

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/heldout"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// blockSize is how many positions are read from the scratch file at once.
const blockSize = 1 << 15

// each passes on every packed position, with its index.
func (s *Set) each(visit func(position int, packed []byte)) error {
	for first := 0; first < len(s.Labels); first += blockSize {
		block, err := s.Packed(first, min(first+blockSize, len(s.Labels)))
		if err != nil {
			return err
		}
		for i := range len(block) / PositionSize {
			visit(first+i, block[i*PositionSize:][:PositionSize])
		}
	}
	return nil
}

// rank fills Ranks.
func (s *Set) rank() error {
	ranking, err := heldout.Rank(int64(len(s.Labels)), func(visit func(chess.Nibbles)) error {
		return s.each(func(_ int, packed []byte) { visit((*records.Packed)(packed).Nibbles()) })
	}, 0)
	if err != nil {
		return err
	}
	s.Ranks = make([]float32, len(s.Labels))
	return s.each(func(position int, packed []byte) {
		s.Ranks[position] = ranking.Of(int64(position), (*records.Packed)(packed).Nibbles())
	})
}

// RankInOrder takes the games from the order of the rows: one ends where the ply stops rising or the label changes.
// That is exact, but needs results as labels, and data that have not been shuffled.
func (s *Set) RankInOrder() error {
	const fewestPerGame = 4
	games := 0
	var rank float32
	for i := range s.Ranks {
		if i == 0 || s.Plies[i] <= s.Plies[i-1] || s.Labels[i] != s.Labels[i-1] {
			first, err := s.Packed(i, min(i+2, len(s.Ranks)))
			if err != nil {
				return err
			}
			// A rank follows from the content, so that it stays as other games come and go.
			hash := digest.Of(first)
			games, rank = games+1, float32(binary.LittleEndian.Uint32(hash[:])>>8)/(1<<24)
		}
		s.Ranks[i] = rank
	}
	if fewestPerGame*games > len(s.Ranks) {
		return errors.New("hindsight needs the positions of each game in the order of play, with their move numbers; give data that have not been shuffled, or set hindsight = 0")
	}
	return nil
}

// A Share is the games whose ranks lie in a range, which may wrap round from 1 to 0.
type Share struct {
	ranks        []float32
	start, width float64
}

// Share returns about that share of the set, and at least one game. The seed chooses among those that there are.
func (s *Set) Share(share float64, seed int64) Share {
	const goldenRatio = 0x9e3779b97f4a7c15
	wanted := Share{ranks: s.Ranks, start: float64(uint64(seed)*goldenRatio>>40) / (1 << 24)}
	nearest := 0
	for position := range s.Ranks {
		if wanted.offset(position) < wanted.offset(nearest) {
			nearest = position
		}
	}
	return Share{s.Ranks, float64(s.Ranks[nearest]), share}
}

// offset is how far a position's rank lies beyond the start of the range.
func (s Share) offset(position int) float64 {
	offset := float64(s.ranks[position]) - s.start
	return offset - math.Floor(offset)
}

// Has reports whether a position is in the share.
func (s Share) Has(position int) bool { return s.offset(position) < s.width }

// Take returns the positions of a share, game after game, so that errors can be estimated from runs of them.
func (s *Set) Take(share Share) (part Part, _ error) {
	type taken struct {
		position int
		packed   [PositionSize]byte
	}
	var all []taken
	err := s.each(func(position int, packed []byte) {
		if share.Has(position) {
			all = append(all, taken{position, [PositionSize]byte(packed)})
		}
	})
	slices.SortFunc(all, func(a, b taken) int {
		return cmp.Or(cmp.Compare(s.Ranks[a.position], s.Ranks[b.position]), bytes.Compare(a.packed[:], b.packed[:]), a.position-b.position)
	})
	for _, t := range all {
		part.Packed, part.Labels = append(part.Packed, t.packed[:]...), append(part.Labels, s.Labels[t.position])
	}
	return part, err
}
