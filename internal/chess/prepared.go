// The short way from a written move to the next position. It is the inner loop
// of reading games, and leaves whatever is rare to Resolve.

package chess

// A Prepared is a Notation with all worked out that does not depend on the
// position, for a caller that meets the same text many times.
type Prepared struct {
	Notation
	// For each colour, where the piece can come from, and a bit for each Piece that may stand on its target.
	origins [2]Bitboard
	victims [2]uint16
}

// Prepare returns the notation in the form that TryPlay takes.
func (n Notation) Prepare() Prepared {
	prepared := Prepared{Notation: n}
	if n.form != ordinary || n.kind == Pawn && endRanks.Has(n.to) {
		return prepared
	}
	for c := range Color(2) {
		empty, enemies := uint16(1)<<NoPiece, uint16(1<<King-1)<<MakePiece(c.Other(), Pawn)
		prepared.origins[c] = origins[MakePiece(c, n.kind)][n.to] & n.from
		switch file := FileA << n.to.File(); {
		case n.kind != Pawn:
			prepared.victims[c] = empty | enemies
		case n.from&^file == 0:
			prepared.victims[c] = empty
		case n.from&file == 0:
			prepared.victims[c] = enemies
		}
	}
	return prepared
}

// TryPlay does what Resolve and Play do together. Where Resolve would return
// an error, it returns NoMove and changes nothing.
func (p *Position) TryPlay(n *Prepared) Move {
	us, to := p.turn&1, n.to&63
	own, theirs := p.byColor[us], p.byColor[us^1]
	movers := n.origins[us] & p.byKind[n.kind&7] & own
	if movers.several() {
		// Usually one rook of two is blocked. This keeps the right knights and pawns too.
		movers &= RookAttacks(to, own|theirs) | BishopAttacks(to, own|theirs) | KnightAttacks(to)
		if movers.several() {
			return p.resolveAndPlay(n)
		}
	}
	if movers == 0 || n.victims[us]>>(p.board[to]&15)&1 == 0 {
		return p.resolveAndPlay(n)
	}
	from, target := movers.First()&63, to.Bit()
	kings := p.byKind[King] & own
	if kings == movers {
		kings = target
	}
	king, occupied, queens := kings.First()&63, (own|theirs)&^movers|target, p.byKind[Queen]
	attackers := PawnAttacks(us, king)&p.byKind[Pawn] | KnightAttacks(king)&p.byKind[Knight] | KingAttacks(king)&p.byKind[King] |
		BishopAttacks(king, occupied)&(p.byKind[Bishop]|queens) | RookAttacks(king, occupied)&(p.byKind[Rook]|queens)
	if attackers&theirs&^target|Between(to, from)&occupied != 0 {
		return NoMove
	}
	m := MakeMove(from, to)
	p.Play(m)
	return m
}

func (p *Position) resolveAndPlay(n *Prepared) Move {
	m, err := p.Resolve(n.Notation)
	if err == nil {
		p.Play(m)
	}
	return m
}
