// The terms that most hand-written evaluations have, which Kingmaker can count without the engine.

package probe

import "github.com/kingmaker/kingmaker/internal/chess"

const (
	bishopPair = iota
	doubledPawn
	isolatedPawn
	openFile
	halfOpenFile
	nearShield
	farShield
	// passedPawn counts those on any rank, and is followed by a term for each.
	passedPawn
	// These two have a term for each kind of piece.
	material  = passedPawn + 8
	mobility  = material + int(chess.King)
	termCount = mobility + int(chess.King)
)

// terms has White's count of each term less Black's, times the middlegame's share of the phase and then times the endgame's.
// They are whole numbers, so that their sums do not depend on the order.
type terms [2 * termCount]float64

func termsOf(p *chess.Position) (t terms) {
	const phases = 24
	middlegame := int(phaseOf(p)*phases + 0.5)
	white, black := countTerms(p, chess.White), countTerms(p, chess.Black)
	for i := range termCount {
		lead := white[i] - black[i]
		t[2*i], t[2*i+1] = float64(lead*middlegame), float64(lead*(phases-middlegame))
	}
	return t
}

func countTerms(p *chess.Position, side chess.Color) (counts [termCount]int) {
	for kind := chess.Pawn; kind < chess.King; kind++ {
		counts[material+int(kind)] = p.Pieces(side, kind).Count()
		for rest := p.Pieces(side, kind); rest != 0 && kind != chess.Pawn; rest &= rest - 1 {
			counts[mobility+int(kind)] += (chess.Attacks(kind, rest.First(), p.Occupied()) &^ p.ByColor(side)).Count()
		}
	}
	counts[bishopPair] = min(1, counts[material+int(chess.Bishop)]/2)

	// From here on, the side plays up the board.
	seen := func(color chess.Color, kind chess.Kind) chess.Bitboard {
		if side == chess.Black {
			return p.Pieces(color, kind).Flip()
		}
		return p.Pieces(color, kind)
	}
	ours, theirs := seen(side, chess.Pawn), seen(side.Other(), chess.Pawn)
	for rest := ours; rest != 0; rest &= rest - 1 {
		pawn := rest.First()
		ahead := ^chess.Bitboard(0) << (8 * (pawn.Rank() + 1))
		if ours&fileOf(pawn)&ahead != 0 {
			counts[doubledPawn]++
		}
		if ours&filesAround(pawn)&^fileOf(pawn) == 0 {
			counts[isolatedPawn]++
		}
		if theirs&filesAround(pawn)&ahead == 0 {
			counts[passedPawn]++
			counts[passedPawn+pawn.Rank()]++
		}
	}
	for rest := seen(side, chess.Rook); rest != 0; rest &= rest - 1 {
		if file := fileOf(rest.First()); (ours|theirs)&file == 0 {
			counts[openFile]++
		} else if ours&file == 0 {
			counts[halfOpenFile]++
		}
	}
	king := seen(side, chess.King).First()
	shield, rank := ours&filesAround(king), chess.Rank1<<(8*king.Rank())
	counts[nearShield], counts[farShield] = (shield & (rank << 8)).Count(), (shield & (rank << 16)).Count()
	return counts
}

func fileOf(square chess.Square) chess.Bitboard { return chess.FileA << square.File() }

// filesAround returns a square's file and those next to it.
func filesAround(square chess.Square) chess.Bitboard {
	return fileOf(square) | chess.FileA<<max(0, square.File()-1) | chess.FileA<<min(7, square.File()+1)
}
