// Moves as text: algebraic notation in its many spellings, and coordinates.

package chess

import "errors"

// The reasons why text gives no move.
var (
	ErrNotAMove      = errors.New("unreadable move")
	ErrIllegalMove   = errors.New("illegal move")
	ErrAmbiguousMove = errors.New("ambiguous move")
)

// A Notation is a written move that has not yet met a position.
type Notation struct {
	from      Bitboard // where the text allows the piece to stand
	to        Square
	kind      Kind // NoKind for coordinates, which do not say
	promotion Kind
	form      form
}

type form uint8

const (
	ordinary form = iota
	promoting
	coordinates
	castlingShort
	castlingLong
)

// ParseMove finds the legal move that text names, in standard or long algebraic
// notation or in UCI coordinates. Marks for check and capture are not verified.
func ParseMove[T Text](p *Position, text T) (Move, error) {
	n, ok := ParseNotation(text)
	if !ok {
		return NoMove, ErrNotAMove
	}
	return p.Resolve(n)
}

// ParseNotation reads the text of a move, and reports whether it has the shape of one.
func ParseNotation[T Text](text T) (Notation, bool) {
	var letters [8]byte
	n := 0
	for i := range len(text) {
		switch c := text[i]; c {
		case 'x', 'X', ':', '-', '=', '+', '#', '!', '?':
		default:
			if n == len(letters) {
				return Notation{}, false
			}
			letters[n] = c
			n++
		}
	}
	switch string(letters[:n]) {
	case "OO", "00", "oo":
		return Notation{form: castlingShort}, true
	case "OOO", "000", "ooo":
		return Notation{form: castlingLong}, true
	}
	return parseLetters(letters[:n])
}

// parseLetters reads [piece] [file] [rank] square [promotion].
func parseLetters(text []byte) (Notation, bool) {
	n := Notation{from: ^Bitboard(0), kind: NoKind, promotion: NoKind}
	if len(text) > 2 && !isRank(text[len(text)-1]) {
		n.promotion, n.form = (pieceOfLetter[text[len(text)-1]] - 1).Kind(), promoting
		if n.promotion < Knight || n.promotion > Queen {
			return n, false
		}
		text = text[:len(text)-1]
	}
	end := len(text) - 2
	if end < 0 || !isFile(text[end]) || !isRank(text[end+1]) {
		return n, false
	}
	n.to, text = squareOf(text[end], text[end+1]), text[:end]
	if len(text) > 0 && text[0] < 'a' && pieceOfLetter[text[0]] != 0 {
		n.kind, text = (pieceOfLetter[text[0]] - 1).Kind(), text[1:]
	}
	if len(text) > 0 && isFile(text[0]) {
		n.from, text = FileA<<(text[0]-'a'), text[1:]
	} else if n.kind == NoKind || n.kind == Pawn {
		n.from = FileA << n.to.File()
	}
	if len(text) > 0 && isRank(text[0]) {
		n.from, text = n.from&(Rank1<<(8*(text[0]-'1'))), text[1:]
	}
	switch {
	case n.kind == NoKind && end == 2:
		n.form = coordinates
	case n.kind == NoKind:
		n.kind = Pawn
	}
	return n, len(text) == 0
}

// Resolve finds the one legal move that fits the notation.
func (p *Position) Resolve(n Notation) (Move, error) {
	switch n.form {
	case castlingShort:
		return p.resolveCastling(^(p.King(p.turn).Bit() - 1))
	case castlingLong:
		return p.resolveCastling(p.King(p.turn).Bit() - 1)
	case coordinates:
		n.kind = p.At(n.from.First()).Kind()
		if rooks := p.castlingRooksMeant(n); rooks != 0 {
			return p.resolveCastling(rooks)
		}
	}
	promotes := n.kind == Pawn && endRanks.Has(n.to)
	if promotes != (n.promotion != NoKind) || p.ByColor(p.turn).Has(n.to) {
		return NoMove, ErrIllegalMove
	}
	found := NoMove
	for b := p.candidates(n); b != 0; b &= b - 1 {
		if m := p.legalMove(b.First(), n); m != NoMove && found != NoMove {
			return NoMove, ErrAmbiguousMove
		} else if m != NoMove {
			found = m
		}
	}
	if found == NoMove {
		return NoMove, ErrIllegalMove
	}
	return found, nil
}

// candidates returns the pieces that could make the move on an empty board.
func (p *Position) candidates(n Notation) Bitboard {
	return origins[MakePiece(p.turn, n.kind)&15][n.to&63] & n.from & p.Pieces(p.turn, n.kind)
}

// legalMove returns a candidate's move, or NoMove.
func (p *Position) legalMove(from Square, n Notation) Move {
	if n.kind == Pawn {
		captures := from.File() != n.to.File()
		if captures && n.to == p.enPassant && p.enPassantCapturers().Has(from) {
			return MakeEnPassant(from, n.to)
		}
		if captures != p.Occupied().Has(n.to) {
			return NoMove
		}
	}
	switch {
	case Between(from, n.to)&p.Occupied() != 0 || !p.KeepsKingSafe(from, n.to):
		return NoMove
	case n.promotion != NoKind:
		return MakePromotion(from, n.to, n.promotion)
	}
	return MakeMove(from, n.to)
}

// castlingRooksMeant returns where the rook must be if the coordinates spell
// castling: as king takes rook, or as the king's long step to the c- or g-file.
func (p *Position) castlingRooksMeant(n Notation) Bitboard {
	king := p.King(p.turn)
	switch {
	case n.from != king.Bit() || n.promotion != NoKind || n.to.Rank() != king.Rank():
		return 0
	case p.Pieces(p.turn, Rook).Has(n.to):
		return n.to.Bit()
	case n.to.File() == 6 && n.to > king+1:
		return ^(n.from - 1)
	case n.to.File() == 2 && n.to+1 < king:
		return n.from - 1
	}
	return 0
}

func (p *Position) resolveCastling(among Bitboard) (Move, error) {
	if rook := among & p.castling & p.ByColor(p.turn); rook != 0 {
		if m, ok := p.castleWith(rook.First()); ok {
			return m, nil
		}
	}
	return NoMove, ErrIllegalMove
}

// SAN returns what AppendSAN appends.
func (p *Position) SAN(m Move) string { return string(p.AppendSAN(nil, m)) }

// AppendSAN appends a legal move in standard algebraic notation, with + or #.
func (p *Position) AppendSAN(dst []byte, m Move) []byte {
	switch {
	case m.IsCastling() && m.To() > m.From():
		dst = append(dst, "O-O"...)
	case m.IsCastling():
		dst = append(dst, "O-O-O"...)
	default:
		dst = p.appendMover(dst, m)
		if p.IsCapture(m) {
			dst = append(dst, 'x')
		}
		dst = m.To().Append(dst)
		if m.IsPromotion() {
			dst = append(dst, '=', Piece(m.Promotion()).Letter())
		}
	}
	next := *p
	next.Play(m)
	switch {
	case !next.InCheck():
		return dst
	case next.HasMoves():
		return append(dst, '+')
	}
	return append(dst, '#')
}

// appendMover appends as much as it takes to tell which piece moves.
func (p *Position) appendMover(dst []byte, m Move) []byte {
	from, kind := m.From(), p.At(m.From()).Kind()
	if kind == Pawn {
		if p.IsCapture(m) {
			dst = append(dst, 'a'+byte(from.File()))
		}
		return dst
	}
	dst = append(dst, Piece(kind).Letter())
	others := Notation{from: ^from.Bit(), to: m.To(), kind: kind, promotion: NoKind}
	var rivals Bitboard
	for b := p.candidates(others); b != 0; b &= b - 1 {
		if p.legalMove(b.First(), others) != NoMove {
			rivals |= b.First().Bit()
		}
	}
	switch {
	case rivals == 0:
		return dst
	case rivals&(FileA<<from.File()) == 0:
		return append(dst, 'a'+byte(from.File()))
	case rivals&(Rank1<<(from&56)) == 0:
		return append(dst, '1'+byte(from.Rank()))
	}
	return from.Append(dst)
}
