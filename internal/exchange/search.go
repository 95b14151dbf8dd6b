package exchange

import (
	"math/bits"

	"github.com/kingmaker/kingmaker/internal/chess"
)

type set = chess.Bitboard

// A board is what captures can change. The sets of kinds keep the bits of
// squares that pieces have left, so they mean something only within us or them.
type board struct {
	us, them                   set
	pawns, knights, diag, orth set // a queen is in both of the last two
	king, theirKing            chess.Square
	turn                       chess.Color
}

var Nodes, Scans, Moves int

func canWin(p *chess.Position, need, plies int) bool {
	if plies == 0 {
		return false
	}
	turn, queens := p.Turn(), p.ByKind(chess.Queen)
	b := board{
		us: p.ByColor(turn), them: p.ByColor(turn.Other()),
		pawns: p.ByKind(chess.Pawn), knights: p.ByKind(chess.Knight),
		diag: p.ByKind(chess.Bishop) | queens, orth: p.ByKind(chess.Rook) | queens,
		king: p.King(turn), theirKing: p.King(turn.Other()), turn: turn,
	}
	if behind := p.EnPassant(); behind != chess.NoSquare && need == 1 && b.winsEnPassant(behind, plies) {
		return true
	}
	return b.winsAmong(b.worthAtLeast(need), need, plies)
}

func (b *board) worthAtLeast(need int) set {
	targets := b.them &^ b.theirKing.Bit()
	if need > 1 {
		targets &^= b.pawns
	}
	if need > 3 {
		targets &= b.orth
	}
	if need > 5 {
		targets &= b.diag
	}
	if need > 10 {
		targets = 0
	}
	return targets
}

var worthBySets = [8]int{3, 3, 5, 10, 1}

func (b *board) worthAt(s chess.Square) int {
	s &= 63
	return worthBySets[b.diag>>s&1|b.orth>>s&1<<1|b.pawns>>s&1<<2]
}

var seventh = [2]set{chess.Rank8 >> 8, chess.Rank1 << 8}

func (b *board) winsOn(to chess.Square, need, plies int) bool {
	occupied := b.us | b.them
	owed := b.worthAt(to) - need + 1
	diag, orth := chess.BishopAttacks(to, occupied)&b.diag, chess.RookAttacks(to, occupied)&b.orth
	pawns := chess.PawnAttacks(b.turn^1, to) & b.pawns &^ seventh[b.turn&1]
	all := b.us & (pawns | chess.KnightAttacks(to)&b.knights | diag | orth | chess.KingAttacks(to)&b.king.Bit())
	for all != 0 {
		first := all
		if x := all &^ (b.diag & b.orth); x != 0 {
			first = x
		}
		if x := all &^ b.orth; x != 0 {
			first = x
		}
		if x := all & b.pawns; x != 0 {
			first = x
		}
		from := first.First()
		if b.holds(from, to, owed, plies) {
			return true
		}
		all &^= from.Bit()
	}
	return false
}

func (b *board) winsAmong(targets set, need, plies int) bool {
	Scans++
	occupied, pawns := b.us|b.them, b.us&b.pawns
	if promoting := pawns & seventh[b.turn&1]; promoting != 0 {
		if b.winsByPromotion(promoting, need, plies) {
			return true
		}
		pawns &^= promoting
	}
	if targets == 0 {
		return false
	}
	attacked := chess.KingAttacks(b.king) | set(bits.RotateLeft64(uint64(pawns&^chess.FileA|pawns&^(chess.FileA<<7)<<2), 7-16*int(b.turn)))
	for x := b.us & b.knights; x != 0; x &= x - 1 {
		attacked |= chess.KnightAttacks(x.First())
	}
	for x := b.us & b.diag; x != 0; x &= x - 1 {
		attacked |= chess.BishopAttacks(x.First(), occupied)
	}
	for x := b.us & b.orth; x != 0; x &= x - 1 {
		attacked |= chess.RookAttacks(x.First(), occupied)
	}
	for targets &= attacked; targets != 0; {
		first := targets
		if x := targets &^ b.pawns; x != 0 {
			first = x
		}
		if x := targets & b.orth; x != 0 {
			first = x
		}
		to := first.First()
		if b.winsOn(to, need, plies) {
			return true
		}
		targets &^= to.Bit()
	}
	return false
}

func moved(pieces, from, to set) set {
	result := pieces &^ to
	if pieces&from != 0 {
		result = pieces | to
	}
	return result
}

func (b *board) holds(from, to chess.Square, owed, plies int) bool {
	Moves++
	f, t := from.Bit(), to.Bit()
	king := uint32(b.king)
	if from == b.king {
		king = uint32(to)
	}
	var c board
	c.us, c.them = b.them&^t, b.us^f|t
	c.pawns, c.knights, c.diag, c.orth = moved(b.pawns, f, t), moved(b.knights, f, t), moved(b.diag, f, t), moved(b.orth, f, t)
	c.king, c.theirKing, c.turn = b.theirKing, chess.Square(king), b.turn^1
	if c.kingTaken() {
		return false
	}
	if plies == 1 {
		return true
	}
	Nodes++
	targets := c.worthAtLeast(owed)
	if targets&t != 0 && c.winsOn(to, owed, plies-1) {
		return false
	}
	return !c.winsAmong(targets&^t, owed, plies-1)
}

func (b *board) kingTaken() bool {
	s, occupied := b.theirKing, b.us|b.them
	return b.us&(chess.PawnAttacks(b.turn^1, s)&b.pawns|chess.KnightAttacks(s)&b.knights|chess.KingAttacks(s)&b.king.Bit()|
		chess.BishopAttacks(s, occupied)&b.diag|chess.RookAttacks(s, occupied)&b.orth) != 0
}

func (b *board) winsEnPassant(behind chess.Square, plies int) bool {
	c := *b
	c.them &^= (behind ^ 8).Bit()
	for x := chess.PawnAttacks(b.turn^1, behind) & b.us & b.pawns; x != 0; x &= x - 1 {
		if c.holds(x.First(), behind, 1, plies) {
			return true
		}
	}
	return false
}

func (b *board) winsByPromotion(pawns set, need, plies int) bool {
	for ; pawns != 0; pawns &= pawns - 1 {
		from := pawns.First()
		queen, knight := *b, *b
		queen.pawns &^= from.Bit()
		queen.diag |= from.Bit()
		queen.orth |= from.Bit()
		knight.pawns &^= from.Bit()
		knight.knights |= from.Bit()
		reach := chess.PawnAttacks(b.turn, from)&b.them&^b.theirKing.Bit() | (from^8).Bit()&^(b.us|b.them)
		for ; reach != 0; reach &= reach - 1 {
			to := reach.First()
			owed := -need
			if b.them.Has(to) {
				owed += b.worthAt(to)
			}
			if owed+10 > 0 && queen.holds(from, to, owed+10, plies) || owed+3 > 0 && knight.holds(from, to, owed+3, plies) {
				return true
			}
		}
	}
	return false
}
