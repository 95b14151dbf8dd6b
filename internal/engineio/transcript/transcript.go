// Package transcript is the form in which played games are stored: the engines' answers, and no names or tags.
//
// A transcript is its version, and then for each game:
//
//	the opening's FEN, which is empty for the usual start, and how it ended, each as a length and bytes
//	the result (0 none, 1 White, 2 Black, 3 drawn), plus 4 if the game has times and 8 if it has nodes
//	how many moves the opening has, and how many follow
//	every move, as viriformat's 16 bits, little-endian
//	for each move after the opening: zig(score + the score before) << 1, with the low bit set if
//	  depth << 2 | mate << 1 | known has changed, which then follows; and perhaps its milliseconds and its nodes
//
// Numbers are unsigned varints.
package transcript

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
)

const (
	version  = 1
	hasTimes = 4
	hasNodes = 8
)

var storedResults = []chess.Result{chess.NoResult, chess.WhiteWins, chess.BlackWins, chess.Draw}

// ErrUnreadable means that a transcript is damaged, or of a later version.
var ErrUnreadable = errors.New("this is not a transcript of games that this Kingmaker can read")

// A Game is what is kept of a game.
type Game struct {
	FEN    string
	End    string
	Result chess.Result
	// Moves include the opening's. Searches has an entry for each move after those.
	Moves    []chess.Move
	Searches []engineio.Result
	// HasTimes and HasNodes say that the searches' times and node counts are kept.
	HasTimes, HasNodes bool
}

// Append adds a game to a transcript, which starts empty.
func Append(dst []byte, g Game) []byte {
	if len(dst) == 0 {
		dst = append(dst, version)
	}
	number := func(n uint64) { dst = binary.AppendUvarint(dst, n) }
	fen := g.FEN
	if fen == chess.StartFEN {
		fen = ""
	}
	for _, text := range []string{fen, g.End} {
		number(uint64(len(text)))
		dst = append(dst, text...)
	}
	number(uint64(slices.Index(storedResults, g.Result)) | bit(g.HasTimes)*hasTimes | bit(g.HasNodes)*hasNodes)
	number(uint64(len(g.Moves) - len(g.Searches)))
	number(uint64(len(g.Searches)))
	for _, move := range g.Moves {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(move))
	}
	var lastValue int64
	var lastKind uint64
	for _, search := range g.Searches {
		var value int64
		var kind uint64
		if score := search.Score; score.Known {
			value, kind = int64(score.Value), uint64(max(search.Depth, 0))<<2|bit(score.Mate)<<1|1
		}
		sum := value + lastValue
		number(uint64(sum<<1^sum>>63)<<1 | bit(kind != lastKind))
		if kind != lastKind {
			number(kind)
		}
		lastValue, lastKind = value, kind
		if g.HasTimes {
			number(uint64(max(search.Elapsed.Round(time.Millisecond).Milliseconds(), 0)))
		}
		if g.HasNodes {
			number(uint64(max(search.Nodes, 0)))
		}
	}
	return dst
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// Read returns the games of a transcript. It does not check that their moves are legal.
func Read(data []byte) (games []Game, _ error) {
	if len(data) == 0 || data[0] != version {
		return nil, ErrUnreadable
	}
	r := reader{rest: data[1:]}
	for len(r.rest) > 0 {
		games = append(games, r.game())
		if r.damaged {
			return nil, ErrUnreadable
		}
	}
	return games, nil
}

type reader struct {
	rest    []byte
	damaged bool
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	r.rest, r.damaged = r.rest[max(size, 0):], r.damaged || size <= 0
	return n
}

// count reads how many things follow, none of which is shorter than a byte.
func (r *reader) count() int {
	n := r.number()
	r.damaged = r.damaged || n > uint64(len(r.rest))
	if r.damaged {
		return 0
	}
	return int(n)
}

func (r *reader) bytes(n int) (data []byte) {
	r.damaged = r.damaged || n > len(r.rest)
	if !r.damaged {
		data, r.rest = r.rest[:n], r.rest[n:]
	}
	return data
}

func (r *reader) game() (g Game) {
	g.FEN = string(r.bytes(r.count()))
	g.End = string(r.bytes(r.count()))
	flags, booked, searched := r.number(), r.count(), r.count()
	for pair := range slices.Chunk(r.bytes(2*(booked+searched)), 2) {
		g.Moves = append(g.Moves, chess.Move(binary.LittleEndian.Uint16(pair)))
	}
	if r.damaged {
		return g
	}
	g.Result, g.HasTimes, g.HasNodes = storedResults[flags%hasTimes], flags&hasTimes != 0, flags&hasNodes != 0
	g.Searches = make([]engineio.Result, searched)
	var value int64
	var kind uint64
	for i := range g.Searches {
		head := r.number()
		value = (int64(head>>2) ^ -int64(head>>1&1)) - value
		if head&1 != 0 {
			kind = r.number()
		}
		g.Searches[i] = engineio.Result{
			Move: g.Moves[booked+i], Depth: int(kind >> 2),
			Score: engineio.Score{Known: kind&1 != 0, Mate: kind&2 != 0, Value: int(value)},
		}
		if g.HasTimes {
			g.Searches[i].Elapsed = time.Duration(r.number()) * time.Millisecond
		}
		if g.HasNodes {
			g.Searches[i].Nodes = int64(r.number())
		}
	}
	return g
}
