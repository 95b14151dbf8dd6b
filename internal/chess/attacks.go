// Attack tables. Sliders use kindergarten bitboards: their tables fit the
// first-level cache, and take microseconds to fill when the program starts.

package chess

import "math/bits"

const (
	fileB        = FileA << 1
	diagonalC2H7 = Bitboard(0x0080402010080400)
)

// lines holds the diagonals and the rank through a square, without the square.
type lines struct{ diagonal, antidiagonal, rank, _ Bitboard }

var (
	pawnAttacks   [2][64]Bitboard
	knightAttacks [64]Bitboard
	kingAttacks   [64]Bitboard
	linesThrough  [64]lines
	// between is indexed by the way from one square to another, and holds the squares passed as if the first were a1.
	// A table for each pair of squares would not stay in the cache beside those of a search.
	between [256]Bitboard

	// Both are indexed by a place on a line and the occupancy of its six inner squares.
	alongRank  [8][64]Bitboard // repeated on every rank
	alongFileA [8][64]Bitboard

	// origins holds the squares from which a piece can move to a square on an empty board.
	origins [16][64]Bitboard
)

// PawnAttacks returns the squares that a pawn of colour c attacks from s.
func PawnAttacks(c Color, s Square) Bitboard { return pawnAttacks[c&1][s&63] }

// KnightAttacks returns the squares that a knight attacks from s.
func KnightAttacks(s Square) Bitboard { return knightAttacks[s&63] }

// KingAttacks returns the squares next to s.
func KingAttacks(s Square) Bitboard { return kingAttacks[s&63] }

// BishopAttacks returns the squares that a bishop attacks from s, blockers included.
func BishopAttacks(s Square, occupied Bitboard) Bitboard {
	l, row := &linesThrough[s&63], &alongRank[s&7]
	return l.diagonal&row[(l.diagonal&occupied)*fileB>>58] |
		l.antidiagonal&row[(l.antidiagonal&occupied)*fileB>>58]
}

// RookAttacks returns the squares that a rook attacks from s, blockers included.
func RookAttacks(s Square, occupied Bitboard) Bitboard {
	return linesThrough[s&63].rank&alongRank[s&7][occupied>>(s&56)>>1&63] |
		alongFileA[s>>3&7][(occupied>>(s&7)&FileA)*diagonalC2H7>>58]<<(s&7)
}

// Attacks returns the squares that a piece other than a pawn attacks from s.
func Attacks(k Kind, s Square, occupied Bitboard) Bitboard {
	switch k {
	case Knight:
		return KnightAttacks(s)
	case Bishop:
		return BishopAttacks(s, occupied)
	case Rook:
		return RookAttacks(s, occupied)
	case Queen:
		return BishopAttacks(s, occupied) | RookAttacks(s, occupied)
	default:
		return KingAttacks(s)
	}
}

// Between returns the squares strictly between two on a line, and none for any other pair.
func Between(a, b Square) Bitboard {
	return Bitboard(bits.RotateLeft64(uint64(between[way(a, b)]), int(a)))
}

// way is the difference of two squares on a board 16 files wide, where no step wraps round.
func way(a, b Square) Square { return b + b&56 - a - a&56 }

type direction struct{ file, rank int }

var (
	kingSteps   = []direction{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}}
	knightSteps = []direction{{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}}
)

// walk follows each direction from s up to and including the first blocker.
func walk(s Square, blockers Bitboard, directions ...direction) (reached Bitboard) {
	for _, d := range directions {
		for f, r := s.File()+d.file, s.Rank()+d.rank; uint(f|r) < 8; f, r = f+d.file, r+d.rank {
			reached |= MakeSquare(f, r).Bit()
			if blockers.Has(MakeSquare(f, r)) {
				break
			}
		}
	}
	return reached
}

func init() {
	for place := range 8 {
		for inner := range Bitboard(64) {
			alongRank[place][inner] = walk(Square(place), inner<<1, kingSteps[0:2]...) * FileA
			var file Bitboard
			for b := inner; b != 0; b &= b - 1 {
				file |= MakeSquare(0, int(b.First())+1).Bit()
			}
			alongFileA[place][file*diagonalC2H7>>58] = walk(MakeSquare(0, place), file, kingSteps[2:4]...)
		}
	}
	for s := range NoSquare {
		fillSquare(s)
		fillOrigins(s)
	}
}

func fillSquare(s Square) {
	const full = ^Bitboard(0)
	pawnAttacks[White][s] = walk(s, full, direction{-1, 1}, direction{1, 1})
	pawnAttacks[Black][s] = walk(s, full, direction{-1, -1}, direction{1, -1})
	knightAttacks[s] = walk(s, full, knightSteps...)
	kingAttacks[s] = walk(s, full, kingSteps...)
	sights[s] = sight{
		pawns: [2]Bitboard{pawnAttacks[White][s], pawnAttacks[Black][s]}, knights: knightAttacks[s], kings: kingAttacks[s],
		diagonal: walk(s, 0, kingSteps[4:8]...), upright: walk(s, 0, kingSteps[0:4]...),
	}
	linesThrough[s] = lines{
		rank:         walk(s, 0, kingSteps[0:2]...),
		diagonal:     walk(s, 0, kingSteps[4:6]...),
		antidiagonal: walk(s, 0, kingSteps[6:8]...),
	}
	for _, d := range kingSteps {
		for b := walk(s, 0, d); b != 0; b &= b - 1 {
			end := b.First()
			between[way(s, end)] = Bitboard(bits.RotateLeft64(uint64(walk(s, end.Bit(), d)&^end.Bit()), -int(s)))
		}
	}
}

func fillOrigins(s Square) {
	for k := Knight; k <= King; k++ {
		origins[MakePiece(White, k)][s] = Attacks(k, s, 0)
		origins[MakePiece(Black, k)][s] = Attacks(k, s, 0)
	}
	origins[MakePiece(White, Pawn)][s] = pawnAttacks[Black][s] | s.Bit()>>8 | s.Bit()>>16&(Rank1<<8)
	origins[MakePiece(Black, Pawn)][s] = pawnAttacks[White][s] | s.Bit()<<8 | s.Bit()<<16&(Rank8>>8)
}
