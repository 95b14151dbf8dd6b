// This file has viriformat, which stores whole games: a Marlin record, a move
// and a score for each ply, and four zero bytes.

package records

import (
	"fmt"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const plySize = 4

// A Ply is a move, and White's score for the position before it.
type Ply struct {
	Move  chess.Move
	Score int16
}

// AppendGame appends a game in viriformat. The result is White's.
func AppendGame(dst []byte, start *chess.Position, result Result, plies []Ply) []byte {
	dst = (&Record{Position: *start, Result: result}).appendMarlin(dst)
	for _, ply := range plies {
		dst = le.AppendUint16(le.AppendUint16(dst, uint16(ply.Move)), uint16(ply.Score))
	}
	return le.AppendUint32(dst, 0)
}

// gameLength returns the size of the game that data starts with, or 0 if its end is missing.
func gameLength(data []byte) int {
	for n := packedSize; n+plySize <= len(data); n += plySize {
		if le.Uint32(data[n:]) == 0 {
			return n + plySize
		}
	}
	return 0
}

// A replay steps through a game.
type replay struct {
	next  Record
	plies []byte // not yet played
}

func (g *replay) start(game []byte) error {
	g.plies = nil
	if err := g.next.parseMarlin((*Packed)(game)); err != nil {
		return err
	}
	g.plies = game[packedSize : len(game)-plySize]
	return nil
}

// step gives the next position. An illegal move ends the game.
func (g *replay) step(r *Record) error {
	move, pos := chess.Move(le.Uint16(g.plies)), &g.next.Position
	if !move.IsPromotion() {
		move &^= 3 << 12 // The format leaves these bits free.
	}
	if !pos.IsLegal(move) {
		g.plies = nil
		return fmt.Errorf("the move %s is illegal in %s", move, pos.FEN())
	}
	g.next.Move, g.next.Score = move, int16(le.Uint16(g.plies[2:]))
	*r = g.next
	pos.Play(move)
	g.plies = g.plies[plySize:]
	return nil
}

// Plies returns how many positions a game holds.
func Plies(game []byte) int { return (len(game)-packedSize)/plySize - 1 }
