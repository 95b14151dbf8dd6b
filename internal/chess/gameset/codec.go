// The bytes of a shard. After a byte for the version, each game is:
//
//	flags    1 byte: result (2 bits), ending (2 bits), labelled, Chess960
//	id       8 bytes
//	moves    2 bytes each
//	start    a FEN, or nothing for the usual start
//	scores   for each move a byte (kind, plus 4 if after the move), then a varint if searched
//	header   the tags as written
//
// Integers are little-endian, and each of the last four fields follows its length as a uvarint.

package gameset

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
)

const (
	labelledFlag = 1 << 4
	chess960Flag = 1 << 5
	afterFlag    = 1 << 2
)

var errDamaged = errors.New("a stored shard of games is damaged or of another version")

// A Writer encodes a shard and its ledger.
type Writer struct {
	Shard, Ledger []byte
	// KeepForfeits lets the result of a forfeit label rows.
	KeepForfeits bool
	scratch      []byte
}

// NewWriter returns a writer that appends to two empty buffers.
func NewWriter(shard, ledger []byte) *Writer {
	return &Writer{Shard: append(shard, Version), Ledger: append(ledger, Version)}
}

var (
	usualStart     = chess.Start()
	usualStartHash = usualStart.Hash()
)

// Add appends a game that was not rejected, and returns its entry in the ledger.
func (w *Writer) Add(g *pgn.Game) Entry {
	ending := g.End.Mate()
	entry := Entry{Line: g.Line, Plies: len(g.Moves), Checkmate: ending == chess.Checkmate}
	entry.Labelled = ending.Allows(g.Result, g.End.Turn())
	entry.Forfeit = g.Forfeit && entry.Labelled
	entry.Labelled = entry.Labelled && (!entry.Forfeit || w.KeepForfeits)
	entry.Result, entry.Scored, entry.NullMove = g.Result, g.Scores.Any(), g.NullMove

	moves := slices.Grow(w.scratch[:0], 2*len(g.Moves))[:2*len(g.Moves)]
	encodeMoves(moves, g.Moves)
	usual, seed := g.Start == usualStart, usualStartHash
	if !usual {
		seed = g.Start.Hash()
	}
	entry.ID = ID(xxh3.HashSeed(moves, seed))
	out := append(w.Shard, byte(g.Result)|byte(ending)<<2|flag(entry.Labelled, labelledFlag)|flag(g.Chess960, chess960Flag))
	out = appendField(binary.LittleEndian.AppendUint64(out, uint64(entry.ID)), moves)

	field := moves[:0]
	if !usual {
		field = g.Start.AppendFEN(field, chess.Shredder|chess.AlwaysEnPassant)
	}
	out = appendField(out, field)
	w.scratch = appendScores(field[:0], g.Scores)
	w.Shard = appendField(appendField(out, w.scratch), g.Header)
	w.Ledger = entry.append(w.Ledger)
	return entry
}

// encodeMoves and decodeMoves take four moves at a step, which the compiler joins into one load or store.
func encodeMoves(dst []byte, moves []chess.Move) {
	for ; len(moves) >= 4 && len(dst) >= 8; moves, dst = moves[4:], dst[8:] {
		binary.LittleEndian.PutUint64(dst, uint64(moves[0])|uint64(moves[1])<<16|uint64(moves[2])<<32|uint64(moves[3])<<48)
	}
	for i, move := range moves {
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(move))
	}
}

func decodeMoves(moves []chess.Move, src []byte) {
	for ; len(moves) >= 4 && len(src) >= 8; moves, src = moves[4:], src[8:] {
		four := binary.LittleEndian.Uint64(src)
		moves[0], moves[1], moves[2], moves[3] = chess.Move(four), chess.Move(four>>16), chess.Move(four>>32), chess.Move(four>>48)
	}
	for i := range moves {
		moves[i] = chess.Move(binary.LittleEndian.Uint16(src[2*i:]))
	}
}

func flag(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}

func appendField(dst, field []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

func appendScores(dst []byte, scores pgn.Scores) []byte {
	for _, score := range scores {
		dst = append(dst, byte(score.Kind)|flag(score.After, afterFlag))
		if score.Searched() {
			dst = binary.AppendVarint(dst, int64(score.Value))
		}
	}
	return dst
}

// Decode calls visit for every game of a shard that is not in skip, and stops
// at the first error. The game is valid only during the call.
func Decode(shard []byte, skip Mask, visit func(*Game) error) error {
	if len(shard) == 0 || shard[0] != Version {
		return errDamaged
	}
	var g Game
	for index, rest := 0, shard[1:]; len(rest) > 0; index++ {
		var stored record
		var ok bool
		rest, ok = stored.cut(rest)
		if !ok {
			return errDamaged
		}
		if skip.Has(index) {
			continue
		}
		g.Index = index
		if !stored.decode(&g) {
			return errDamaged
		}
		if err := visit(&g); err != nil {
			return err
		}
	}
	return nil
}

// A record is a game's fields, still encoded.
type record struct {
	flags                        byte
	id                           ID
	moves, start, scores, header []byte
}

func (r *record) cut(data []byte) (rest []byte, ok bool) {
	if len(data) < 9 {
		return nil, false
	}
	r.flags, r.id, data = data[0], ID(binary.LittleEndian.Uint64(data[1:])), data[9:]
	for _, field := range []*[]byte{&r.moves, &r.start, &r.scores, &r.header} {
		size, n := binary.Uvarint(data)
		if n <= 0 || size > uint64(len(data)-n) {
			return nil, false
		}
		*field, data = data[n:n+int(size)], data[n+int(size):]
	}
	return data, true
}

func (r *record) decode(g *Game) (ok bool) {
	g.ID, g.Result, g.Ending = r.id, chess.Result(r.flags&3), chess.Ending(r.flags>>2&3)
	g.Labelled, g.Chess960 = r.flags&labelledFlag != 0, r.flags&chess960Flag != 0
	g.header, g.tags = r.header, g.tags[:0]

	g.Moves = slices.Grow(g.Moves[:0], len(r.moves)/2)[:len(r.moves)/2]
	decodeMoves(g.Moves, r.moves)
	g.Scores = g.Scores[:0]
	for data := r.scores; len(data) > 0; {
		score := pgn.Score{Kind: pgn.ScoreKind(data[0] & 3), After: data[0]&afterFlag != 0}
		data = data[1:]
		if score.Searched() {
			value, n := binary.Varint(data)
			if n <= 0 {
				return false
			}
			score.Value, data = int32(value), data[n:]
		}
		g.Scores = append(g.Scores, score)
	}
	var err error
	g.Start = usualStart
	if len(r.start) > 0 {
		g.Start, err = chess.ParseFEN(r.start)
	}
	return err == nil
}
