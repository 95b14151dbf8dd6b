// This file has what Stockfish's three formats share, and the two of them that
// store single positions. Their scores and results are the mover's.

package records

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// skipScore marks a position that is there only to keep its game whole.
const skipScore = 32002

func (r *Record) setMoverScore(score int16) {
	r.Score, r.Skip, r.overflow = score, score == skipScore, false
	switch {
	case r.Skip:
		r.Score = 0
	case r.Position.Turn() == chess.White:
	case score == math.MinInt16:
		r.Score, r.overflow = math.MaxInt16, true
	default:
		r.Score = -score
	}
}

func (r *Record) moverScore() int16 {
	score := r.Score
	if r.Position.Turn() == chess.Black {
		score = negated(score)
	}
	switch {
	case r.Skip:
		return skipScore
	case score == skipScore: // It is a mate from another format, and must not read as the mark.
		return skipScore - 1
	case r.overflow && score == -math.MaxInt16:
		return math.MinInt16
	}
	return score
}

func (r *Record) setMoverResult(result int) error {
	if result < -1 || result > 1 {
		return fmt.Errorf("the result is %d, not 1, 0 or -1", result)
	}
	r.Result = Result(1 + result*(1-2*int(r.Position.Turn())))
	return nil
}

func (r *Record) moverResult() int { return (int(r.Result) - 1) * (1 - 2*int(r.Position.Turn())) }

// A moveType is a kind of move. Each binary format numbers them in its own way.
type moveType uint8

const (
	normalMove moveType = iota
	promotion
	castling
	enPassant
)

func typeOf(m chess.Move) (t moveType, promoted uint16) {
	switch {
	case m.IsPromotion():
		return promotion, uint16(m.Promotion() - chess.Knight)
	case m.IsCastling():
		return castling, 0
	case m.IsEnPassant():
		return enPassant, 0
	}
	return normalMove, 0
}

// setMove takes the low bits of each number. Zeros stand for no move.
func (r *Record) setMove(t moveType, fromBits, toBits, promoted uint16) error {
	switch from, to := chess.Square(fromBits&63), chess.Square(toBits&63); t {
	case promotion:
		r.Move = chess.MakePromotion(from, to, chess.Knight+chess.Kind(promoted&3))
	case castling:
		r.Move = chess.MakeCastling(from, to)
	case enPassant:
		r.Move = chess.MakeEnPassant(from, to)
	default:
		r.Move = chess.MakeMove(from, to)
	}
	if r.Move == chess.NoMove {
		return nil
	}
	return r.checkMove()
}

const (
	sfbinSize      = 40
	sfbinBoardBits = 256
)

var sfbinCodec = codec{size: sfbinSize, parse: (*Record).parseSfbin, append: (*Record).appendSfbin}

var (
	// sfbinTypes is its own inverse.
	sfbinTypes = [4]moveType{normalMove, promotion, enPassant, castling}
	// sfbinRights are the rooks of K, Q, k and q.
	sfbinRights = [4]chess.Square{7, 0, 63, 56}
)

// lowBits is a stream of bits, the least significant first. It has room to be read past a damaged board's end.
type lowBits struct {
	data [64]byte
	at   uint
}

func (b *lowBits) read(width uint) uint {
	value := uint(le.Uint32(b.data[b.at/8:])) >> (b.at % 8) & (1<<width - 1)
	b.at += width
	return value
}

func (b *lowBits) write(value, width uint) {
	word := b.data[b.at/8:]
	le.PutUint32(word, uint32(word[0])|uint32(value&(1<<width-1))<<(b.at%8))
	b.at += width
}

func (r *Record) appendSfbin(dst []byte) []byte {
	var b lowBits
	pos := &r.Position
	b.write(uint(pos.Turn())|uint(pos.King(chess.White))<<1|uint(pos.King(chess.Black))<<7, 13)
	for i := range chess.NoSquare {
		if piece := pos.At(i ^ 56); piece == chess.NoPiece {
			b.at++
		} else if piece.Kind() != chess.King {
			b.write(1|uint(piece)<<1, 5)
		}
	}
	for _, rook := range sfbinRights {
		b.write(uint(pos.CastlingRooks()>>rook), 1)
	}
	if square := pos.LegalEnPassant(); square != chess.NoSquare {
		b.write(1|uint(square)<<1, 7)
	} else {
		b.at++
	}
	b.write(uint(pos.HalfmoveClock()), 6)
	b.write(uint(pos.FullmoveNumber()), 16)
	b.write(uint(pos.HalfmoveClock())>>6, 1)

	t, promoted := typeOf(r.Move)
	dst = le.AppendUint16(append(dst, b.data[:sfbinBoardBits/8]...), uint16(r.moverScore()))
	dst = le.AppendUint16(dst, uint16(r.Move.To())|uint16(r.Move.From())<<6|promoted<<12|uint16(sfbinTypes[t])<<14)
	return append(le.AppendUint16(dst, uint16(r.Ply())), byte(r.moverResult()), 0xff)
}

// A squareRun is the squares that some bits of a board hold in full: a 0 for each that is empty, or a 1 and its piece.
type squareRun struct {
	bits, squares, occupied, pieces uint8
}

const runBits = 12

// squareRuns decodes several squares at a step, and so needs no branch on what stands there.
var squareRuns = sync.OnceValue(func() *[1 << runBits]squareRun {
	var runs [1 << runBits]squareRun
	for word := range runs {
		for run := &runs[word]; run.squares < 8 && run.bits < runBits; run.squares++ {
			if rest := word >> run.bits; rest&1 == 0 {
				run.bits++
			} else if run.bits+5 <= runBits {
				run.pieces |= uint8(rest>>1&15) << (run.bits - run.squares)
				run.occupied |= 1 << run.squares
				run.bits += 5
			} else {
				break
			}
		}
	}
	return &runs
})

// readBoard reads the 62 squares that hold no king.
func (b *lowBits) readBoard() (n chess.Nibbles, err error) {
	const others = 62
	runs, squares := squareRuns(), uint(0)
	for at := b.at; squares < others; {
		// One load serves four steps, whose pieces fit in half a word.
		word := le.Uint64(b.data[at/8:]) >> (at % 8)
		var used, count uint
		var occupied, pieces uint64
		for range 4 {
			run := &runs[word&(1<<runBits-1)]
			word >>= run.bits & 63
			occupied |= uint64(run.occupied) << (count & 63)
			pieces |= uint64(run.pieces) << ((used - count) & 63)
			used, count = used+uint(run.bits), count+uint(run.squares)
		}
		before := at - b.at - squares // the bits of the pieces so far
		n.Occupied |= chess.Bitboard(occupied) << (squares & 63)
		n.Low |= pieces << before
		n.High |= pieces<<(before-64) | pieces>>(64-before)
		at, squares = at+used, squares+count
	}
	n.Occupied &= 1<<others - 1
	count := uint(n.Occupied.Count())
	if count > 30 {
		return n, errCrowded
	}
	b.at += others + 4*count
	n = withoutSpareNibbles(n)
	if (n.Low>>2&(n.Low>>1|n.Low)|n.High>>2&(n.High>>1|n.High))&nibbleOnes != 0 {
		return n, errPieceCode
	}
	return n, nil
}

func (r *Record) parseSfbin(row []byte) error {
	var b lowBits
	copy(b.data[:], row[:sfbinBoardBits/8])
	s := chess.Setup{Turn: chess.Color(b.read(1)), EnPassant: chess.NoSquare}
	white, black := chess.Square(b.read(6)), chess.Square(b.read(6))
	if white == black {
		return chess.ErrKings
	}
	board, err := b.readBoard()
	if err != nil {
		return err
	}
	rights := b.read(4)
	for i, rook := range sfbinRights {
		s.CastlingRooks |= chess.Bitboard(rights>>i&1) << rook
	}
	if b.read(1) == 1 {
		s.EnPassant = chess.Square(b.read(6))
	}
	// The clock's seventh bit was added later, after the move number.
	counters := int(b.read(23))
	s.HalfmoveClock, s.FullmoveNumber = counters&63|counters>>22<<6, counters>>6&math.MaxUint16
	if err := r.Position.SetAroundKings(board, white, black, &s); err != nil {
		return err
	}
	r.setMoverScore(int16(le.Uint16(row[32:])))
	r.setPly(int(le.Uint16(row[36:])))
	if err := r.setMoverResult(int(int8(row[38]))); err != nil {
		return err
	}
	move := le.Uint16(row[34:])
	return r.setMove(sfbinTypes[move>>14], move>>6, move, move>>12)
}

var plainCodec = codec{length: plainLength, openEnded: true, parse: (*Record).parsePlain, append: (*Record).appendPlain, filler: isBlank}

func isBlank(row []byte) bool { return len(bytes.TrimSpace(row)) == 0 }

// plainNoMove is what Stockfish makes of a move of all zeros.
const plainNoMove = "a1a1"

func (r *Record) appendPlain(dst []byte) []byte {
	dst = append(r.Position.AppendFEN(append(dst, "fen "...), 0), "\nmove "...)
	if r.Move == chess.NoMove {
		dst = append(dst, plainNoMove...)
	} else {
		dst = r.Move.AppendUCI(dst, false)
	}
	dst = strconv.AppendInt(append(dst, "\nscore "...), int64(r.moverScore()), 10)
	dst = strconv.AppendInt(append(dst, "\nply "...), int64(r.Ply()), 10)
	dst = strconv.AppendInt(append(dst, "\nresult "...), int64(r.moverResult()), 10)
	return append(dst, "\ne\n"...)
}

// plainLength finds the line "e". A row that lacks it ends before the next "fen", which so stays sound.
func plainLength(data []byte) int {
	for n, begun := 0, false; ; {
		length := lineLength(data[n:])
		line := bytes.TrimSpace(data[n : n+length])
		isFEN := bytes.HasPrefix(line, []byte("fen "))
		switch {
		case length == 0:
			return 0
		case string(line) == "e":
			return n + length
		case isFEN && begun:
			return n
		}
		n, begun = n+length, begun || isFEN
	}
}

var plainKeys = [...]string{"fen", "move", "score", "ply", "result"}

var errPlainShape = errors.New(`expected a line each for "fen", "move", "score", "ply" and "result", and then "e"`)

func (r *Record) parsePlain(row []byte) error {
	var values [len(plainKeys)][]byte
	var places [len(plainKeys)]int
	at, ended := 0, false
	for line := range bytes.Lines(row) {
		key, value, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
		i := 0
		for i < len(plainKeys) && plainKeys[i] != string(key) {
			i++
		}
		if i < len(plainKeys) && values[i] == nil {
			values[i], places[i] = bytes.TrimSpace(value), at
		} else {
			ended = string(key) == "e"
			if !ended && len(key) > 0 {
				return faultAt{at, errPlainShape}
			}
		}
		at += len(line)
	}
	for i, value := range values {
		if value == nil || !ended {
			return errPlainShape
		}
		if err := r.setPlain(plainKeys[i], value); err != nil {
			return faultAt{places[i], err}
		}
	}
	return nil
}

func (r *Record) setPlain(key string, value []byte) (err error) {
	switch {
	case key == "fen":
		r.Position, err = chess.ParseFEN(value)
		return err
	case key == "move" && (string(value) == plainNoMove || string(value) == "0000" || string(value) == "(none)"):
		r.Move = chess.NoMove
		return nil
	case key == "move":
		if r.Move, err = chess.ParseMove(&r.Position, value); err != nil {
			return fmt.Errorf("the move %.20q is illegal in %s", value, r.Position.FEN())
		}
		return nil
	}
	switch n, err := strconv.Atoi(string(value)); {
	case err == nil && key == "result":
		return r.setMoverResult(n)
	case err == nil && key == "score" && n == int(int16(n)):
		r.setMoverScore(int16(n))
	case err == nil && key == "ply" && n == int(uint16(n)):
		r.setPly(n)
	default:
		return fmt.Errorf("the %s %.20q is not a whole number of 16 bits", key, value)
	}
	return nil
}
