// Forsyth-Edwards notation.

package chess

import (
	"errors"
	"fmt"
	"math/bits"
	"strconv"
)

// StartFEN is the usual start position.
const StartFEN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

// Text is what the parsers take, so that neither form has to be copied.
type Text interface{ ~string | ~[]byte }

// ParseFEN reads a FEN of four to six fields, with X-FEN or Shredder castling.
// A position that cannot occur gives one of the errors of Setup.Position.
func ParseFEN[T Text](fen T) (Position, error) {
	var p Position
	if err := parseFEN(&p, fen); err != nil {
		return Position{}, err
	}
	return p, nil
}

// boardWindow is how many bytes the assembly loads, whatever the length of the board.
const boardWindow = 65

// SetFEN is ParseFEN in place. After an error the position must not be used.
func (p *Position) SetFEN(fen []byte) error {
	if quickBits && cap(fen) >= boardWindow {
		var bit planes
		if occupied, size := readBoardAVX2((*[boardWindow]byte)(fen[:boardWindow]), len(fen), &bit); size > 0 {
			p.setPlanes(occupied, &bit)
			return parseState(p, fen[size:], nil)
		}
	}
	return parseFEN(p, fen)
}

func parseFEN[T Text](p *Position, fen T) error {
	fen = fen[skipSpace(fen, 0):]
	board := emptySetup.Board
	size, wellFormed := readBoard(&board, fen)
	if !wellFormed {
		return parseState(p, fen[size:], boardFault(fen[:size]))
	}
	p.setBoard(&board)
	return parseState(p, fen[size:], nil)
}

func skipSpace[T Text](text T, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
	}
	return i
}

// nextField returns the field at or after i, which is empty at the end, and where it ends.
func nextField[T Text](text T, i int) (field T, end int) {
	start := skipSpace(text, i)
	for end = start; end < len(text) && text[end] > ' '; {
		end++
	}
	return text[start:end], end
}

var errBoardShape = errors.New("the board does not have 8 ranks of 8 squares")

// pieceOfLetter holds a piece plus one, so that zero means none.
var pieceOfLetter = [256]Piece{'P': 1, 'N': 2, 'B': 3, 'R': 4, 'Q': 5, 'K': 6, 'p': 9, 'n': 10, 'b': 11, 'r': 12, 'q': 13, 'k': 14}

// A boardStep is what one character of a FEN's board does.
type boardStep struct {
	piece   Piece
	squares uint8 // that it covers; more than the board has, if it does not belong there
	slash   uint16
}

var boardSteps = func() (steps [256]boardStep) {
	for c := range steps {
		switch step := &steps[c]; {
		case pieceOfLetter[c] != 0:
			*step = boardStep{piece: pieceOfLetter[c] - 1, squares: 1}
		case isRank(byte(c)):
			*step = boardStep{piece: NoPiece, squares: uint8(c - '0')}
		case c == '/':
			*step = boardStep{piece: NoPiece, slash: 1}
		default:
			*step = boardStep{piece: NoPiece, squares: 65}
		}
	}
	return steps
}()

// readBoard reads the first field of a FEN, and returns its length. Pieces, digits and slashes
// come in no order that a processor could predict, so all take the same steps and the shape is judged at the end.
// Inlined, its loop would lose its registers to the caller.
//
//go:noinline
func readBoard[T Text](board *[64]Piece, text T) (size int, wellFormed bool) {
	var squares, slashes, slashPlaces uint64
	for ; size < len(text) && text[size] > ' '; size++ {
		step := &boardSteps[text[size]]
		board[squares&63^56] = step.piece
		slashes += uint64(step.slash)
		slashPlaces |= uint64(step.slash) << (squares & 63)
		squares += uint64(step.squares)
	}
	return size, squares == 64 && slashes == 7 && slashPlaces == uint64(FileA&^Rank1)
}

func boardFault[T Text](board T) error {
	for i := range len(board) {
		if boardSteps[board[i]].squares > 8 {
			return fmt.Errorf("%q is not a piece", board[i])
		}
	}
	return errBoardShape
}

// parseState reads what follows the board. A fault of the board waits until the text has shown that it has a FEN's fields.
func parseState[T Text](p *Position, text T, boardFault error) error {
	turn, i := nextField(text, 0)
	rights, i := nextField(text, i)
	passed, i := nextField(text, i)
	clock, i := nextField(text, i)
	number, i := nextField(text, i)
	if len(passed) == 0 || skipSpace(text, i) < len(text) {
		return errors.New("a FEN has four to six fields")
	}
	if boardFault != nil {
		return boardFault
	}
	// The mover cannot be predicted, so it takes no branch.
	mover := Color(turn[0]&1 ^ 1)
	if len(turn) != 1 || turn[0]|0x20 != "wb"[mover] {
		return fmt.Errorf("the side to move is %.20q, not w or b", string(turn))
	}
	var castling Bitboard
	for i := range len(rights) {
		rook, ok := p.claimedRook(rights[i])
		if !ok {
			return fmt.Errorf("%.20q is not a set of castling rights", string(rights))
		}
		castling |= rook
	}
	enPassant := NoSquare
	if len(passed) == 2 && isFile(passed[0]) && isRank(passed[1]) {
		enPassant = squareOf(passed[0], passed[1])
	} else if len(passed) != 1 || passed[0] != '-' {
		return fmt.Errorf("%.20q is not an en-passant square", string(passed))
	}
	halfmove, ok := parseCounter(clock)
	if !ok {
		return badCounter(string(clock))
	}
	fullmove, ok := parseCounter(number)
	if !ok {
		return badCounter(string(number))
	}
	return p.complete(mover, castling, enPassant, halfmove, fullmove)
}

func badCounter(text string) error { return fmt.Errorf("the move counter %.20q is not a number", text) }

// claimedRook reads one letter of the castling field. K and Q name the outermost rook, if there is one.
func (p *Position) claimedRook(letter byte) (rook Bitboard, ok bool) {
	if letter == '-' {
		return 0, true
	}
	side := Color(letter >> 5 & 1)
	rooks := p.Pieces(side, Rook) & backRank(side)
	switch lower := letter | 0x20; {
	case isFile(lower):
		return MakeSquare(int(lower-'a'), 7*int(side)).Bit(), true
	case lower != 'k' && lower != 'q':
		return 0, false
	case lower == 'k' && rooks > p.Pieces(side, King):
		return rooks.last().Bit(), true
	case lower == 'q':
		return rooks & -rooks & (p.Pieces(side, King) - 1), true
	}
	return 0, true
}

func parseCounter[T Text](text T) (n int, ok bool) {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return 0, false
		}
		n = min(n*10+int(text[i]-'0'), 1<<20)
	}
	return n, true
}

// A FENStyle chooses among the ways to write a FEN. The zero style has six
// fields, X-FEN castling, and an en-passant square only if the capture is legal.
type FENStyle uint8

// The departures from the zero style, which can be combined.
const (
	AlwaysEnPassant FENStyle = 1 << iota // name the square after every double push
	Shredder                             // name castling rooks by their files
	NoCounters                           // four fields, as in EPD
)

// FEN returns the position in the zero style.
func (p *Position) FEN() string { return string(p.AppendFEN(make([]byte, 0, 96), 0)) }

// AppendFEN appends the position.
func (p *Position) AppendFEN(dst []byte, style FENStyle) []byte {
	dst = p.appendBoard(dst)
	dst = append(dst, ' ', "wb"[p.turn&1], ' ')
	dst = append(p.appendCastling(dst, style), ' ')
	if p.enPassant != NoSquare && (style&AlwaysEnPassant != 0 || p.enPassantCapturers() != 0) {
		dst = p.enPassant.Append(dst)
	} else {
		dst = append(dst, '-')
	}
	if style&NoCounters != 0 {
		return dst
	}
	dst = strconv.AppendUint(append(dst, ' '), uint64(p.halfmove), 10)
	return strconv.AppendUint(append(dst, ' '), uint64(p.fullmove), 10)
}

func (p *Position) appendBoard(dst []byte) []byte {
	// With the ranks flipped, squares come in the order of the text. A digit is
	// always stored and then kept or overwritten, which avoids a branch.
	var text [128]byte
	n, occupied := uint(0), uint64(p.Occupied().Flip())
	for first := uint(0); first < 64; first += 8 {
		next := uint(0)
		for rank := uint8(occupied >> first); rank != 0; rank &= rank - 1 {
			file := uint(bits.TrailingZeros8(rank))
			text[n&127] = '0' + byte(file-next)
			n += (file - next + 7) >> 3
			text[n&127] = p.board[(first+file)&63^56].Letter()
			n, next = n+1, file+1
		}
		text[n&127] = '0' + byte(8-next)
		n += (15 - next) >> 3
		text[n&127] = '/'
		n++
	}
	return append(dst, text[:n-1]...)
}

func (p *Position) appendCastling(dst []byte, style FENStyle) []byte {
	if p.castling == 0 {
		return append(dst, '-')
	}
	for c := range Color(2) {
		king, rooks := p.King(c), p.Pieces(c, Rook)&backRank(c)
		for rights := p.castling & rooks; rights != 0; rights &^= rights.last().Bit() {
			rook := rights.last()
			letter := 'A' + byte(rook.File())
			switch {
			case style&Shredder != 0:
			case rook > king && rook == rooks.last():
				letter = 'K'
			case rook < king && rook == rooks.First():
				letter = 'Q'
			}
			dst = append(dst, letter|byte(c)<<5)
		}
	}
	return dst
}
