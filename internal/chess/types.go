// Package chess is the board: positions, legal moves and their notations, for
// standard chess, Chess960 and Double Fischer Random.
//
// A Position is a plain value, so copy it to keep it. Nothing on the way from
// text to a move and back allocates.
package chess

import "math/bits"

// A Color is a side.
type Color uint8

// The sides.
const (
	White Color = iota
	Black
)

// Other returns the opponent.
func (c Color) Other() Color { return c ^ 1 }

func (c Color) String() string { return [...]string{"White", "Black"}[c&1] }

// A Kind is a piece without its colour.
type Kind uint8

// The kinds of piece.
const (
	Pawn Kind = iota
	Knight
	Bishop
	Rook
	Queen
	King
	NoKind
)

// A Piece is a Kind, plus 8 if it is Black's.
type Piece uint8

// NoPiece stands on an empty square. Its kind is NoKind.
const NoPiece = Piece(NoKind)

const pieceLetters = "PNBRQK??pnbrqk??"

// MakePiece joins a colour and a kind.
func MakePiece(c Color, k Kind) Piece { return Piece(c)<<3 | Piece(k) }

// Color returns whose piece it is.
func (p Piece) Color() Color { return Color(p>>3) & 1 }

// Kind returns what piece it is.
func (p Piece) Kind() Kind { return Kind(p & 7) }

// Letter returns the piece's letter in a FEN.
func (p Piece) Letter() byte { return pieceLetters[p&15] }

// A Square counts from a1 = 0 through h1 = 7 to h8 = 63.
type Square uint8

// NoSquare is off the board.
const NoSquare Square = 64

// MakeSquare joins a file and a rank, both counted from 0.
func MakeSquare(file, rank int) Square { return Square(rank<<3 | file) }

// File is 0 for the a-file.
func (s Square) File() int { return int(s & 7) }

// Rank is 0 for the first rank.
func (s Square) Rank() int { return int(s >> 3) }

// Bit returns the set of this square alone.
func (s Square) Bit() Bitboard { return 1 << (s & 63) }

// Append appends the square's name.
func (s Square) Append(dst []byte) []byte { return append(dst, 'a'+byte(s&7), '1'+byte(s>>3)) }

func (s Square) String() string {
	if s >= NoSquare {
		return "-"
	}
	return string(s.Append(nil))
}

func isFile(c byte) bool { return c-'a' < 8 }
func isRank(c byte) bool { return c-'1' < 8 }

func squareOf(file, rank byte) Square { return Square((rank-'1')<<3 | (file - 'a')) }

// A Bitboard is a set of squares. Visit them with
//
//	for b := set; b != 0; b &= b - 1 { square := b.First() }
type Bitboard uint64

// Files and ranks that the rules single out.
const (
	FileA    Bitboard = 0x0101010101010101
	Rank1    Bitboard = 0xff
	Rank8    Bitboard = Rank1 << 56
	endRanks          = Rank1 | Rank8
)

// First returns the lowest square, or NoSquare.
func (b Bitboard) First() Square { return Square(bits.TrailingZeros64(uint64(b))) }

// last returns the highest square of a set that is not empty.
func (b Bitboard) last() Square { return Square(bits.Len64(uint64(b)) - 1) }

// Count returns the number of squares.
func (b Bitboard) Count() int { return bits.OnesCount64(uint64(b)) }

// Has reports whether s is in the set.
func (b Bitboard) Has(s Square) bool { return b&s.Bit() != 0 }

// Flip mirrors the ranks, which is XOR 56 on every square.
func (b Bitboard) Flip() Bitboard { return Bitboard(bits.ReverseBytes64(uint64(b))) }

func (b Bitboard) several() bool { return b&(b-1) != 0 }

func backRank(c Color) Bitboard { return Rank1 << (56 * (c & 1)) }

// A Move has the bits of a viriformat move: 0 to 5 from, 6 to 11 to, 12 and 13
// the promotion (N B R Q), 14 and 15 its type. Castling is king takes rook.
type Move uint16

// NoMove is no legal move in any position.
const NoMove Move = 0

const (
	enPassantMove Move = 1 << 14
	castlingMove  Move = 2 << 14
	promotionMove Move = 3 << 14
	moveTypeMask  Move = 3 << 14
)

// MakeMove returns a move that is not castling, en passant or a promotion.
func MakeMove(from, to Square) Move { return Move(from) | Move(to)<<6 }

// MakePromotion returns a pawn's move to the last rank.
func MakePromotion(from, to Square, k Kind) Move {
	return MakeMove(from, to) | Move(k-Knight)<<12 | promotionMove
}

// MakeEnPassant returns a capture en passant.
func MakeEnPassant(from, to Square) Move { return MakeMove(from, to) | enPassantMove }

// MakeCastling returns the move in which a king castles with a rook.
func MakeCastling(king, rook Square) Move { return MakeMove(king, rook) | castlingMove }

// From returns the square that the piece leaves.
func (m Move) From() Square { return Square(m & 63) }

// To returns the square that the piece reaches, or the rook's when castling.
func (m Move) To() Square { return Square(m >> 6 & 63) }

// IsEnPassant reports whether the move captures en passant.
func (m Move) IsEnPassant() bool { return m&moveTypeMask == enPassantMove }

// IsCastling reports whether the move castles.
func (m Move) IsCastling() bool { return m&moveTypeMask == castlingMove }

// IsPromotion reports whether the move promotes a pawn.
func (m Move) IsPromotion() bool { return m >= promotionMove }

// Promotion returns what the pawn becomes, or NoKind.
func (m Move) Promotion() Kind {
	if !m.IsPromotion() {
		return NoKind
	}
	return Knight + Kind(m>>12&3)
}

// castlingTargets returns where the king and the rook end up.
func (m Move) castlingTargets() (king, rook Square) {
	rank := m.From() & 56
	if m.To() > m.From() {
		return rank + 6, rank + 5
	}
	return rank + 2, rank + 3
}

// AppendUCI appends the move in coordinates. Castling is king takes rook for
// an engine in Chess960 mode, and the king's own step otherwise.
func (m Move) AppendUCI(dst []byte, chess960 bool) []byte {
	if m == NoMove {
		return append(dst, "0000"...)
	}
	to := m.To()
	if m.IsCastling() && !chess960 {
		to, _ = m.castlingTargets()
	}
	dst = to.Append(m.From().Append(dst))
	if m.IsPromotion() {
		dst = append(dst, MakePiece(Black, m.Promotion()).Letter())
	}
	return dst
}

// UCI returns what AppendUCI appends.
func (m Move) UCI(chess960 bool) string { return string(m.AppendUCI(nil, chess960)) }

func (m Move) String() string { return m.UCI(true) }
