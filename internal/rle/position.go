// From positions to features, and back.

package rle

import (
	"errors"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const kinds = int(chess.NoKind)

// Set makes the planes those of a position.
func (p *Planes) Set(position *chess.Position) {
	us, them := position.ByColor(position.Turn()), position.ByColor(position.Turn().Other())
	if position.Turn() == chess.White {
		for k := range kinds {
			pieces := position.ByKind(chess.Kind(k))
			p[k], p[kinds+k] = uint64(pieces&us), uint64(pieces&them)
		}
		return
	}
	for k := range kinds {
		pieces := position.ByKind(chess.Kind(k))
		p[k], p[kinds+k] = uint64((pieces & us).Flip()), uint64((pieces & them).Flip())
	}
}

// Position returns the pieces with the mover as White, and no right to castle
// or capture en passant, since the text does not record those.
func (p *Planes) Position() (chess.Position, error) {
	setup := chess.EmptySetup()
	for i, plane := range p {
		for b := chess.Bitboard(plane); b != 0; b &= b - 1 {
			if setup.Board[b.First()] != chess.NoPiece {
				return chess.Position{}, errors.New("two pieces stand on " + b.First().String())
			}
			setup.Board[b.First()] = chess.MakePiece(chess.Color(i/kinds), chess.Kind(i%kinds))
		}
	}
	return setup.Position()
}
