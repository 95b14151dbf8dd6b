// Telling Chess960's castling rights from those that someone forgot to remove.

package chess

// A Castling is what a FEN's castling field shows about the variant. KQkq names the outermost rooks
// in Chess960, but many a standard position still has it after its kings or rooks have moved.
type Castling uint8

// What the field can show.
const (
	StandardCastling Castling = iota // the position has no right that standard chess lacks
	StaleCastling                    // it has, but the field also claims a rook that is not there
	DoubtfulCastling                 // it has, and only the context can say whether that is meant
	Chess960Castling                 // the field names files, or the pieces stand as in a Chess960 start
)

// JudgeCastling takes a position and the FEN that it was parsed from.
func JudgeCastling[T Text](p *Position, fen T) Castling {
	if !p.NeedsChess960() {
		return StandardCastling
	}
	claims, field := 0, 0
	for i := range len(fen) {
		if fen[i] > ' ' && (i == 0 || fen[i-1] <= ' ') {
			field++
		}
		if field == 3 && fen[i] >= 'A' {
			claims++
			if isFile(fen[i] | 0x20) {
				return Chess960Castling
			}
		}
	}
	switch {
	case p.startedShuffled(White) || p.startedShuffled(Black):
		return Chess960Castling
	case claims > p.castling.Count():
		return StaleCastling
	}
	return DoubtfulCastling
}

// startedShuffled reports whether a side's back rank is full and not the usual one,
// or holds a bishop that is not at home and has never had a way out.
func (p *Position) startedShuffled(c Color) bool {
	home := backRank(c)
	for b := p.Pieces(c, Bishop) & home &^ start.Pieces(c, Bishop); b != 0; b &= b - 1 {
		if PawnAttacks(c, b.First())&^p.Pieces(c, Pawn) == 0 {
			return true
		}
	}
	return p.ByColor(c)&home == home && (p.Pieces(c, King) != start.Pieces(c, King) || p.Pieces(c, Rook) != start.Pieces(c, Rook))
}
