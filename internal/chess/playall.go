// The short way from written moves to the position after them. It is the inner
// loop of reading games, and leaves whatever is rare to Resolve and Play.

package chess

import "sync"

// A Mover is the part of a move in standard algebraic notation that comes
// before its target square, such as "Nbx", "ex", or nothing for a pawn's push.
type Mover struct {
	from Bitboard // empty for a push
	kind Kind
}

// ParseMover reads a Mover, which must be well formed.
func ParseMover(text string) Mover {
	if text == "" {
		return Mover{kind: Pawn}
	}
	n, _ := ParseNotation(text + "a1")
	return Mover{n.from, n.kind}
}

// To returns what ParseNotation gives for the mover's text and that square.
func (m Mover) To(s Square) Notation {
	if push := FileA << (s & 7); m.from == 0 {
		m.from = push
	}
	return Notation{from: m.from, to: s, kind: m.kind, promotion: NoKind}
}

// PlayAll does what Resolve and Play do for each written move, and puts the
// moves in played, which must be as long. It stops before one that Resolve
// refuses, and returns how many it played.
func (p *Position) PlayAll(written []Notation, played []Move) (count int) {
	for {
		count += p.playOrdinary(written[count:], played[count:])
		if count == len(written) {
			return count
		}
		m, err := p.Resolve(written[count])
		if err != nil {
			return count
		}
		p.Play(m)
		played[count] = m
		count++
	}
}

// A sight holds the squares from which each kind of piece could attack a square on an empty board.
type sight struct {
	pawns                             [2]Bitboard // by the colour that is attacked
	knights, kings, diagonal, upright Bitboard
	_                                 [2]Bitboard // fills a cache line
}

var (
	sights    [64]sight
	onlyPawns = [16]Bitboard{Pawn: ^Bitboard(0), 8 + Pawn: ^Bitboard(0)}
)

// paths holds Between for each pair of squares, and then every square for the way to NoSquare.
var (
	paths     [64][65]Bitboard
	fillPaths = sync.OnceFunc(func() {
		for a := range NoSquare {
			for b := range NoSquare {
				paths[a][b] = Between(a, b)
			}
			paths[a][NoSquare] = ^Bitboard(0)
		}
	})
)

// playOrdinary is PlayAll for as long as the moves are legal and of the usual kinds.
func (p *Position) playOrdinary(written []Notation, played []Move) (count int) {
	played = played[:len(written)]
	if quickBits {
		fillPaths()
		count = playBMI(p, written, played)
	} else {
		count = p.playPortable(written, played)
	}
	if count == 0 {
		return 0
	}
	p.enPassant = NoSquare
	if last := played[count-1]; last.From()^last.To() == 16 && p.byKind[Pawn].Has(last.To()) {
		p.enPassant = last.To() ^ 8
	}
	p.fullmove += uint16((count + int(p.turn)) / 2)
	p.turn ^= Color(count & 1)
	return count
}

// playPortable repeats some of Play so as to call nothing for a move. It leaves the turn, the move number and en passant.
func (p *Position) playPortable(written []Notation, played []Move) (count int) {
	played = played[:len(written)]
	us := uint(p.turn & 1)
	own, theirs := p.byColor[us], p.byColor[us^1]
	for ; uint(count) < uint(len(written)); count++ {
		n := &written[count]
		to, piece := uint(n.to&63), (us<<3|uint(n.kind))&15
		mover := origins[piece][to] & n.from & p.byKind[piece&7] & own
		if mover.several() { // Usually one rook of two is blocked.
			mover &= RookAttacks(Square(to), own|theirs)
			if piece&7 != uint(Rook) || mover.several() {
				break
			}
		}
		if mover == 0 || n.form != ordinary {
			break
		}
		from, target := uint(mover.First()&63), Bitboard(1)<<to
		// A pawn changes the parity of its file if and only if it captures.
		if target&(own|onlyPawns[piece]&(endRanks|(theirs^-Bitboard((from^to)&1)))) != 0 {
			break
		}
		if Between(Square(to), Square(from))&(own|theirs) != 0 {
			break
		}
		kings := p.byKind[King] & own
		if kings == mover {
			kings = target
		}
		// No valid position lacks a king, but the compiler cannot know that.
		king, enemies := (kings|1<<63).First()&63, theirs&^target
		sight := &sights[king]
		if enemies&(sight.pawns[us&1]&p.byKind[Pawn]|sight.knights&p.byKind[Knight]|sight.kings&p.byKind[King]) != 0 {
			break
		}
		sliders := enemies & (sight.diagonal&(p.byKind[Bishop]|p.byKind[Queen]) | sight.upright&(p.byKind[Rook]|p.byKind[Queen]))
		for sliders != 0 && Between(king, sliders.First())&(own^mover|target|enemies) != 0 {
			sliders &= sliders - 1
		}
		if sliders != 0 {
			break
		}

		played[count] = Move(from | to<<6)
		p.byKind[p.board[to]&7] &^= target
		p.byKind[piece&7] ^= mover | target
		p.castling &^= mover | target | rightsLost[piece]
		clock := p.halfmove + 1
		if target&(theirs|onlyPawns[piece]) != 0 {
			clock = 0
		}
		p.halfmove, p.board[from], p.board[to] = clock, NoPiece, Piece(piece)
		own, theirs, us = enemies, own^mover|target, us^1
	}
	p.byColor[us&1], p.byColor[us&1^1] = own, theirs
	return count
}
