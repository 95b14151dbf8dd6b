// A ledger lists a shard's games in a few bytes each, so that duplicates can be
// found and games counted or located without loading their moves.

package gameset

import (
	"encoding/binary"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// An Entry is one game in a ledger.
type Entry struct {
	ID     ID
	Line   int // counted from the start of the shard's text
	Plies  int
	Result chess.Result

	Checkmate, Labelled, Scored, NullMove, Forfeit bool
}

// entrySize covers the id, the line (32 bits), the plies (16 bits) and a byte of flags.
const entrySize = 15

func (e Entry) append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, uint64(e.ID))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(e.Line))
	dst = binary.LittleEndian.AppendUint16(dst, uint16(e.Plies))
	return append(dst, byte(e.Result)|flag(e.Checkmate, 4)|flag(e.Labelled, 8)|flag(e.Scored, 16)|flag(e.NullMove, 32)|flag(e.Forfeit, 64))
}

// A Ledger has an Entry for each game of a shard, and notes that only its writer understands.
type Ledger struct {
	entries []byte
	Notes   []byte
}

// Finish ends the ledger with the notes and their length, and returns it.
func (w *Writer) Finish(notes []byte) []byte {
	return binary.LittleEndian.AppendUint32(append(w.Ledger, notes...), uint32(len(notes)))
}

// ParseLedger reads what Finish returned.
func ParseLedger(data []byte) (Ledger, error) {
	if len(data) < 5 || data[0] != Version {
		return Ledger{}, errDamaged
	}
	body := data[1 : len(data)-4]
	end := int64(len(body)) - int64(binary.LittleEndian.Uint32(data[len(data)-4:]))
	if end < 0 || end%entrySize != 0 {
		return Ledger{}, errDamaged
	}
	return Ledger{body[:end], body[end:]}, nil
}

// Len returns the number of games.
func (l Ledger) Len() int { return len(l.entries) / entrySize }

// At returns the entry of the game with that index.
func (l Ledger) At(game int) Entry {
	raw := l.entries[game*entrySize:][:entrySize]
	flags := raw[14]
	return Entry{
		ID:     ID(binary.LittleEndian.Uint64(raw)),
		Line:   int(binary.LittleEndian.Uint32(raw[8:])),
		Plies:  int(binary.LittleEndian.Uint16(raw[12:])),
		Result: chess.Result(flags & 3),

		Checkmate: flags&4 != 0, Labelled: flags&8 != 0, Scored: flags&16 != 0, NullMove: flags&32 != 0, Forfeit: flags&64 != 0,
	}
}
