// This file reduces a board to what changes slowly in a game.

package heldout

import (
	"cmp"
	"math/bits"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// squares holds a set of squares for each side, as that side sees the board. So swapping the two swaps the
// colours, as Bullet's records do at every ply.
type squares [2]chess.Bitboard

func (s squares) swapped() squares { return squares{s[1], s[0]} }

func (s squares) compare(other squares) int {
	return cmp.Or(cmp.Compare(s[0], other[0]), cmp.Compare(s[1], other[1]))
}

func (s squares) count() int { return s[0].Count() + s[1].Count() }

// hash is the same whichever side is which.
func (s squares) hash(seed uint64) uint64 {
	return digest.Mix(digest.Mix(uint64(s[0])+seed) + digest.Mix(uint64(s[1])+seed))
}

// An outline is the pawns of some boards and where their other pieces stood, in whichever colouring sorts first.
type outline struct {
	pawns squares
	// pieces has a bit for each piece on each of its squares. The kinds are rotated apart, so that few bits coincide.
	pieces squares
	// fewest is the least number of those bits that one of the boards has.
	fewest uint8
}

func outlineOf(board chess.Nibbles) outline {
	var byPiece [16]chess.Bitboard
	low, high := board.Low, board.High
	for rest := board.Occupied; rest != 0; rest &= rest - 1 {
		byPiece[low&15] |= rest & -rest
		low, high = low>>4|high<<60, high>>4
	}
	of := func(kind chess.Kind) squares {
		return squares{byPiece[chess.MakePiece(chess.White, kind)], byPiece[chess.MakePiece(chess.Black, kind)].Flip()}
	}
	for side := range chess.Color(2) { // Marlin's records mark the rooks that may castle.
		byPiece[chess.MakePiece(side, chess.Rook)] |= byPiece[chess.MakePiece(side, chess.CastlingRook)]
	}
	o := outline{pawns: of(chess.Pawn)}
	for kind := chess.Knight; kind <= chess.King; kind++ {
		const rotation = 13
		for side, set := range of(kind) {
			o.pieces[side] |= chess.Bitboard(bits.RotateLeft64(uint64(set), rotation*int(kind)))
		}
	}
	o.fewest = uint8(o.pieces.count())
	if cmp.Or(o.pawns.swapped().compare(o.pawns), o.pieces.swapped().compare(o.pieces)) < 0 {
		o.pawns, o.pieces = o.pawns.swapped(), o.pieces.swapped()
	}
	return o
}

// include adds a board that has the same pawns.
func (o *outline) include(other outline) {
	o.pieces[0] |= other.pieces[0]
	o.pieces[1] |= other.pieces[1]
	o.fewest = min(o.fewest, other.fewest)
}

// nextPosition is the distance that a few plies can make, with an exchange among them.
const nextPosition = 7

// distance is small where one outline can follow the other within a few moves. It counts the squares that gain
// or lose a pawn, and the pieces that have no square in common. Outlines of several games resemble many others
// by chance, so their extra squares count against them.
func (o *outline) distance(other *outline) int {
	fewer, more := int(min(o.fewest, other.fewest)), int(max(o.fewest, other.fewest))
	apart := func(a, b int) int {
		pawns := squares{o.pawns[0] ^ other.pawns[a], o.pawns[1] ^ other.pawns[b]}.count()
		shared := squares{o.pieces[0] & other.pieces[a], o.pieces[1] & other.pieces[b]}.count()
		return pawns + 2*max(fewer-shared, 0)
	}
	extra := o.pieces.count() + other.pieces.count() - fewer - more
	return min(apart(0, 1), apart(1, 0)) + (more-fewer)/2 + extra/4
}
