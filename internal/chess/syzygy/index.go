// This file numbers the positions of a section.
//
// The men form groups. The leading one is the pawns of one side or, without pawns, the first
// two or three men, and the board is turned to bring it into a standard place. Every other group
// is the men of one kind, and is numbered among the squares that the groups before it leave
// free. Those numbers are the digits of the index, in an order that each section chooses.

package syzygy

import (
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/internal/chess"
)

type layout struct {
	pieces []chess.Piece
	groups []group
	size   uint64 // the number of indices
}

type group struct {
	men    int
	pawns  bool
	ways   uint64 // to place it
	weight uint64 // of its digit
}

const (
	pawnSquares = 48
	// The placements of two kings, and of any three men, that no turn of the board makes equal.
	kingPairs = 462
	triples   = (6*63+4*28)*62 + 4*7*28 + 4*7*6
)

// arrange forms the groups, and reports whether a header can mean what it says. places are
// those of two digits, from the lowest: the leading group's, and that of the other side's pawns.
func (l *layout) arrange(m material, file int, places [2]int) bool {
	first := l.pieces[0]
	lead := group{men: 2, ways: kingPairs}
	switch {
	case m.hasPawns():
		lead = group{men: m.count(first), pawns: true}
		lead.ways = pawnsBefore(lead.men, file, 7)
	case m.hasSingle():
		lead = group{men: 3, ways: triples}
	}
	l.groups = []group{lead}
	for _, piece := range l.pieces[:lead.men] {
		pawn, alone := piece.Kind() == chess.Pawn, m.count(piece) == 1
		if pawn != lead.pawns || pawn && piece != first || !pawn && (!alone || lead.men == 2 && piece.Kind() != chess.King) {
			return false
		}
	}
	fixed := 1
	for placed := lead.men; placed < len(l.pieces); {
		piece := l.pieces[placed]
		g, free := group{men: m.count(piece), pawns: piece.Kind() == chess.Pawn}, 64-placed
		if g.pawns {
			fixed, free = 2, pawnSquares-placed
		}
		if placed+g.men > len(l.pieces) || slices.Index(l.pieces, piece) != placed || g.pawns && len(l.groups) > 1 {
			return false
		}
		g.ways = choose(free, g.men)
		l.groups, placed = append(l.groups, g), placed+g.men
	}
	l.size = 1
	for place, next := 0, fixed; place < len(l.groups); place++ {
		i := slices.Index(places[:fixed], place)
		if i < 0 {
			i, next = next, next+1
		}
		if i == len(l.groups) {
			return false
		}
		l.groups[i].weight, l.size = l.size, l.size*l.groups[i].ways
	}
	return true
}

// A view is a position with its colours perhaps exchanged, and the board then seen from the other side.
type view struct {
	position *chess.Position
	colours  chess.Color
	squares  chess.Square
}

func (v view) find(piece chess.Piece) chess.Bitboard {
	b := v.position.Pieces(piece.Color()^v.colours, piece.Kind())
	if v.squares != 0 {
		return b.Flip()
	}
	return b
}

func (l *layout) index(v view) uint64 {
	var room [maxMen]chess.Square
	squares := room[:0]
	for len(squares) < len(l.pieces) {
		for b := v.find(l.pieces[len(squares)]); b != 0; b &= b - 1 {
			squares = append(squares, b.First())
		}
	}
	var digit uint64
	lead := l.groups[0]
	if lead.pawns {
		digit = leadPawns(squares, lead.men)
	} else {
		digit = leadPieces(squares, lead.men)
	}
	index, taken := digit*lead.weight, setOf(squares[:lead.men])
	squares = squares[lead.men:]
	for _, g := range l.groups[1:] {
		own, barred := setOf(squares[:g.men]), taken
		if g.pawns {
			barred |= chess.Rank1
		}
		digit = 0
		for b, nth := own, 1; b != 0; b, nth = b&(b-1), nth+1 {
			digit += choose(rankIn(^barred, b.First()), nth)
		}
		index, taken, squares = index+digit*g.weight, taken|own, squares[g.men:]
	}
	return index
}

func setOf(squares []chess.Square) (set chess.Bitboard) {
	for _, s := range squares {
		set |= s.Bit()
	}
	return set
}

// rankIn counts the squares of a set that come before s.
func rankIn(set chess.Bitboard, s chess.Square) int { return (set & (s.Bit() - 1)).Count() }

func choose(n, k int) uint64 {
	ways := 1
	for i := range k {
		ways = ways * (n - i) / (i + 1)
	}
	return uint64(ways)
}

func mirror(squares []chess.Square, by chess.Square) {
	for i := range squares {
		squares[i] ^= by
	}
}

func fromEdge(s chess.Square) int { return min(s.File(), 7-s.File()) }

// leadingFile is that of the pawn nearest to an edge, counted from that edge.
func leadingFile(pawns chess.Bitboard) int {
	file := 3
	for ; pawns != 0; pawns &= pawns - 1 {
		file = min(file, fromEdge(pawns.First()))
	}
	return file
}

// pawnOrder counts down from 47 through a2, h2, a3, h3 and so on, to 0 at e7. The leading pawn has the highest.
func pawnOrder(s chess.Square) int {
	return pawnSquares - 1 - 12*fromEdge(s) - 2*(s.Rank()-1) - s.File()/4
}

// pawnsBefore counts the placements of so many pawns whose leader is on a file, and below a rank.
func pawnsBefore(pawns, file, rank int) (n uint64) {
	for r := 1; r < rank; r++ {
		n += choose(pawnOrder(chess.MakeSquare(file, r)), pawns-1)
	}
	return n
}

// leadPawns turns the board for a leading group of so many pawns, and returns its digit.
func leadPawns(squares []chess.Square, men int) uint64 {
	pawns := squares[:men]
	byOrder := func(a, b chess.Square) int { return pawnOrder(a) - pawnOrder(b) }
	if slices.MaxFunc(pawns, byOrder).File() > 3 {
		mirror(squares, 7)
	}
	slices.SortFunc(pawns, byOrder)
	leader := pawns[men-1]
	digit := pawnsBefore(men, leader.File(), leader.Rank())
	for i, s := range pawns[:men-1] {
		digit += choose(pawnOrder(s), i+1)
	}
	return digit
}

const (
	diagonal      chess.Bitboard = 0x8040201008040201 // a1 to h8
	belowDiagonal chess.Bitboard = 0x0080c0e0f0f8fcfe
	quarter       chess.Bitboard = 0x0f0f0f0f // a1 to d4
)

// leadPieces turns the board for a leading group of two or three men, and returns its digit.
// The first comes to lie in the quarter, and the first that is off the diagonal below it.
func leadPieces(squares []chess.Square, men int) uint64 {
	mirror(squares, chess.Square(squares[0].File()/4*7+squares[0].Rank()/4*56))
	off := slices.IndexFunc(squares[:men], func(s chess.Square) bool { return !diagonal.Has(s) })
	if off >= 0 && !belowDiagonal.Has(squares[off]) {
		for i, s := range squares {
			squares[i] = chess.MakeSquare(s.Rank(), s.File())
		}
	}
	a, b := squares[0], squares[1]
	if men == 2 {
		return uint64(kingDigits()[a][b])
	}
	// The placements are in the order of how many men are on the diagonal before one is off it.
	const from1, from2, from3 = 6 * 63 * 62, (6*63 + 4*28) * 62, triples - 4*7*6
	c, afterA, afterB := squares[2], ^a.Bit(), ^(a.Bit() | b.Bit())
	switch off {
	case 0:
		return uint64((rankIn(quarter&belowDiagonal, a)*63+rankIn(afterA, b))*62 + rankIn(afterB, c))
	case 1:
		return uint64(from1 + (a.Rank()*28+rankIn(belowDiagonal, b))*62 + rankIn(afterB, c))
	case 2:
		return uint64(from2 + (a.Rank()*7+rankIn(diagonal&afterA, b))*28 + rankIn(belowDiagonal, c))
	}
	return uint64(from3 + (a.Rank()*7+rankIn(diagonal&afterA, b))*6 + rankIn(diagonal&afterB, c))
}

// kingDigits numbers the placements of two kings in that same order, leaving out those where they touch.
var kingDigits = sync.OnceValue(func() *[64][64]uint16 {
	digits, next := new([64][64]uint16), uint16(0)
	for _, sets := range [][2]chess.Bitboard{{belowDiagonal, ^chess.Bitboard(0)}, {diagonal, belowDiagonal}, {diagonal, diagonal}} {
		for first := sets[0] & quarter; first != 0; first &= first - 1 {
			a := first.First()
			for second := sets[1] &^ (a.Bit() | chess.KingAttacks(a)); second != 0; second &= second - 1 {
				digits[a][second.First()], next = next, next+1
			}
		}
	}
	return digits
})
