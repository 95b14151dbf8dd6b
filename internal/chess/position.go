// The position, what can be asked of it, and how a move changes it.

package chess

import "math"

// A Position is a valid state of a game. Get one from Start, ParseFEN or Setup.Position.
type Position struct {
	// The entry at NoKind takes the "capture" of an empty square, which saves
	// Play a branch. It is always empty between moves.
	byKind    [8]Bitboard
	byColor   [2]Bitboard
	castling  Bitboard // the rooks that may castle
	board     [64]Piece
	halfmove  uint16
	fullmove  uint16
	turn      Color
	enPassant Square
}

// Turn returns the side to move.
func (p *Position) Turn() Color { return p.turn }

// At returns the piece on a square, or NoPiece.
func (p *Position) At(s Square) Piece { return p.board[s&63] }

// Occupied returns the squares of all pieces.
func (p *Position) Occupied() Bitboard { return p.byColor[White] | p.byColor[Black] }

// ByColor returns the squares of one side's pieces.
func (p *Position) ByColor(c Color) Bitboard { return p.byColor[c&1] }

// ByKind returns the squares of both sides' pieces of one kind.
func (p *Position) ByKind(k Kind) Bitboard { return p.byKind[k&7] }

// Pieces returns the squares of one side's pieces of one kind.
func (p *Position) Pieces(c Color, k Kind) Bitboard { return p.byColor[c&1] & p.byKind[k&7] }

// King returns the square of a side's king.
func (p *Position) King(c Color) Square { return p.Pieces(c, King).First() }

// CastlingRooks returns the rooks of both sides that still have the right to castle.
func (p *Position) CastlingRooks() Bitboard { return p.castling }

// EnPassant returns the square behind a pawn that has just moved two, or NoSquare.
func (p *Position) EnPassant() Square { return p.enPassant }

// LegalEnPassant returns EnPassant if a pawn can capture there, or NoSquare.
func (p *Position) LegalEnPassant() Square {
	if p.enPassant == NoSquare || p.enPassantCapturers() == 0 {
		return NoSquare
	}
	return p.enPassant
}

// HalfmoveClock returns the plies since the last capture or pawn move.
func (p *Position) HalfmoveClock() int { return int(p.halfmove) }

// FullmoveNumber returns the number of the move about to be played, from 1.
func (p *Position) FullmoveNumber() int { return int(p.fullmove) }

// SetFullmoveNumber renumbers the position, within the bounds of Setup.Position.
func (p *Position) SetFullmoveNumber(n int) { p.fullmove = uint16(min(max(n, 1), math.MaxInt16)) }

// NeedsChess960 reports whether a castling right is one that standard chess lacks.
func (p *Position) NeedsChess960() bool { return p.castling != p.standardCastling() }

// DropChess960Castling gives up the castling rights that standard chess lacks.
func (p *Position) DropChess960Castling() { p.castling = p.standardCastling() }

func (p *Position) standardCastling() Bitboard {
	const fileE = FileA << 4
	white, black := p.Pieces(White, King)&fileE&Rank1, p.Pieces(Black, King)&fileE&Rank8
	return p.castling & ((white|black)>>4 | (white|black)<<3)
}

// Repeats reports whether two positions differ in nothing but their clocks.
func (p *Position) Repeats(other *Position) bool {
	return p.board == other.board && p.turn == other.turn && p.castling == other.castling && p.LegalEnPassant() == other.LegalEnPassant()
}

// Attacked reports whether a piece of the given side attacks s.
func (p *Position) Attacked(s Square, by Color) bool { return p.attackersBy(by, s, p.Occupied()) != 0 }

func (p *Position) attackersBy(by Color, s Square, occupied Bitboard) Bitboard {
	return p.byColor[by&1] & (PawnAttacks(by.Other(), s)&p.byKind[Pawn] |
		KnightAttacks(s)&p.byKind[Knight] |
		KingAttacks(s)&p.byKind[King] |
		BishopAttacks(s, occupied)&(p.byKind[Bishop]|p.byKind[Queen]) |
		RookAttacks(s, occupied)&(p.byKind[Rook]|p.byKind[Queen]))
}

// Checkers returns the pieces that give check.
func (p *Position) Checkers() Bitboard {
	return p.attackersBy(p.turn.Other(), p.King(p.turn), p.Occupied())
}

// InCheck reports whether the side to move is in check.
func (p *Position) InCheck() bool { return p.Checkers() != 0 }

// Captured returns the kind of piece that a legal move takes, or NoKind.
func (p *Position) Captured(m Move) Kind {
	switch {
	case m.IsEnPassant():
		return Pawn
	case m.IsCastling():
		return NoKind
	}
	return p.At(m.To()).Kind()
}

// IsCapture reports whether a legal move takes a piece.
func (p *Position) IsCapture(m Move) bool { return p.Captured(m) != NoKind }

// Play makes a move, which must be legal.
func (p *Position) Play(m Move) {
	if m&moveTypeMask != 0 {
		p.playSpecial(m)
		return
	}
	// Which piece moves, and whether it captures, cannot be predicted, so this
	// is written to compile to conditional moves rather than to branches.
	from, to, us := m.From(), m.To(), p.turn&1
	piece, victim := p.board[from], p.board[to]
	target := to.Bit()
	both := from.Bit() | target
	p.board[from], p.board[to] = NoPiece, piece
	p.byKind[victim&7] &^= target
	p.byKind[piece&7] ^= both
	p.byColor[us] ^= both
	p.byColor[us^1] &^= target
	p.castling &^= both | rightsLost[piece&15]

	clock := p.halfmove + 1
	if victim != NoPiece {
		clock = 0
	}
	p.halfmove = clock & clockKept[piece&7]
	behind := uint32(NoSquare)
	if middle := (uint32(from) + uint32(to)) >> 1; uint32(from^to)|uint32(piece&7)<<8 == 16 {
		behind = middle
	}
	p.enPassant = Square(behind)
	p.fullmove += uint16(us)
	p.turn = us ^ 1
}

var (
	rightsLost = [16]Bitboard{King: Rank1, 8 + King: Rank8}
	clockKept  = [8]uint16{0, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff}
)

func (p *Position) playSpecial(m Move) {
	from, to, us := m.From(), m.To(), p.turn
	piece := p.remove(from)
	clock := uint16(0)
	switch {
	case m.IsCastling():
		king, rook := m.castlingTargets()
		p.put(rook, p.remove(to))
		p.put(king, piece)
		p.castling &^= backRank(us)
		clock = p.halfmove + 1
	case m.IsEnPassant():
		p.remove(to ^ 8)
		p.put(to, piece)
	default:
		p.remove(to)
		p.put(to, MakePiece(us, m.Promotion()))
		p.castling &^= to.Bit()
	}
	p.halfmove, p.enPassant = clock, NoSquare
	p.fullmove += uint16(us)
	p.turn = us.Other()
}

func (p *Position) remove(s Square) Piece {
	piece := p.board[s&63]
	p.board[s&63] = NoPiece
	p.byKind[piece.Kind()] &^= s.Bit()
	p.byColor[piece.Color()] &^= s.Bit()
	return piece
}

func (p *Position) put(s Square, piece Piece) {
	p.board[s&63] = piece
	p.byKind[piece.Kind()] |= s.Bit()
	p.byColor[piece.Color()] |= s.Bit()
}
