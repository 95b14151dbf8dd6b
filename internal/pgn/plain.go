// Short cuts through plain moves and tags, where nearly all reading time is spent.
// They decide nothing: at anything unusual they stop, and the general code goes on.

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
	// slots is a hash table of indexes into entries, which are in order of first
	// use, so the common words lie together in the processor's cache.
	slots   [1 << slotBits]uint16
	entries [1 << (slotBits - 2)]cachedNotation // the first stays empty
	used    uint16
}

type cachedNotation struct {
	word     uint64
	notation chess.Prepared
}

const slotBits = 15

// slot returns the slot that leads to word, or the empty one where it belongs.
func (c *notationCache) slot(word uint64) (*uint16, *cachedNotation) {
	for i := word * 0x9e3779b97f4a7c15 >> (64 - slotBits); ; i++ {
		slot := &c.slots[i%uint64(len(c.slots))]
		if entry := &c.entries[int(*slot)%len(c.entries)]; entry.word == word || entry.word == 0 {
			return slot, entry
		}
	}
}

func (c *notationCache) add(word []byte, notation chess.Notation) {
	var padded [8]byte
	if len(word) >= len(padded) || int(c.used)+1 == len(c.entries) {
		return
	}
	copy(padded[:], word)
	key := binary.LittleEndian.Uint64(padded[:])
	if slot, _ := c.slot(key); *slot == 0 {
		c.used++
		*slot, c.entries[c.used] = c.used, cachedNotation{key, notation.Prepare()}
	}
}

// Eight bytes are tested at once by arithmetic on an integer. In the results,
// the high bit of a byte marks a match, and only the lowest mark is reliable.
const (
	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
)

func marksBelow(w, limit uint64) uint64 { return (w - limit*everyByte) &^ w & highBits }

func marksNonDigit(w uint64) uint64 {
	w ^= '0' * everyByte
	return (w + (0x80-10)*everyByte | w) & highBits
}

// readPlainMoves plays moves for as long as they are known words, set apart by
// spaces, line ends, move numbers and plain comments.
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
		if byte(w) == '{' {
			end := plainCommentEnd(text, i)
			if end == i {
				break
			}
			r.game.Moves = moves
			r.noteScore(text[i+1 : end-1])
			i = end
			continue
		}
		ends := marksBelow(w, ' '+1)
		_, known := r.known.slot(w & ((ends ^ (ends - 1)) >> 8))
		if ends == 0 || known.word == 0 {
			break
		}
		move := board.TryPlay(&known.notation)
		if move == chess.NoMove {
			break
		}
		moves = append(moves, move)
		i += bits.TrailingZeros64(ends)>>3 + 1
	}
	r.pos, r.game.Moves = i, moves
}

// plainCommentEnd returns the end of the comment at i, or i if it is long or
// holds a brace or a bracket that might matter.
func plainCommentEnd(text []byte, i int) int {
	for end := i + 1; end+8 <= len(text) && end < i+96; {
		w := binary.LittleEndian.Uint64(text[end:]) | 0x20*everyByte // This turns brackets into braces.
		marks := marksBelow(w^'{'*everyByte, 1) | marksBelow(w^'}'*everyByte, 1)
		if end += bits.TrailingZeros64(marks) >> 3; marks == 0 {
			continue
		}
		switch {
		case text[end] == '}':
			return end + 1
		case text[end] != ']' && !hasPrefix(text[end:], "[%"):
			return i
		}
		end++
	}
	return i
}

// plainTag reads a tag pair of the usual shape, alone on the rest of its line
// and with no quote in its value. It returns where that ends, or i for any other text.
func plainTag(text []byte, i int) (Tag, int) {
	name := i + 1
	for name < len(text) && isLetter(text[name]) {
		name++
	}
	if name == i+1 || text[i] != '[' || !hasPrefix(text[name:], ` "`) {
		return Tag{}, i
	}
	for end := name + 2; end+16 <= len(text); end += 8 {
		w := binary.LittleEndian.Uint64(text[end:])
		if marks := marksBelow(w, ' ') | marksBelow(w^'"'*everyByte, 1); marks != 0 {
			if end += bits.TrailingZeros64(marks) >> 3; hasPrefix(text[end:], `"]`) && isLineEnd(text[end+2]) {
				return Tag{text[i+1 : name], text[name+2 : end]}, end + 2
			}
			break
		}
	}
	return Tag{}, i
}
