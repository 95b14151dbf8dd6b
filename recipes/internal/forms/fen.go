// The FENs of a game's positions. A move changes at most two ranks, so the text
// of the others is kept from one position to the next.

package forms

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const (
	allRanks = 0xff
	// fenRoom exceeds the longest FEN. As a power of two it lets a mask stand in for bounds checks.
	fenRoom = 128
	corners = (chess.Rank1 | chess.Rank8) & (chess.FileA | chess.FileA<<7)
)

// A fenLine has room to store a word at any offset below fenRoom.
type fenLine [fenRoom + 8]byte

// A word is a text of up to eight bytes, the first in the lowest bits.
type word struct {
	text uint64
	size int
}

func makeWord(text string) word {
	var raw [8]byte
	copy(raw[:], text)
	return word{binary.LittleEndian.Uint64(raw[:]), len(text)}
}

// put stores the word at an offset, and returns the offset of its end.
func (w word) put(line *fenLine, at int) int {
	binary.LittleEndian.PutUint64(line[at&(fenRoom-1):], w.text)
	return at + w.size
}

// A fenBoard is a position with the text of its ranks.
type fenBoard struct {
	chess.Position
	ranks [8]word
	stale uint8 // the ranks whose text is out of date
}

func (b *fenBoard) play(m chess.Move) {
	b.Play(m)
	// Castling and capturing en passant also stay within these ranks.
	b.stale |= 1<<(m.From().Rank()&7) | 1<<(m.To().Rank()&7)
}

// appendFEN gives the same text as AppendFEN with AlwaysEnPassant.
func (b *fenBoard) appendFEN(dst []byte) []byte {
	rooks, clock, move := b.CastlingRooks(), b.HalfmoveClock(), b.FullmoveNumber()
	if rooks&^corners != 0 || clock >= len(counters) || move >= len(counters) {
		return b.AppendFEN(dst, chess.AlwaysEnPassant)
	}
	for ; b.stale != 0; b.stale &= b.stale - 1 {
		b.spell(bits.TrailingZeros8(b.stale) & 7)
	}
	dst = slices.Grow(dst, len(fenLine{}))
	line, n := (*fenLine)(dst[len(dst):len(dst)+len(fenLine{})]), 0
	for rank := 7; rank >= 0; rank-- {
		n = b.ranks[rank].put(line, n)
		line[n&(fenRoom-1)] = '/'
		n++
	}
	rights := rooks>>7&1 | rooks<<1&2 | rooks>>61&4 | rooks>>53&8
	n = turnsAndRights[b.Turn()&1][rights&15].put(line, n-1)
	n = enPassants[b.EnPassant()].put(line, n)
	n = counters[move].put(line, counters[clock].put(line, n))
	return dst[:len(dst)+n]
}

// spell writes a rank's letters into the pattern for its occupied squares.
func (b *fenBoard) spell(rank int) {
	pattern := &rankPatterns[uint8(b.Occupied()>>(8*rank))]
	letter := func(file int) uint64 {
		return letters[b.At(chess.MakeSquare(file, rank))&15] << (pattern.shifts[file] & 63)
	}
	text := letter(0) | letter(1) | letter(2) | letter(3) | letter(4) | letter(5) | letter(6) | letter(7)
	b.ranks[rank] = word{pattern.digits.text | text, pattern.digits.size}
}

// A rankPattern is the text of a rank, with zero bytes where its pieces go.
type rankPattern struct {
	digits word
	shifts [8]uint8 // where each file's letter goes, in bits
}

var (
	rankPatterns   [256]rankPattern
	letters        [16]uint64 // 0 for an empty square
	turnsAndRights [2][16]word
	enPassants     [chess.NoSquare + 1]word
	counters       [400]word
)

func init() {
	for occupied := range rankPatterns {
		rankPatterns[occupied] = patternOf(occupied)
	}
	for turn := range chess.Color(2) {
		for kind := range chess.NoKind {
			piece := chess.MakePiece(turn, kind)
			letters[piece] = uint64(piece.Letter())
		}
		for rights, text := range []string{"-", "K", "Q", "KQ", "k", "Kk", "Qk", "KQk", "q", "Kq", "Qq", "KQq", "kq", "Kkq", "Qkq", "KQkq"} {
			turnsAndRights[turn][rights] = makeWord([]string{" w ", " b "}[turn] + text)
		}
	}
	for square := range enPassants {
		enPassants[square] = makeWord(" " + chess.Square(square).String())
	}
	for n := range counters {
		counters[n] = makeWord(" " + strconv.Itoa(n))
	}
}

func patternOf(occupied int) (pattern rankPattern) {
	text := make([]byte, 0, 8)
	for file := range 8 {
		switch {
		case occupied>>file&1 != 0:
			pattern.shifts[file] = uint8(8 * len(text))
			text = append(text, 0)
		case len(text) > 0 && text[len(text)-1] != 0:
			text[len(text)-1]++
		default:
			text = append(text, '1')
		}
	}
	pattern.digits = makeWord(string(text))
	return pattern
}
