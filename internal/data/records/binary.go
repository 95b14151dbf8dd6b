// This file has the two 32-byte formats. Both start with the occupied squares
// and a nibble for each piece, lowest square and low nibble first.

package records

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const (
	packedSize = 32
	nibbleOnes = 0x1111111111111111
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

// setBoard writes the first 24 bytes.
func (p *Packed) setBoard(n chess.Nibbles) {
	le.PutUint64(p[:], uint64(n.Occupied))
	le.PutUint64(p[8:], n.Low)
	le.PutUint64(p[16:], n.High)
}

// Nibbles returns the board, which has not been checked. Marlin's records start in the same way.
func (p *Packed) Nibbles() chess.Nibbles {
	return chess.Nibbles{Occupied: chess.Bitboard(p.Occupancy()), Low: le.Uint64(p[8:]), High: le.Uint64(p[16:])}
}

// board reads the first 24 bytes, without the nibbles that no piece uses.
func (p *Packed) board() (n chess.Nibbles, err error) {
	n = p.Nibbles()
	if n.Occupied.Count() > 32 {
		return n, errCrowded
	}
	return withoutSpareNibbles(n), nil
}

func withoutSpareNibbles(n chess.Nibbles) chess.Nibbles {
	count := uint(n.Occupied.Count())
	n.Low, n.High = n.Low&(1<<(4*count)-1), n.High&(1<<(4*(max(count, 16)-16))-1)
	return n
}

// set has no branch on the mover, which filters leave unpredictable.
func (p *Packed) set(r *Record) {
	pos, mover := &r.Position, r.Position.Turn()
	p.setBoard(pos.Nibbles(mover))
	black, flip := int32(mover), 56*chess.Square(mover)
	score := min(int32(r.Score)*(1-2*black), math.MaxInt16)
	result := int32(r.Result)*(1-2*black) + int32(Win)*black
	kings := uint64(pos.King(mover)^flip) | uint64(pos.King(mover.Other())^flip^56)<<8
	le.PutUint64(p[24:], uint64(uint16(score))|uint64(uint8(result))<<16|kings<<24)
}

// check finds damage without building a position, sixteen pieces at a time.
func (p *Packed) check() error {
	n, err := p.board()
	if err != nil {
		return err
	}
	low, high := n.Low, n.High
	if hasUnknownBulletPiece(n) {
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

func (r *Record) appendBullet(dst []byte) []byte {
	n := len(dst)
	dst = slices.Grow(dst, packedSize)[:n+packedSize]
	(*Packed)(dst[n:]).set(r)
	return dst
}

func (r *Record) parseBullet(row []byte) error {
	p, pos := (*Packed)(row), &r.Position
	n, err := p.board()
	if err != nil || hasUnknownBulletPiece(n) {
		return p.check()
	}
	r.setLabels(p.Score(), p.Result())
	// A valid position has passed most of check already.
	err = pos.SetNibbles(n, chess.White, chess.NoSquare, 0, 1)
	if err != nil || uint8(pos.King(chess.White)) != p.King() || uint8(pos.King(chess.Black)) != p.OtherKing()^56 || r.Result > Win {
		return cmp.Or(p.check(), err)
	}
	return nil
}

func hasUnknownBulletPiece(n chess.Nibbles) bool {
	return (n.Low>>1&(n.Low>>2)|n.High>>1&(n.High>>2))&nibbleOnes != 0
}

func (r *Record) appendMarlin(dst []byte) []byte {
	var p Packed
	pos := &r.Position
	p.setBoard(pos.Nibbles(chess.White))
	for rooks := pos.CastlingRooks(); rooks != 0; rooks &= rooks - 1 {
		i := (pos.Occupied() & (rooks.First().Bit() - 1)).Count()
		p[8+i/2] ^= (byte(chess.Rook) ^ byte(chess.CastlingRook)) << (i % 2 * 4)
	}
	p[24] = byte(pos.Turn())<<7 | byte(pos.LegalEnPassant())
	p[25] = byte(min(pos.HalfmoveClock(), math.MaxUint8))
	le.PutUint16(p[26:], uint16(pos.FullmoveNumber()))
	le.PutUint16(p[28:], uint16(r.Score))
	p[30] = byte(r.Result)
	return append(dst, p[:]...)
}

func (r *Record) parseMarlin(row []byte) error {
	p := (*Packed)(row)
	n, err := p.board()
	if err != nil {
		return err
	} else if (n.Low&(n.Low>>1)&(n.Low>>2)|n.High&(n.High>>1)&(n.High>>2))&nibbleOnes != 0 {
		return errPieceCode
	}
	enPassant := chess.Square(p[24] & 127)
	if enPassant > chess.NoSquare {
		return fmt.Errorf("the en-passant square is %d, which is off the board", uint8(enPassant))
	}
	r.setLabels(int16(le.Uint16(p[28:])), Result(p[30]))
	if err := checkResult(r.Result); err != nil {
		return err
	}
	return r.Position.SetNibbles(n, chess.Color(p[24]>>7), enPassant, int(p[25]), int(le.Uint16(p[26:])))
}
