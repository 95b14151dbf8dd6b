// From positions to features.

package rle

import "github.com/kingmaker/kingmaker/internal/chess"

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
