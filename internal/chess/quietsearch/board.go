// The part of a position that captures can change.

package quietsearch

import (
	"math/bits"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A set is some squares. The search also names a single square by its set.
type set = chess.Bitboard

// A board is a third the size of a chess.Position, and seen from the mover's
// side. The sets of kinds keep the bits of squares that pieces have left, so
// they mean something only within us or them.
type board struct {
	us, them              set
	pawns, knights, kings set
	diag, orth            set // sliders; a queen is in both
	black                 set // every square if Black is to move, else none
}

func (b *board) load(p *chess.Position) {
	queens := p.ByKind(chess.Queen)
	b.us, b.them, b.black = p.ByColor(p.Turn()), p.ByColor(p.Turn().Other()), -set(p.Turn())
	b.pawns, b.knights, b.kings = p.ByKind(chess.Pawn), p.ByKind(chess.Knight), p.ByKind(chess.King)
	b.diag, b.orth = p.ByKind(chess.Bishop)|queens, p.ByKind(chess.Rook)|queens
}

func (b *board) turn() chess.Color { return chess.Color(b.black & 1) }

// copyKinds takes the kinds of old, with the kind that stood on from now on to.
func (b *board) copyKinds(old *board, from, to set) {
	b.pawns, b.knights, b.kings = carry(old.pawns, from, to), carry(old.knights, from, to), carry(old.kings, from, to)
	b.diag, b.orth = carry(old.diag, from, to), carry(old.orth, from, to)
}

func carry(kind, from, to set) set {
	moved := kind &^ to
	if kind&from != 0 {
		moved = kind | to
	}
	return moved
}

// promoters returns the pawns, of either side, that stand on the rank from
// which a pawn of the given colour promotes.
func (b *board) promoters(black set) set {
	const second, seventh = chess.Rank1 << 8, chess.Rank8 >> 8
	return b.pawns & (seventh ^ black&(second|seventh))
}

// Which piece stands where cannot be predicted, so the functions that ask are
// written to compile without branches.

// worthOn returns the worth of the piece on a square.
func (b *board) worthOn(square set) int {
	value := minor
	if b.orth&square != 0 {
		value = rook
	}
	if b.orth&b.diag&square != 0 {
		value = queen
	}
	if b.pawns&square != 0 {
		value = pawn
	}
	return value
}

// worthAtLeast returns the opponent's pieces that are worth so much.
func (b *board) worthAtLeast(need int) set {
	m := &admitted[min(need, queen+1)]
	return b.them & (m.pawns | ^b.pawns) & (m.minors | b.orth) & (m.rooks | b.diag) & m.queens
}

// admitted holds, for each need, a full set for the pieces that are worth so much.
var admitted = func() (table [queen + 2]struct{ pawns, minors, rooks, queens set }) {
	for need := range table {
		upTo := func(limit int) set { return set(int64(need-limit-1) >> 63) }
		m := &table[need]
		m.pawns, m.minors, m.rooks, m.queens = upTo(pawn), upTo(minor), upTo(rook), upTo(queen)
	}
	return table
}()

// cheapest returns the one of the pieces that is worth least, or none of none.
// A king counts as a minor piece.
func (b *board) cheapest(pieces set) set {
	best := pieces
	if x := pieces &^ (b.diag & b.orth); x != 0 {
		best = x
	}
	if x := pieces &^ b.orth; x != 0 {
		best = x
	}
	if x := pieces & b.pawns; x != 0 {
		best = x
	}
	return best & -best
}

// dearest returns one of the pieces, a rook or queen before a minor piece before a pawn.
func (b *board) dearest(pieces set) set {
	best := prefer(prefer(pieces, pieces&^b.pawns), pieces&b.orth)
	return best & -best
}

// prefer returns better, unless it is empty.
func prefer(otherwise, better set) set {
	_, empty := bits.Sub64(uint64(better), 1, 0)
	return better | otherwise&-set(empty)
}

// attacksPortable returns every square that the mover attacks.
func (b *board) attacksPortable() set {
	const fileA, fileH = chess.FileA, chess.FileA << 7
	occupied, pawns := b.us|b.them, b.us&b.pawns
	beside := pawns&^fileA>>1 | pawns&^fileH<<1
	attacked := beside<<8&^b.black | beside>>8&b.black | chess.KingAttacks((b.us & b.kings).First())
	for x := b.us & b.knights; x != 0; x &= x - 1 {
		attacked |= chess.KnightAttacks(x.First())
	}
	for x := b.us & b.diag; x != 0; x &= x - 1 {
		attacked |= chess.BishopAttacks(x.First(), occupied)
	}
	for x := b.us & b.orth; x != 0; x &= x - 1 {
		attacked |= chess.RookAttacks(x.First(), occupied)
	}
	return attacked
}

// capturers returns each side's pieces that attack a square, apart from pawns
// that would promote there.
func (b *board) capturers(square set) (ours, theirs set) {
	s, occupied := (square|1<<63).First()&63, b.us|b.them // The last square spares First its test for none.
	pieces := chess.BishopAttacks(s, occupied)&b.diag | chess.RookAttacks(s, occupied)&b.orth |
		chess.KnightAttacks(s)&b.knights | chess.KingAttacks(s)&b.kings
	pawns := b.pawns
	if square&(chess.Rank1|chess.Rank8) != 0 {
		pawns = 0
	}
	return b.us & (pieces | pawns&chess.PawnAttacks(b.turn().Other(), s)), b.them & (pieces | pawns&chess.PawnAttacks(b.turn(), s))
}
