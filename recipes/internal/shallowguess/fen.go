// The FENs of a game's positions. A move changes at most two ranks, so the text
// of the others is kept from one position to the next.

package shallowguess

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const (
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
	squares [8]uint64 // by rank, a letter for each file, or 0
	ranks   [8]word
}

func newFENBoard(p *chess.Position) fenBoard {
	b := fenBoard{Position: *p}
	for rank := range 8 {
		b.read(rank)
	}
	return b
}

// read takes a rank's letters from the position.
func (b *fenBoard) read(rank int) {
	b.squares[rank] = 0
	for file := range 8 {
		b.squares[rank] |= letters[b.At(chess.MakeSquare(file, rank))&15] << (8 * file)
	}
	b.spell(rank)
}

func (b *fenBoard) play(m chess.Move) {
	b.Play(m)
	from, to := m.From().Rank()&7, m.To().Rank()&7
	if m.IsCastling() || m.IsEnPassant() { // These too stay within the two ranks.
		b.read(from)
		b.read(to)
		return
	}
	left, entered := 8*(m.From().File()&7), 8*(m.To().File()&7)
	b.squares[from] &^= 0xff << left
	b.squares[to] = b.squares[to]&^(0xff<<entered) | letters[b.At(m.To())&15]<<entered
	b.spell(from)
	b.spell(to)
}

// appendFEN gives the same text as AppendFEN with AlwaysEnPassant.
func (b *fenBoard) appendFEN(dst []byte) []byte {
	rooks, clock, move := b.CastlingRooks(), b.HalfmoveClock(), b.FullmoveNumber()
	if rooks&^corners != 0 || clock >= len(counters) || move >= len(counters) {
		return b.AppendFEN(dst, chess.AlwaysEnPassant)
	}
	dst = slices.Grow(dst, len(fenLine{}))
	line := (*fenLine)(dst[len(dst) : len(dst)+len(fenLine{})])
	put := func(rank, at int) int {
		at = b.ranks[rank].put(line, at)
		line[at&(fenRoom-1)] = '/'
		return at + 1
	}
	n := put(0, put(1, put(2, put(3, put(4, put(5, put(6, put(7, 0))))))))
	rights := rooks>>7&1 | rooks<<1&2 | rooks>>61&4 | rooks>>53&8
	n = turnsAndRights[b.Turn()&1][rights&15].put(line, n-1)
	n = enPassants[b.EnPassant()].put(line, n)
	n = counters[move].put(line, counters[clock].put(line, n))
	return dst[:len(dst)+n]
}

// spell closes the gaps between a rank's letters, to fit the pattern for its occupied squares.
func (b *fenBoard) spell(rank int) {
	pattern, text := &rankPatterns[uint8(b.Occupied()>>(8*(rank&7)))], b.squares[rank&7]
	text = text&^pattern.moves[0] | text&pattern.moves[0]>>8
	text = text&^pattern.moves[1] | text&pattern.moves[1]>>16
	text = text&^pattern.moves[2] | text&pattern.moves[2]>>32
	b.ranks[rank&7] = word{pattern.digits.text | text, pattern.digits.size}
}

// A rankPattern is the text of a rank, with zero bytes where its pieces go.
type rankPattern struct {
	digits word
	moves  [3]uint64 // the letters that move down by one byte, then by two, then by four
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
			for step, at := 0, file; at > len(text); step++ {
				if distance := file - len(text); distance>>step&1 != 0 {
					pattern.moves[step] |= 0xff << (8 * at)
					at -= 1 << step
				}
			}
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
