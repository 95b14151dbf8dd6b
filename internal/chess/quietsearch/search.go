// The search. It asks only "can the mover win at least so much?", which allows
// short cuts that never change the answer:
//
//   - The opponent may stand pat, so a move that takes less than is needed fails,
//     and is never generated.
//   - A move that takes enough succeeds unless the opponent can win back more than
//     the surplus, which is the same question again.
//   - The usual refutation is a recapture, so both moves are made in one step.
//   - Moves are not tested for legality. The next position's attacks are needed
//     anyway, and a move that leaves its king among them counts as refuted.
//   - Promoting to a rook or bishop is never better than to a queen, which has
//     all of their moves and costs nothing more if it is taken.

package quietsearch

import "github.com/kingmaker/kingmaker/internal/chess"

// canWin reports whether the mover can force a gain of need, which is at least
// 1, within so many plies.
func canWin(p *chess.Position, need, plies int) bool {
	var b board
	b.load(p)
	// No capture is a double push, so this right exists at the root alone.
	if behind := p.EnPassant(); behind != chess.NoSquare && need == pawn && plies > 0 && b.winsEnPassant(behind, plies) {
		return true
	}
	return b.wins(need, plies, 0)
}

// wins is canWin, and also true if the last move was illegal. failed holds both
// squares of a capture that is already known to fail, or none.
func (b *board) wins(need, plies int, failed set) bool {
	var attacked set
	if hasAVX2 {
		attacked = attacksAVX2(b)
	} else {
		attacked = b.attacksPortable()
	}
	if attacked&b.them&b.kings != 0 {
		return true
	}
	if plies == 0 {
		return false
	}
	if pawns := b.us & b.promoters(b.black); pawns != 0 && b.winsByPromotion(pawns, need, plies) {
		return true
	}
	for targets := attacked & b.worthAtLeast(need); targets != 0; {
		to := b.dearest(targets)
		if b.winsOn(to, need, plies, failed) {
			return true
		}
		targets ^= to
	}
	return false
}

// winsOn tries the captures of one piece, which is worth at least need.
func (b *board) winsOn(to set, need, plies int, failed set) bool {
	attackers, defenders := b.capturers(to)
	if failed&to != 0 {
		attackers &^= failed
	}
	if defenders != 0 {
		attackers &^= b.kings
	}
	defender, refutes := b.cheapest(defenders), b.worthOn(to)-need+1
	var traded board
	for attackers != 0 {
		from := b.cheapest(attackers)
		attackers ^= from
		var recapture set
		if needAfter := b.worthOn(from) - refutes + 1; needAfter > 0 && defender != 0 && plies > 1 {
			traded.us, traded.them, traded.black = b.us^from, b.them^defender, b.black
			traded.copyKinds(b, defender, to)
			if !traded.wins(needAfter, plies-2, 0) {
				continue
			}
			recapture = defender | to
		}
		if b.holds(from, to, refutes, plies, recapture) {
			return true
		}
	}
	return false
}

// holds reports whether a move is legal and leaves the opponent unable to win refutes.
func (b *board) holds(from, to set, refutes, plies int, failed set) bool {
	var next board
	next.us, next.them, next.black = b.them&^to, b.us^from|to, ^b.black
	next.copyKinds(b, from, to)
	return !next.wins(refutes, plies-1, failed)
}

func (b *board) winsEnPassant(behind chess.Square, plies int) bool {
	taken := *b
	taken.them &^= (behind ^ 8).Bit()
	for x := chess.PawnAttacks(b.turn().Other(), behind) & b.us & b.pawns; x != 0; x &= x - 1 {
		if taken.holds(x&-x, behind.Bit(), pawn, plies, 0) {
			return true
		}
	}
	return false
}

func (b *board) winsByPromotion(pawns set, need, plies int) bool {
	// Each pawn becomes its new piece where it stands, and then makes its move.
	var asQueen, asKnight board
	for ; pawns != 0; pawns &= pawns - 1 {
		from, square := pawns&-pawns, pawns.First()
		asQueen, asKnight = *b, *b
		asQueen.pawns, asQueen.diag, asQueen.orth = b.pawns^from, b.diag|from, b.orth|from
		asKnight.pawns, asKnight.knights = b.pawns^from, b.knights|from
		reach := chess.PawnAttacks(b.turn(), square)&b.them | (square^8).Bit()&^(b.us|b.them)
		for ; reach != 0; reach &= reach - 1 {
			to, surplus := reach&-reach, -pawn-need
			if b.them&to != 0 {
				surplus += b.worthOn(to)
			}
			if surplus+queen >= 0 && asQueen.holds(from, to, surplus+queen+1, plies, 0) ||
				surplus+minor >= 0 && asKnight.holds(from, to, surplus+minor+1, plies, 0) {
				return true
			}
		}
	}
	return false
}
