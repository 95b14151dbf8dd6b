// This file names endings by their men.

package syzygy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const maxMen = 7

// A material has a nibble at each chess.Piece, which counts those on the board.
type material uint64

const bareKings = material(1)<<(4*chess.King) | material(1)<<(4*(8+chess.King))

func one(p chess.Piece) material { return 1 << (4 * p) }

func (m material) count(p chess.Piece) int { return int(m >> (4 * p) & 15) }

// swapped exchanges the colours.
func (m material) swapped() material { return m<<32 | m>>32 }

func (m material) men() (n int) {
	for ; m != 0; m >>= 4 {
		n += int(m & 15)
	}
	return n
}

func (m material) pawns(c chess.Color) int { return m.count(chess.MakePiece(c, chess.Pawn)) }

func (m material) hasPawns() bool { return m.pawns(chess.White)+m.pawns(chess.Black) > 0 }

// hasSingle reports whether a man other than a king is alone of its kind and colour.
func (m material) hasSingle() bool {
	for m -= bareKings; m != 0; m >>= 4 {
		if m&15 == 1 {
			return true
		}
	}
	return false
}

// usual gives White the side that the published files name first: that with more men, or else better ones.
func (m material) usual() material {
	white, black := m<<32>>32, m>>32
	if cmp.Or(cmp.Compare(white.men(), black.men()), cmp.Compare(white, black)) < 0 {
		return m.swapped()
	}
	return m
}

func materialOf(p *chess.Position) (m material) {
	for b := p.Occupied(); b != 0; b &= b - 1 {
		m += one(p.At(b.First()))
	}
	return m
}

const letters = "PNBRQK"

func (m material) String() string {
	var sides [2]string
	for c := range chess.Color(2) {
		for kind := range chess.NoKind {
			sides[c] = strings.Repeat(letters[kind:kind+1], m.count(chess.MakePiece(c, kind))) + sides[c]
		}
	}
	return sides[0] + "v" + sides[1]
}

func parseMaterial(name string) (m material, ok bool) {
	white, black, _ := strings.Cut(name, "v")
	if men := len(white) + len(black); men < 3 || men > maxMen {
		return 0, false
	}
	for c, side := range []string{white, black} {
		if strings.Count(side, "K") != 1 || strings.Trim(side, letters) != "" {
			return 0, false
		}
		for _, letter := range side {
			m += one(chess.MakePiece(chess.Color(c), chess.Kind(strings.IndexRune(letters, letter))))
		}
	}
	return m, true
}

// afterCaptures lists what one capture can leave, with or without promoting.
func (m material) afterCaptures() (all []material) {
	for c := range chess.Color(2) {
		for kind := range chess.King {
			victim := chess.MakePiece(c.Other(), kind)
			if m.count(victim) == 0 {
				continue
			}
			left := m - one(victim)
			all = append(all, left)
			for promoted := chess.Knight; promoted < chess.King && kind != chess.Pawn && m.pawns(c) > 0; promoted++ {
				all = append(all, left-one(chess.MakePiece(c, chess.Pawn))+one(chess.MakePiece(c, promoted)))
			}
		}
	}
	return all
}

// endings lists every ending of three to so many men, the smallest first.
func endings(men int) (all []material) {
	for last := []material{bareKings}; men > 2; men-- {
		larger := map[material]bool{}
		for _, m := range last {
			for kind := range chess.King {
				larger[(m + one(chess.MakePiece(chess.White, kind))).usual()] = true
				larger[(m + one(chess.MakePiece(chess.Black, kind))).usual()] = true
			}
		}
		last = slices.Sorted(maps.Keys(larger))
		all = append(all, last...)
	}
	return all
}
