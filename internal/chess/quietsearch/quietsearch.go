// Package quietsearch decides whether the side to move can force a gain of material.
//
// The answer is that of ShallowGuess's search: a negamax over legal captures and
// promotions, eight plies deep, in which a pawn is worth 1, a knight or bishop
// 3, a rook 5 and a queen 10, and either side may stand pat, even in check.
package quietsearch

import "github.com/kingmaker/kingmaker/internal/chess"

const maxPlies = 8

// What the pieces are worth.
const pawn, minor, rook, queen = 1, 3, 5, 10

// worth is indexed by kind. A king is never taken, and an empty square gives nothing.
var worth = [8]int{chess.Pawn: pawn, chess.Knight: minor, chess.Bishop: minor, chess.Rook: rook, chess.Queen: queen}

// Quiet reports whether the side to move cannot force a gain. It does not ask
// whether that side is in check.
func Quiet(p *chess.Position) bool { return !canWin(p, 1, maxPlies) }

// Leaf returns the position at the end of the best exchange for both sides,
// which is p itself if p is quiet. Among moves that win as much, the first in
// the order of AppendTactical is played. The leaf may be in check.
func Leaf(p chess.Position) chess.Position {
	for plies := maxPlies; canWin(&p, 1, plies); plies-- {
		p.Play(bestMove(&p, plies))
	}
	return p
}

// bestMove returns the move that wins the most, or NoMove if none wins anything.
func bestMove(p *chess.Position, plies int) chess.Move {
	var buffer [chess.MaxMoves]chess.Move
	best, most := chess.NoMove, 0
	for _, m := range p.AppendTactical(buffer[:0]) {
		gain := worth[p.Captured(m)]
		if m.IsPromotion() {
			gain += worth[m.Promotion()] - pawn
		}
		next := *p
		next.Play(m)
		for gain > most && !canWin(&next, gain-most, plies-1) {
			best, most = m, most+1
		}
	}
	return best
}
