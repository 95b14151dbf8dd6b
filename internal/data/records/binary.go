// This file has the two 32-byte formats. Both start with the occupied squares
// and a nibble for each piece, lowest square and low nibble first.

package records

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const (
	packedSize   = 32
	castlingRook = 6 // Marlin's code for a rook that may castle
	nibbleOnes   = 0x1111111111111111
)

var le = binary.LittleEndian

var (
	bulletCodec = codec{
		size: packedSize, parse: (*Record).parseBullet, append: (*Record).appendBullet,
		check: func(row []byte) error { return (*Packed)(row).check() },
	}
	marlinCodec = codec{
		size: packedSize, parse: (*Record).parseMarlin, append: (*Record).appendMarlin,
		// Half of all Bullet records pass for Marlin's, but hardly any the other way.
		foreign: func(row []byte) bool { return (*Packed)(row).check() == nil },
	}
)

var (
	errCrowded   = errors.New("more than 32 squares are occupied")
	errPieceCode = errors.New("a piece has an unknown code")
	errKingBytes = errors.New("the king squares disagree with the pieces")
)

// A Packed is a Bullet record: a position as its mover sees it, from the first rank.
type Packed [packedSize]byte

// Occupancy returns the occupied squares.
func (p *Packed) Occupancy() uint64 { return le.Uint64(p[:]) }

// Piece returns what stands on the ith occupied square: 0 to 5 for the mover's
// P N B R Q K, and 8 more for the opponent's.
func (p *Packed) Piece(i int) uint8 { return p[8+i>>1&15] >> (i & 1 * 4) & 15 }

// Score returns the mover's score.
func (p *Packed) Score() int16 { return int16(le.Uint16(p[24:])) }

// Result returns the mover's result.
func (p *Packed) Result() Result { return Result(p[26]) }

// King returns the square of the mover's king.
func (p *Packed) King() uint8 { return p[27] }

// OtherKing returns the square of the opponent's king as the opponent sees it.
func (p *Packed) OtherKing() uint8 { return p[28] }

// setBoard writes the first 24 bytes, with every square XOR flip.
func (p *Packed) setBoard(pos *chess.Position, occupied chess.Bitboard, flip chess.Square, colours uint64) {
	le.PutUint64(p[:], uint64(occupied))
	for half := range 2 {
		var word uint64
		shift := uint(0)
		for ; occupied != 0 && shift < 64; occupied, shift = occupied&(occupied-1), shift+4 {
			word |= uint64(pos.At(occupied.First()^flip)) << (shift & 63)
		}
		le.PutUint64(p[8+8*half:], word^colours&(1<<shift-1))
	}
}

func (p *Packed) set(r *Record) {
	pos, mover := &r.Position, r.Position.Turn()
	score, result, flip := r.Score, r.Result, 56*chess.Square(mover)
	if mover == chess.White {
		p.setBoard(pos, pos.Occupied(), 0, 0)
	} else {
		p.setBoard(pos, pos.Occupied().Flip(), flip, 8*nibbleOnes)
		score, result = -max(score, -math.MaxInt16), Win-result
	}
	kings := uint64(pos.King(mover)^flip) | uint64(pos.King(mover.Other())^flip^56)<<8
	le.PutUint64(p[24:], uint64(uint16(score))|uint64(result)<<16|kings<<24)
}

// check finds damage without building a position, sixteen pieces at a time.
func (p *Packed) check() error {
	occupied := p.Occupancy()
	n := uint(bits.OnesCount64(occupied))
	if n > 32 {
		return errCrowded
	}
	low, high := le.Uint64(p[8:])&(1<<(4*n)-1), le.Uint64(p[16:])&(1<<(4*(max(n, 16)-16))-1)
	if (low>>1&(low>>2)|high>>1&(high>>2))&nibbleOnes != 0 {
		return errPieceCode
	}
	if bits.OnesCount64(low&(low>>2)&nibbleOnes)+bits.OnesCount64(high&(high>>2)&nibbleOnes) != 2 {
		return chess.ErrKings
	}
	if !p.holds(p.King(), 5) || !p.holds(p.OtherKing()^56, 13) {
		return errKingBytes
	}
	return checkResult(p.Result())
}

func (p *Packed) holds(square, piece uint8) bool {
	bit := uint64(1) << square
	return p.Occupancy()&bit != 0 && p.Piece(bits.OnesCount64(p.Occupancy()&(bit-1))) == piece
}

func checkResult(r Result) error {
	if r > Win {
		return fmt.Errorf("the result is %d, not 0, 1 or 2", r)
	}
	return nil
}

var emptySetup = chess.EmptySetup()

// fillBoard reads the first 24 bytes.
func (p *Packed) fillBoard(s *chess.Setup) error {
	occupied := chess.Bitboard(p.Occupancy())
	if occupied.Count() > 32 {
		return errCrowded
	}
	for i := 0; occupied != 0; i, occupied = i+1, occupied&(occupied-1) {
		piece, square := chess.Piece(p.Piece(i)), occupied.First()
		if piece.Kind() > castlingRook {
			return errPieceCode
		} else if piece.Kind() == castlingRook {
			piece = chess.MakePiece(piece.Color(), chess.Rook)
			s.CastlingRooks |= square.Bit()
		}
		s.Board[square&63] = piece
	}
	return nil
}

func (r *Record) appendBullet(dst []byte) []byte {
	n := len(dst)
	dst = slices.Grow(dst, packedSize)[:n+packedSize]
	(*Packed)(dst[n:]).set(r)
	return dst
}

func (r *Record) parseBullet(row []byte) (err error) {
	p, s := (*Packed)(row), emptySetup
	if err := p.check(); err != nil {
		return err
	}
	if err := p.fillBoard(&s); err != nil {
		return err
	}
	r.setLabels(p.Score(), p.Result())
	r.Position, err = s.Position()
	return err
}

func (r *Record) appendMarlin(dst []byte) []byte {
	var p Packed
	pos := &r.Position
	p.setBoard(pos, pos.Occupied(), 0, 0)
	for rooks := pos.CastlingRooks(); rooks != 0; rooks &= rooks - 1 {
		i := (pos.Occupied() & (rooks.First().Bit() - 1)).Count()
		p[8+i/2] ^= (byte(chess.Rook) ^ castlingRook) << (i % 2 * 4)
	}
	p[24] = byte(pos.Turn())<<7 | byte(pos.LegalEnPassant())
	p[25] = byte(min(pos.HalfmoveClock(), math.MaxUint8))
	le.PutUint16(p[26:], uint16(pos.FullmoveNumber()))
	le.PutUint16(p[28:], uint16(r.Score))
	p[30] = byte(r.Result)
	return append(dst, p[:]...)
}

func (r *Record) parseMarlin(row []byte) (err error) {
	p, s := (*Packed)(row), emptySetup
	if err := p.fillBoard(&s); err != nil {
		return err
	}
	s.Turn, s.EnPassant = chess.Color(p[24]>>7), chess.Square(p[24]&127)
	if s.EnPassant > chess.NoSquare {
		return fmt.Errorf("the en-passant square is %d, which is off the board", uint8(s.EnPassant))
	}
	s.HalfmoveClock, s.FullmoveNumber = int(p[25]), int(le.Uint16(p[26:]))
	r.setLabels(int16(le.Uint16(p[28:])), Result(p[30]))
	if err := checkResult(r.Result); err != nil {
		return err
	}
	r.Position, err = s.Position()
	return err
}
