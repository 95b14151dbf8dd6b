// The tight loop over plain moves, where nearly all reading time is spent.
// It decides nothing: at anything unusual it stops, and readMovetext goes on.

package pgn

import (
	"encoding/binary"
	"math/bits"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A notationCache maps the text of a move, as one integer, to its parsed form.
// Real games use a few thousand different words, so this replaces the
// unpredictable branches of parsing by one look-up.
type notationCache struct {
	slots [1 << cacheBits]cachedNotation
	used  int
}

type cachedNotation struct {
	word     uint64
	notation chess.Notation
}

const cacheBits = 14

// slot returns the place that holds word, or the empty one where it belongs.
func (c *notationCache) slot(word uint64) *cachedNotation {
	for i := word * 0x9e3779b97f4a7c15 >> (64 - cacheBits); ; i++ {
		if s := &c.slots[i%(1<<cacheBits)]; s.word == word || s.word == 0 {
			return s
		}
	}
}

func (c *notationCache) add(word []byte, notation chess.Notation) {
	var padded [8]byte
	if len(word) >= len(padded) || c.used >= len(c.slots)/2 {
		return
	}
	copy(padded[:], word)
	key := binary.LittleEndian.Uint64(padded[:])
	if s := c.slot(key); s.word == 0 {
		*s = cachedNotation{key, notation}
		c.used++
	}
}

// Eight bytes are tested at once by arithmetic on an integer. In the results,
// the high bit of a byte marks a match, and only the lowest mark is reliable.
const (
	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
)

func marksSpace(w uint64) uint64 { return (w - (' '+1)*everyByte) &^ w & highBits }

func marksNonDigit(w uint64) uint64 {
	w ^= '0' * everyByte
	return (w + (0x80-10)*everyByte | w) & highBits
}

// readPlainMoves plays moves for as long as they are known words, set apart by
// single spaces, line ends and move numbers.
func (r *Reader) readPlainMoves() {
	text, i := r.text, r.pos
	board, moves := &r.game.End, r.game.Moves
	for i+16 <= len(text) && len(moves) < MaxPlies {
		w := binary.LittleEndian.Uint64(text[i:])
		if c := byte(w); c < 'A' {
			if c == ' ' || c == '\r' || c == '\n' {
				i++
				continue
			}
			digits := uint(bits.TrailingZeros64(marksNonDigit(w))) &^ 7
			// Move 1 after a blank line may start the next game.
			if byte(w>>(digits&63)) != '.' || c == '0' || c == '1' && digits == 8 && len(moves) >= 2 {
				break
			}
			i += int(digits>>3) + 1
			continue
		}
		ends := marksSpace(w)
		known := r.known.slot(w & ((ends ^ (ends - 1)) >> 8))
		if ends == 0 || known.word == 0 {
			break
		}
		move := board.TryPlay(known.notation)
		if move == chess.NoMove {
			break
		}
		moves = append(moves, move)
		i += bits.TrailingZeros64(ends)>>3 + 1
	}
	r.pos, r.game.Moves = i, moves
}
