// Short cuts through plain moves and tags, where nearly all reading time is spent.
// They decide nothing: at anything unusual they stop, and the general code goes on.

package pgn

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// movers maps the text before a move's target square, as one integer, to its
// parsed form. One look-up replaces the unpredictable branches of parsing, and
// the table is small enough to stay in the processor's first cache.
var movers [1 << moverBits]knownMover

type knownMover struct {
	text  uint64
	mover chess.Mover
}

// moverFactor was found to give each mover a slot of its own.
const moverBits, moverFactor = 9, 0x1259f83f

func moverSlot(text uint64) uint32 { return uint32(text) * moverFactor >> (32 - moverBits) }

var castlingShort, castlingLong chess.Notation

func usualMovers() []string {
	texts := []string{"", "ax", "bx", "cx", "dx", "ex", "fx", "gx", "hx"}
	for _, piece := range strings.Fields("N B R Q K") {
		for _, origin := range append(strings.Split("abcdefgh12345678", ""), "") {
			texts = append(texts, piece+origin, piece+origin+"x")
		}
	}
	return texts
}

func init() {
	for _, text := range usualMovers() {
		var padded [8]byte
		copy(padded[:], text)
		key := wordAt(padded[:], 0)
		slot := &movers[moverSlot(key)]
		slot.text, slot.mover = key, chess.ParseMover(text)
	}
	castlingShort, _ = chess.ParseNotation("O-O")
	castlingLong, _ = chess.ParseNotation("O-O-O")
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

func marksNonLetter(w uint64) uint64 {
	lower := w | 0x20*everyByte
	return ((lower - 'a'*everyByte) | (lower + (0x7f-'z')*everyByte) | w) & highBits
}

// wordAt returns the eight bytes at i. The full slice expression spares the compiler a guard.
func wordAt(text []byte, i int) uint64 { return binary.LittleEndian.Uint64(text[i : i+8 : i+8]) }

// A run is moves that have been read and not yet played. Two short loops are
// faster than one that does both jobs.
type run struct {
	written [runSize]chess.Notation
	starts  [runSize]int // where each stands in the text
}

const runSize = 256

// readPlainMoves plays moves for as long as they are in the usual notation, set apart by
// spaces, line ends, move numbers and plain comments.
func (r *Reader) readPlainMoves() {
	g := &r.game
	for {
		before, count := len(g.Moves), 0
		room := min(runSize, MaxPlies-before)
		for {
			count = r.readRun(count, room)
			end := plainCommentEnd(r.text, r.pos)
			if end == r.pos {
				break
			}
			if comment := r.text[r.pos+1 : end-1]; !r.notePlainScore(comment, before+count) {
				r.noteScore(comment, before+count)
			}
			r.pos = end
		}
		if count == 0 {
			return
		}
		g.Moves = slices.Grow(g.Moves, count)
		played := g.End.PlayAll(r.run.written[:count], g.Moves[before:before+count])
		g.Moves = g.Moves[:before+played]
		if played < count {
			r.pos = r.run.starts[played]
		}
		if played < runSize {
			return
		}
	}
}

// readRun adds to the count of moves in the run, up to room, and returns the new count.
func (r *Reader) readRun(count, room int) int {
	text, i, written := r.text, r.pos, r.run.written[:room]
	for {
		if hasBMI && !r.portable {
			i, count = readUsualBMI(text, i, &r.run, count, len(written))
		}
		if uint(count) >= uint(len(written)) || i+16 > len(text) {
			break
		}
		w := wordAt(text, i)
		if c := byte(w); c < 'A' {
			// Each case steps by a constant, which need not wait for the text to load.
			switch others := marksNonDigit(w); {
			case c == ' ' || c == '\n':
				i++
			case c == '0':
				goto done
			case uint16(others) == 0 && byte(w>>16) == '.':
				i += 3
			case c == '\r' || c == '.':
				i++
			case byte(others) == 0 && byte(w>>8) == '.' && (c != '1' || len(r.game.Moves)+count == 0 || byte(w>>16) == '.'): // Move 1 may start the next game.
				i += 2
			case others<<40 == 0 && byte(w>>24) == '.':
				i += 4
			default:
				goto done
			}
			continue
		}
		ends := marksBelow(w, ' '+1)
		if ends == 0 {
			break
		}
		size := uint(bits.TrailingZeros64(ends)) &^ 7 // in bits, like the shifts below
		target := size - 16
		if byte(w>>((size-8)&63)) == '+' {
			target = size - 24
		}
		square, before := uint16(w>>(target&63))-('1'<<8|'a'), w&(1<<(target&63)-1)
		if known := &movers[moverSlot(before)]; known.text == before && square&0xf8f8 == 0 && target < 32 {
			written[count] = known.mover.To(chess.Square(square | square>>5))
		} else if word := text[i : i+int(size>>3)]; string(word) == "O-O" {
			written[count] = castlingShort
		} else if string(word) == "O-O-O" {
			written[count] = castlingLong
		} else {
			break
		}
		r.run.starts[uint(count)%runSize] = i
		count++
		i += int(size>>3) + 1
	}
done:
	r.pos = i
	return count
}

// notePlainScore is noteScore for a comment that starts like +0.31/14, after a move whose predecessors all have their entry.
func (r *Reader) notePlainScore(comment []byte, moves int) bool {
	g := &r.game
	if len(comment) < 7 || len(g.Scores) != moves-1 || r.Side == WhiteSide || r.Turned {
		return false
	}
	sign, pawns, tenths, hundredths := comment[0], comment[1]-'0', comment[3]-'0', comment[4]-'0'
	if sign != '+' && sign != '-' || comment[2] != '.' || comment[5] != '/' || max(pawns, tenths, hundredths, comment[6]-'0') > 9 {
		return false
	}
	// The signs lie on either side of the comma in ASCII.
	forMover := (int32(pawns)*100 + int32(tenths)*10 + int32(hundredths)) * (',' - int32(sign))
	if forMover == 0 && comment[6] <= '1' {
		return false // It may be a book move's.
	}
	mover := int32(g.Start.Turn()) ^ int32(len(g.Scores)&1)
	g.Scores, r.doubts.understood = append(g.Scores, Score{Value: forMover * (1 - 2*mover), Kind: Centipawns}), true
	return true
}

// plainCommentEnd returns the end of the comment at i, or i if there is none,
// or it is long or holds a brace or a bracket that might matter.
func plainCommentEnd(text []byte, i int) int {
	if at(text, i) != '{' {
		return i
	}
	for end := i + 1; end+8 <= len(text) && end < i+96; {
		w := wordAt(text, end) | 0x20*everyByte // This turns brackets into braces.
		marks := marksBelow(w^'{'*everyByte, 1) | marksBelow(w^'}'*everyByte, 1)
		end += bits.TrailingZeros64(marks) >> 3
		if marks == 0 {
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

// plainTag finds a tag pair of the usual shape, alone on the rest of its line and with no
// quote in its value. It returns where the name and the pair end, which is i for any other text.
func plainTag(text []byte, i int) (nameEnd, end int) {
	if i+32 > len(text) || text[i] != '[' {
		return i, i
	}
	marks := marksNonLetter(wordAt(text, i+1))
	nameEnd = i + 1 + bits.TrailingZeros64(marks)>>3
	if marks == 0 {
		nameEnd += bits.TrailingZeros64(marksNonLetter(wordAt(text, nameEnd))) >> 3
	}
	if nameEnd == i+1 || uint16(wordAt(text, nameEnd)) != ' '|'"'<<8 {
		return i, i
	}
	for end := nameEnd + 2; end+16 <= len(text); end += 8 {
		w := wordAt(text, end)
		if marks := marksBelow(w, ' ') | marksBelow(w^'"'*everyByte, 1); marks != 0 {
			end += bits.TrailingZeros64(marks) >> 3
			w = wordAt(text, end)
			if uint16(w) == '"'|']'<<8 && isLineEnd(byte(w>>16)) {
				return nameEnd, end + 2
			}
			break
		}
	}
	return i, i
}

// readPlainTags appends tags for as long as they are plain, a line each, and
// cannot begin another game. There must be one already. It returns where the last one ends.
func readPlainTags(tags Tags, text []byte, end int) (Tags, int) {
	first := tags[0].Name
	for len(tags) < maxTags && len(tags) < cap(tags) {
		i := end
		for isLineEnd(at(text, i)) {
			i++
		}
		nameEnd, next := plainTag(text, i)
		if next == i {
			break
		}
		name := text[i+1 : nameEnd]
		if string(name) == "Event" || name[0] == first[0] && string(name) == string(first) {
			break
		}
		tags = tags[:len(tags)+1]
		tag := &tags[len(tags)-1]
		tag.Name, tag.Raw, end = name, text[nameEnd+2:next-2], next
	}
	return tags, end
}
