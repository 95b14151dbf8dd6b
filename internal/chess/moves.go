// Legal moves.

package chess

// MaxMoves is a buffer size that holds the legal moves of any position of a game.
const MaxMoves = 256

// AppendMoves appends every legal move, in an order that depends on the position alone.
func (p *Position) AppendMoves(dst []Move) []Move {
	own := p.ByColor(p.turn)
	dst = p.appendMovesTo(dst, ^own, ^own)
	for rooks := p.castling & own; rooks != 0; rooks &= rooks - 1 {
		if m, ok := p.castleWith(rooks.First()); ok {
			dst = append(dst, m)
		}
	}
	return dst
}

// AppendTactical appends the legal captures and promotions.
func (p *Position) AppendTactical(dst []Move) []Move {
	return p.appendMovesTo(dst, p.ByColor(p.turn.Other()), endRanks)
}

// appendMovesTo appends the moves to targets, pawn pushes to pushTargets, and captures en passant.
func (p *Position) appendMovesTo(dst []Move, targets, pushTargets Bitboard) []Move {
	us, king, occupied := p.turn, p.King(p.turn), p.Occupied()
	for b := KingAttacks(king) & targets; b != 0; b &= b - 1 {
		if p.KeepsKingSafe(king, b.First()) {
			dst = append(dst, MakeMove(king, b.First()))
		}
	}
	if checkers := p.Checkers(); checkers.several() {
		return dst
	} else if checkers != 0 {
		remedies := checkers | Between(king, checkers.First())
		targets &= remedies
		pushTargets &= remedies
	}
	pinned := p.Pinned()
	for movers := p.ByColor(us) &^ king.Bit(); movers != 0; movers &= movers - 1 {
		from := movers.First()
		kind := p.At(from).Kind()
		var reach Bitboard
		if kind == Pawn {
			reach = PawnAttacks(us, from)&occupied&targets | pawnPushes(us, from, occupied)&pushTargets
		} else {
			reach = Attacks(kind, from, occupied) & targets
		}
		for ; reach != 0; reach &= reach - 1 {
			switch to := reach.First(); {
			case pinned.Has(from) && !p.KeepsKingSafe(from, to):
			case kind == Pawn && endRanks.Has(to):
				dst = append(dst, MakePromotion(from, to, Queen), MakePromotion(from, to, Rook),
					MakePromotion(from, to, Bishop), MakePromotion(from, to, Knight))
			default:
				dst = append(dst, MakeMove(from, to))
			}
		}
	}
	for b := p.enPassantCapturers(); b != 0; b &= b - 1 {
		dst = append(dst, MakeEnPassant(b.First(), p.enPassant))
	}
	return dst
}

func pawnPushes(c Color, from Square, occupied Bitboard) Bitboard {
	if c == White {
		one := from.Bit() << 8 &^ occupied
		return one | one<<8&(Rank1<<24)&^occupied
	}
	one := from.Bit() >> 8 &^ occupied
	return one | one>>8&(Rank8>>24)&^occupied
}

// Pinned returns the mover's pieces that alone shield their king from a slider.
func (p *Position) Pinned() (pinned Bitboard) {
	king, theirs := p.King(p.turn), p.ByColor(p.turn.Other())
	snipers := theirs & (BishopAttacks(king, theirs)&(p.byKind[Bishop]|p.byKind[Queen]) |
		RookAttacks(king, theirs)&(p.byKind[Rook]|p.byKind[Queen]))
	for ; snipers != 0; snipers &= snipers - 1 {
		if shield := Between(king, snipers.First()) & p.ByColor(p.turn); !shield.several() {
			pinned |= shield
		}
	}
	return pinned
}

// KeepsKingSafe judges a move to a square in Reach.
func (p *Position) KeepsKingSafe(from, to Square) bool {
	king := p.King(p.turn)
	if king == from {
		king = to
	}
	return p.attackersBy(p.turn.Other(), king, p.Occupied()&^from.Bit()|to.Bit())&^to.Bit() == 0
}

// enPassantCapturers returns the pawns that can legally capture en passant.
func (p *Position) enPassantCapturers() (capturers Bitboard) {
	if p.enPassant == NoSquare {
		return 0
	}
	them, victim := p.turn.Other(), (p.enPassant ^ 8).Bit()
	for b := PawnAttacks(them, p.enPassant) & p.Pieces(p.turn, Pawn); b != 0; b &= b - 1 {
		pawn := b.First().Bit()
		if p.attackersBy(them, p.King(p.turn), p.Occupied()^pawn^victim|p.enPassant.Bit())&^victim == 0 {
			capturers |= pawn
		}
	}
	return capturers
}

// castleWith returns the move that castles with a rook that has the right, and whether it is legal.
func (p *Position) castleWith(rook Square) (Move, bool) {
	king, them := p.King(p.turn), p.turn.Other()
	m := MakeCastling(king, rook)
	kingTo, rookTo := m.castlingTargets()
	others := p.Occupied() &^ (king.Bit() | rook.Bit())
	if others&(Between(king, kingTo)|Between(rook, rookTo)|kingTo.Bit()|rookTo.Bit()) != 0 {
		return NoMove, false
	}
	for path := Between(king, kingTo) | king.Bit(); path != 0; path &= path - 1 {
		if p.Attacked(path.First(), them) {
			return NoMove, false
		}
	}
	// In Chess960 the rook itself may have been shielding the king's target.
	return m, p.attackersBy(them, kingTo, others|rookTo.Bit()) == 0
}

// Reach returns where the mover's piece on a square could go if its king's safety
// did not matter, leaving out castling and en passant.
func (p *Position) Reach(from Square) Bitboard {
	us, occupied := p.turn&1, p.Occupied()
	if kind := p.At(from).Kind(); kind != Pawn {
		return Attacks(kind, from, occupied) &^ p.byColor[us]
	}
	return PawnAttacks(us, from)&p.byColor[us^1] | pawnPushes(us, from, occupied)
}

// IsLegal reports whether m, which may be any 16 bits, can be played.
func (p *Position) IsLegal(m Move) bool {
	from, to, own := m.From(), m.To(), p.ByColor(p.turn)
	piece, theirs := p.board[from]&15, p.ByColor(p.turn.Other())
	switch promotes := onlyPawns[piece]&endRanks&to.Bit() != 0; {
	case !own.Has(from):
		return false
	case m == MakeMove(from, to) && !promotes, m.IsPromotion() && promotes:
		// This is Reach without a branch on the piece. A pawn changes the parity of its file if and only if it captures.
		barred := own | onlyPawns[piece]&(theirs^-Bitboard((from^to)&1))
		return from.Bit()&^origins[piece][to]|to.Bit()&barred|Between(from, to)&(own|theirs) == 0 && p.KeepsKingSafe(from, to)
	case m == MakeEnPassant(from, to):
		return to == p.enPassant && p.enPassantCapturers().Has(from)
	case m.IsCastling() && (p.castling & own).Has(to):
		castling, ok := p.castleWith(to)
		return ok && m == castling
	}
	return false
}

// HasMoves reports whether the side to move can move.
func (p *Position) HasMoves() bool {
	king := p.King(p.turn)
	for b := KingAttacks(king) &^ p.ByColor(p.turn); b != 0; b &= b - 1 {
		if p.KeepsKingSafe(king, b.First()) {
			return true
		}
	}
	var buffer [MaxMoves]Move
	return len(p.AppendMoves(buffer[:0])) > 0
}

// Perft counts the sequences of legal moves of the given length.
func (p *Position) Perft(depth int) (nodes uint64) {
	if depth <= 0 {
		return 1
	}
	var buffer [MaxMoves]Move
	moves := p.AppendMoves(buffer[:0])
	if depth == 1 {
		return uint64(len(moves))
	}
	for _, m := range moves {
		next := *p
		next.Play(m)
		nodes += next.Perft(depth - 1)
	}
	return nodes
}
