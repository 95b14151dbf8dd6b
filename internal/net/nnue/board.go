package nnue

// This file turns a position into the inputs of a network.

import (
	"errors"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// MaxPieces is the most pieces on a board, and so the most active features in a view.
const MaxPieces = 32

// The parts of a piece's code. Its type is 0 to 5 for P N B R Q K.
const (
	king   = 5
	theirs = 8
)

// A Board is a position as the mover sees it, playing up the board with the white pieces, as in a Bullet record.
type Board chess.Nibbles

func (b *Board) piece(i int) int { return int([...]uint64{b.Low, b.High}[i/16%2]>>(i%16*4)) & 15 }

// BoardOf returns a position as its mover sees it.
func BoardOf(p *chess.Position) Board { return Board(p.Nibbles(p.Turn())) }

// BoardOfFeatures builds a board from features numbered 64 x piece + square, where
// pieces 0 to 5 are the mover's and 6 to 11 the opponent's.
func BoardOfFeatures(features []uint16) (Board, error) {
	var b Board
	var codes [64]byte
	for _, f := range features {
		square, piece := f%64, byte(f/64)
		if f >= PieceSquares || b.Occupied>>square&1 != 0 {
			return Board{}, errors.New("two pieces share a square, or one is off the board")
		}
		b.Occupied |= 1 << square
		codes[square] = piece%6 + piece/6*theirs
	}
	for i, rest := 0, b.Occupied; rest != 0; i, rest = i+1, rest&(rest-1) {
		if code := uint64(codes[rest.First()]); i < MaxPieces/2 {
			b.Low |= code << (4 * i)
		} else {
			b.High |= code << (4 * (i - MaxPieces/2))
		}
	}
	return b, b.check()
}

// check reports why no network could take the board.
func (b *Board) check() error {
	n := b.Occupied.Count()
	if n > MaxPieces {
		return errors.New("there are more than 32 pieces")
	}
	var count [16]byte
	for i := range n {
		count[b.piece(i)]++
	}
	if count[king] != 1 || count[theirs+king] != 1 {
		return errors.New("each side needs exactly one king")
	}
	return nil
}

// Material returns how many more pawns, knights, bishops, rooks and queens the mover has.
func (b *Board) Material() (lead [5]int8) {
	for i := range b.Occupied.Count() {
		if p := b.piece(i); p%theirs != king {
			lead[p%theirs] += int8(1 - p/theirs*2)
		}
	}
	return lead
}

// Inputs is a board as one shape of network takes it.
type Inputs struct {
	// Active holds Count features for the mover's view, then for the opponent's.
	Active [2][MaxPieces]uint16
	Count  uint8
	Output uint8 // the output bucket
}

// firstFeature is a piece's feature on a1, in the mover's view and the opponent's.
var firstFeature = [2][16]uint16{
	{0, 64, 128, 192, 256, 320, 8: 384, 448, 512, 576, 640, 704},
	{384, 448, 512, 576, 640, 704, 8: 0, 64, 128, 192, 256, 320},
}

// Encode sets in to the inputs for b.
func (s *Shape) Encode(b *Board, in *Inputs) {
	var squareOf [16]uint16 // read for the kings only
	n, low, high := 0, b.Low, b.High
	for rest := b.Occupied; rest != 0 && n < MaxPieces; rest &= rest - 1 {
		square, piece := uint16(rest.First()), low&15
		low, high = low>>4|high<<60, high>>4
		in.Active[0][n] = firstFeature[0][piece] + square
		in.Active[1][n] = firstFeature[1][piece] + (square ^ 56)
		squareOf[piece] = square
		n++
	}
	in.Count, in.Output = uint8(n), 0
	if s.OutputBuckets > 1 {
		in.Output = uint8((n - 2) / ((MaxPieces + s.OutputBuckets - 1) / s.OutputBuckets))
	}
	if s.Mirrored {
		s.placeByKing(in.Active[0][:n], squareOf[king])
		s.placeByKing(in.Active[1][:n], squareOf[theirs+king]^56)
	}
}

// Mirror turns inputs into those of the board mirrored left to right.
func (s *Shape) Mirror(in *Inputs) {
	if s.Mirrored { // Such a net cannot tell the two apart.
		return
	}
	for view := range in.Active {
		for i := range in.Count {
			in.Active[view][i] ^= 7
		}
	}
}

// placeByKing mirrors a view and moves it into its king's bucket.
func (s *Shape) placeByKing(view []uint16, kingSquare uint16) {
	var flip, bucket uint16
	if kingSquare%8 >= 4 {
		flip = 7
	}
	switch file, rank := (kingSquare^flip)%8, kingSquare/8; {
	case s.KingBuckets == 1:
	case rank == 0:
		bucket = file / 2
	case rank <= 2:
		bucket = 2 + file/2
	default:
		bucket = 4
	}
	for i, f := range view {
		view[i] = bucket*PieceSquares + (f ^ flip)
	}
}
