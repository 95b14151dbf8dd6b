// This file has viriformat, which stores whole games: a Marlin record, a move
// and a score for each ply, and four zero bytes.

package records

import (
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const plySize = 4

var viriCodec = codec{
	length: viriLength, decodeGame: decodeViri, appendGame: appendViri,
	chunkBytes: usualChunk * plySize / packedSize,
	mend:       func(head []byte) []byte { return le.AppendUint32(slices.Clip(head[:len(head)&^3]), 0) },
}

func appendViri(dst []byte, game []Record) []byte {
	dst = (&Record{Position: game[0].Position, Result: game[0].Result}).appendMarlin(dst)
	for i := range game {
		dst = le.AppendUint16(le.AppendUint16(dst, uint16(game[i].Move)), uint16(game[i].Score))
	}
	return le.AppendUint32(dst, 0)
}

func viriLength(data []byte) int {
	for rest := data[min(packedSize, len(data)):]; len(rest) >= plySize; rest = rest[plySize:] {
		if le.Uint32(rest) == 0 {
			return len(data) - len(rest) + plySize
		}
	}
	return 0
}

func decodeViri(c *cursor, game []Record) ([]Record, []byte, error) {
	row := c.unit
	c.unit = nil
	// Each position is made in the place after the one before, so there is one to spare at the end.
	plies := (len(row)-packedSize)/plySize - 1
	game = slices.Grow(game, plies+1)[:plies+1]
	if err := game[0].parseMarlin(row); err != nil {
		return game[:0], nil, err
	}
	for i := range plies {
		r, at := &game[i], packedSize+i*plySize
		r.Move, r.Score = chess.Move(le.Uint16(row[at:])), int16(le.Uint16(row[at+2:]))
		if !r.Move.IsPromotion() {
			r.Move &^= 3 << 12 // The format leaves these bits free.
		}
		if !r.Position.IsLegal(r.Move) {
			return game[:i], nil, faultAt{at, r.checkMove()}
		}
		game[i+1] = *r
		game[i+1].Position.Play(r.Move)
	}
	return game[:plies], row, nil
}

func (r *Record) checkMove() error {
	if r.Position.IsLegal(r.Move) {
		return nil
	}
	return fmt.Errorf("the move %s is illegal in %s", r.Move, r.Position.FEN())
}
