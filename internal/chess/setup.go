// Unchecked arrangements of pieces, and the checks that make them positions.

package chess

import (
	"errors"
	"math"
)

// The reasons why a position cannot occur.
var (
	ErrKings         = errors.New("each side needs exactly one king")
	ErrPawnOnEndRank = errors.New("a pawn stands on the first or last rank")
	ErrTooManyPieces = errors.New("a side has more than 16 pieces or 8 pawns")
	ErrOppositeCheck = errors.New("the side not to move is in check")
	ErrTooManyChecks = errors.New("more than two pieces give check")
)

// A Setup is an arrangement of pieces that nobody has checked. Start from EmptySetup.
type Setup struct {
	Board          [64]Piece
	Turn           Color
	CastlingRooks  Bitboard
	EnPassant      Square
	HalfmoveClock  int
	FullmoveNumber int
}

// EmptySetup returns a board with no pieces, at move 1.
func EmptySetup() Setup {
	s := Setup{EnPassant: NoSquare, FullmoveNumber: 1}
	for i := range s.Board {
		s.Board[i] = NoPiece
	}
	return s
}

var emptySetup = EmptySetup()

// Setup returns the position in a form that can be changed.
func (p *Position) Setup() Setup {
	return Setup{p.board, p.turn, p.castling, p.enPassant, int(p.halfmove), int(p.fullmove)}
}

// Position checks the setup. Castling rights and an en-passant square that the
// pieces rule out are dropped, since many programs write them carelessly.
func (s *Setup) Position() (Position, error) {
	var p Position
	if err := p.Set(s); err != nil {
		return Position{}, err
	}
	return p, nil
}

// Set is Setup.Position in place. After an error the position must not be used.
func (p *Position) Set(s *Setup) error {
	p.setBoard(&s.Board)
	return p.complete(s.Turn, s.CastlingRooks, s.EnPassant, s.HalfmoveClock, s.FullmoveNumber)
}

func (p *Position) setBoard(board *[64]Piece) {
	var bit planes
	bit.gather(board)
	occupied := ^(bit[1] & bit[2]) // No kind of piece has both these bits.
	p.setPlanes(occupied, &planes{bit[0] & occupied, bit[1] & occupied, bit[2] & occupied, bit[3] & occupied})
}

// complete sets all but the pieces, and checks the whole.
func (p *Position) complete(turn Color, castling Bitboard, behind Square, halfmove, fullmove int) error {
	p.turn, p.castling, p.enPassant = turn&1, 0, NoSquare
	// The counters leave room for the longest game that is read.
	p.halfmove, p.fullmove = uint16(min(max(halfmove, 0), math.MaxInt16)), uint16(min(max(fullmove, 1), math.MaxInt16))
	if err := p.validate(); err != nil {
		return err
	}
	if castling != 0 {
		p.keepCastling(castling)
	}
	if behind.Rank() == 5-3*int(p.turn) && p.Pieces(p.turn.Other(), Pawn).Has(behind^8) && !p.Occupied().Has(behind) {
		p.enPassant = behind
	}
	return nil
}

func (p *Position) validate() error {
	for c := range Color(2) {
		if p.Pieces(c, King).Count() != 1 {
			return ErrKings
		}
		if p.ByColor(c).Count() > 16 || p.Pieces(c, Pawn).Count() > 8 {
			return ErrTooManyPieces
		}
	}
	switch {
	case p.byKind[Pawn]&endRanks != 0:
		return ErrPawnOnEndRank
	case p.Attacked(p.King(p.turn.Other()), p.turn):
		return ErrOppositeCheck
	case p.facing(p.turn).Count() > 2 && p.Checkers().Count() > 2:
		return ErrTooManyChecks
	}
	return nil
}

// facing returns the pieces that would attack a side's king on an empty board, which are seldom many.
func (p *Position) facing(c Color) Bitboard {
	sight := &sights[p.King(c)&63]
	return p.byColor[c&1^1] & (sight.pawns[c&1]&p.byKind[Pawn] | sight.knights&p.byKind[Knight] | sight.kings&p.byKind[King] |
		sight.diagonal&(p.byKind[Bishop]|p.byKind[Queen]) | sight.upright&(p.byKind[Rook]|p.byKind[Queen]))
}

// keepCastling grants, of the rights claimed, at most one on each side of each king.
func (p *Position) keepCastling(claimed Bitboard) {
	for c := range Color(2) {
		king := p.Pieces(c, King) & backRank(c)
		if king == 0 {
			continue
		}
		rooks := claimed & p.Pieces(c, Rook) & backRank(c)
		if long := rooks & (king - 1); long != 0 {
			p.castling |= long.First().Bit()
		}
		if short := rooks &^ (king - 1); short != 0 {
			p.castling |= short.last().Bit()
		}
	}
}

// standardNumber is the Chess960 number of the usual start position.
const standardNumber = 518

var start = placeArmies(standardNumber, standardNumber)

// Start returns the usual start position.
func Start() Position { return start }

// Start960 returns the start position in which each side has the back rank of
// that Scharnagl number, taken modulo 960. Equal numbers give Chess960, and
// others Double Fischer Random.
func Start960(white, black int) Position { return placeArmies(uint(white)%960, uint(black)%960) }

// placeArmies uses no attack table, so it can run before they are filled.
func placeArmies(white, black uint) Position {
	p := Position{board: EmptySetup().Board, enPassant: NoSquare, fullmove: 1}
	for c, number := range []uint{white, black} {
		for file, kind := range backRankOf(number) {
			p.put(MakeSquare(file, 7*c), MakePiece(Color(c), kind))
			p.put(MakeSquare(file, 1+5*c), MakePiece(Color(c), Pawn))
		}
	}
	p.castling = p.byKind[Rook]
	return p
}

func backRankOf(number uint) (rank [8]Kind) {
	// Pawn, the zero Kind, marks a file that is still free.
	place := func(kind Kind, skip uint) {
		for file := range rank {
			if rank[file] != Pawn {
				continue
			}
			if skip == 0 {
				rank[file] = kind
				return
			}
			skip--
		}
	}
	rank[number%4*2+1] = Bishop
	rank[number/4%4*2] = Bishop
	place(Queen, number/16%6)
	knights := [10][2]uint{{0, 0}, {0, 1}, {0, 2}, {0, 3}, {1, 1}, {1, 2}, {1, 3}, {2, 2}, {2, 3}, {3, 3}}[number/96]
	place(Knight, knights[0])
	place(Knight, knights[1])
	place(Rook, 0)
	place(King, 0)
	place(Rook, 0)
	return rank
}
