package play

// This file is the form in which played games are stored: the engines' answers, and no names or tags.
//
// A transcript is its version, and then for each game:
//
//	the opening's FEN, which is empty for the usual start, and the End, each as a length and bytes
//	the result (0 none, 1 White, 2 Black, 3 drawn), plus 4 if the game has times
//	how many moves the opening has, and how many follow
//	every move, as viriformat's 16 bits, little-endian
//	for each move after the opening: zig(score + the score before) << 1, with the low bit set if
//	  depth << 2 | mate << 1 | known has changed, which then follows; and perhaps its milliseconds
//
// Numbers are unsigned varints.

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
)

const (
	transcriptVersion = 1
	hasTimes          = 4
)

var (
	storedResults = []chess.Result{chess.NoResult, chess.WhiteWins, chess.BlackWins, chess.Draw}
	errTranscript = errors.New("this is not a transcript of games that this Kingmaker can read")
)

// AppendTranscript adds the game to a transcript, which starts empty.
func (g *Game) AppendTranscript(dst []byte) []byte {
	if len(dst) == 0 {
		dst = append(dst, transcriptVersion)
	}
	number := func(n uint64) { dst = binary.AppendUvarint(dst, n) }
	fen := g.opening.FEN
	if fen == chess.StartFEN {
		fen = ""
	}
	for _, text := range []string{fen, string(g.End)} {
		number(uint64(len(text)))
		dst = append(dst, text...)
	}
	timed := g.timed()
	number(uint64(slices.Index(storedResults, g.Result)) | bit(timed)*hasTimes)
	number(uint64(len(g.opening.Moves)))
	number(uint64(len(g.searches)))
	for _, move := range g.moves {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(move))
	}
	var lastValue int64
	var lastKind uint64
	for _, search := range g.searches {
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
		if timed {
			number(uint64(max(search.Elapsed.Round(time.Millisecond).Milliseconds(), 0)))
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

// ReadTranscript returns games whose sides are yet to be given, by Game.Seat.
func ReadTranscript(data []byte) (games []*Game, _ error) {
	if len(data) == 0 || data[0] != transcriptVersion {
		return nil, errTranscript
	}
	for r := (transcriptReader{rest: data[1:]}); len(r.rest) > 0; {
		g := r.game()
		if r.damaged {
			return nil, errTranscript
		}
		// A shared cache can hold anything, and writing a move supposes that it is legal.
		if _, _, err := (Opening{g.opening.FEN, g.moves}).replay(); err != nil {
			return nil, errors.Join(errTranscript, err)
		}
		games = append(games, g)
	}
	return games, nil
}

// Seat says who played a stored game, and with what limits.
func (g *Game) Seat(white, black Side) {
	for colour, side := range []Side{white, black} {
		g.names[colour], g.players[colour].Limit = side.Engine.Name, side.Limit
	}
}

type transcriptReader struct {
	rest    []byte
	damaged bool
}

func (r *transcriptReader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	r.rest, r.damaged = r.rest[max(size, 0):], r.damaged || size <= 0
	return n
}

// count reads how many things follow, none of which is shorter than a byte.
func (r *transcriptReader) count() int {
	n := r.number()
	r.damaged = r.damaged || n > uint64(len(r.rest))
	if r.damaged {
		return 0
	}
	return int(n)
}

func (r *transcriptReader) bytes(n int) (data []byte) {
	r.damaged = r.damaged || n > len(r.rest)
	if !r.damaged {
		data, r.rest = r.rest[:n], r.rest[n:]
	}
	return data
}

func (r *transcriptReader) game() *Game {
	g := &Game{}
	g.opening.FEN = string(r.bytes(r.count()))
	g.End = End(r.bytes(r.count()))
	flags, booked, searched := r.number(), r.count(), r.count()
	for pair := range slices.Chunk(r.bytes(2*(booked+searched)), 2) {
		g.moves = append(g.moves, chess.Move(binary.LittleEndian.Uint16(pair)))
	}
	if r.damaged {
		return nil
	}
	g.Result, g.opening.Moves, g.searches = storedResults[flags%hasTimes], g.moves[:booked:booked], make([]engineio.Result, searched)
	var value int64
	var kind uint64
	for i := range g.searches {
		head := r.number()
		value = (int64(head>>2) ^ -int64(head>>1&1)) - value
		if head&1 != 0 {
			kind = r.number()
		}
		g.searches[i] = engineio.Result{
			Move: g.moves[booked+i], Depth: int(kind >> 2),
			Score: engineio.Score{Known: kind&1 != 0, Mate: kind&2 != 0, Value: int(value)},
		}
		if flags&hasTimes != 0 {
			g.searches[i].Elapsed = time.Duration(r.number()) * time.Millisecond
		}
	}
	return g
}
