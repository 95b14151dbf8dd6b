// This file reduces a board to what changes slowly in a game.

package heldout

import (
	"cmp"
	"math/bits"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// squares holds a set of squares for each side.
type squares [2]chess.Bitboard

// flipped swaps the colours. Bullet's records show the board from the mover's side, and so flip at every ply.
func (s squares) flipped() squares { return squares{s[1].Flip(), s[0].Flip()} }

func (s squares) compare(other squares) int {
	return cmp.Or(cmp.Compare(s[0], other[0]), cmp.Compare(s[1], other[1]))
}

// hash is the same for a set and its flipped twin.
func (s squares) hash(seed uint64) uint64 {
	return mix(mix(uint64(s[0])+seed) + mix(uint64(s[1].Flip())+seed))
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// An outline is a board's pawns and kings, in whichever of its two colourings sorts first.
type outline struct{ pawns, kings squares }

func outlineOf(board chess.Nibbles) outline {
	var byPiece [16]chess.Bitboard
	low, high := board.Low, board.High
	for rest := board.Occupied; rest != 0; rest &= rest - 1 {
		byPiece[low&15] |= rest & -rest
		low, high = low>>4|high<<60, high>>4
	}
	of := func(kind chess.Kind) squares {
		return squares{byPiece[chess.MakePiece(chess.White, kind)], byPiece[chess.MakePiece(chess.Black, kind)]}
	}
	o := outline{of(chess.Pawn), of(chess.King)}
	flipped := o.flipped()
	if cmp.Or(flipped.pawns.compare(o.pawns), flipped.kings.compare(o.kings)) < 0 {
		return flipped
	}
	return o
}

func (o outline) flipped() outline { return outline{o.pawns.flipped(), o.kings.flipped()} }

// distance is small where one outline can follow the other within a few moves. It counts the squares that
// gain or lose a pawn, and adds a penalty for each king that shares no square.
func (o outline) distance(other outline) int {
	const kingPenalty = 2
	apart := func(b outline) (n int) {
		for side := range 2 {
			n += bits.OnesCount64(uint64(o.pawns[side] ^ b.pawns[side]))
			if o.kings[side]&b.kings[side] == 0 {
				n += kingPenalty
			}
		}
		return n
	}
	return min(apart(other), apart(other.flipped()))
}
