// Cutting a stream into shards of whole games, at places that its content chooses.

package pgn

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"
)

// defaultShardSize is the mean size of a shard in bytes, unless another is asked for.
const defaultShardSize = 1 << 20

const (
	readSize = 128 << 10
	// maxSkipped is how much text is searched for the end of an oversized game.
	maxSkipped = 16 * MaxGameSize
)

// ErrNoGames is wrapped by the error for a long stretch of text in which no game starts.
var ErrNoGames = errors.New("no game starts")

// A Shard is a run of whole games. Of a game past MaxGameSize it holds just
// enough for a Reader to reject it.
type Shard struct {
	Text []byte // the receiver's to keep
	Line int    // the number of its first line in the stream, from 1
}

// A Cutter cuts streams into shards. Where it cuts depends on the games near
// the cut, so adding games changes only the shards around them.
type Cutter struct {
	size int
	free chan []byte
}

// NewCutter returns a cutter whose shards have about size bytes on average.
func NewCutter(size int) *Cutter {
	return &Cutter{size: min(max(size, 1), MaxGameSize/4), free: make(chan []byte, 64)}
}

// Recycle hands back a shard's Text that nothing uses any more. It is optional,
// and may be called from any goroutine.
func (c *Cutter) Recycle(text []byte) {
	if cap(text) == c.capacity() {
		select {
		case c.free <- text[:0]:
		default:
		}
	}
}

// capacity holds nearly every shard, and the read that runs past its end.
func (c *Cutter) capacity() int { return 2*c.size + 2*readSize }

func (c *Cutter) buffer() []byte {
	select {
	case buffer := <-c.free:
		return buffer
	default:
		return make([]byte, 0, c.capacity())
	}
}

// Cut yields the shards of a text, such as unpack.Text gives. An error ends them.
func (c *Cutter) Cut(text io.Reader) iter.Seq2[Shard, error] {
	return func(yield func(Shard, error) bool) {
		s := stream{Cutter: c, source: text, pending: c.buffer(), line: 1}
		for !s.ended || len(s.pending) > 0 {
			shard, err := s.next()
			if (len(shard.Text) > 0 || err != nil) && !yield(shard, err) || err != nil {
				return
			}
		}
		c.Recycle(s.pending)
	}
}

type stream struct {
	*Cutter
	source  io.Reader
	pending []byte // read but not yet in a shard; it starts between games
	line    int    // the number of the first pending line
	ended   bool
	reader  Reader
}

func (s *stream) next() (Shard, error) {
	// No cut comes in the first half of the mean size, so that is not searched.
	previous := s.size / 2
	for from := previous; ; {
		limit := min(s.searchable(), MaxGameSize)
		for from < limit {
			from = findLikelyGame(s.pending, from, limit)
			if from < limit {
				if chosen(s.pending[previous:from], from, s.size) && surelyStartsGame(s.pending, from) {
					return s.take(from), nil
				}
				previous, from = from, from+1
			}
		}
		switch {
		case limit == MaxGameSize && len(s.pending) > MaxGameSize, s.ended && len(s.pending) > 3*s.readingSize():
			return s.cutByReading()
		case s.ended:
			return s.take(len(s.pending)), nil
		}
		if err := s.fill(); err != nil {
			return Shard{}, err
		}
	}
}

// searchable is how much of the pending text has enough after it to be judged.
func (s *stream) searchable() int {
	if s.ended {
		return len(s.pending)
	}
	return len(s.pending) - headerLookahead
}

// chosen decides whether to cut after a game, which ends at offset. The chance
// is in proportion to the game's length, so shards have the same mean size
// whether games are long or short.
func chosen(game []byte, offset, size int) bool {
	return offset >= 2*size || xxh3.Hash(game)%uint64(size/2+1) < uint64(len(game))
}

// findLikelyGame returns the first bracket in text[from:to] that looks like a tag
// and does not follow one, or to. It is cheap, and misses few games.
func findLikelyGame(text []byte, from, to int) int {
	for i := find(text, '[', from, to); i < to; i = find(text, '[', i+1, to) {
		if end := trimmedEnd(text, i); end > 0 && end < i && text[end-1] != ']' && isLetter(at(text, i+1)) {
			return i
		}
	}
	return to
}

func surelyStartsGame(text []byte, i int) bool {
	return startsHeader(text, i) && followsMovetext(text, i)
}

// followsMovetext reports whether the last line before i cannot be part of a header.
func followsMovetext(text []byte, i int) bool {
	end := trimmedEnd(text, i)
	if end == 0 || text[end-1] == ']' || text[end-1] == bom[2] {
		return false
	}
	begin := end
	for begin > 0 && !isLineEnd(text[begin-1]) {
		begin--
	}
	first := at(text, skipSpace(text, begin))
	return first != '[' && first != '%' && first != ';' && bytes.IndexByte(text[begin:end], '"') < 0
}

func (s *stream) fill() error {
	n := len(s.pending)
	s.pending = slices.Grow(s.pending, readSize)
	// io.ReadFull would not tell the end of the text from a truncated archive.
	for end := n + readSize; n < end && !s.ended; {
		got, err := s.source.Read(s.pending[n:end])
		n += got
		s.ended = err == io.EOF
		if err != nil && !s.ended {
			return err
		}
	}
	s.pending = s.pending[:n]
	return nil
}

// take makes a shard of the first n pending bytes, copying whichever part is smaller.
func (s *stream) take(n int) Shard {
	shard := Shard{s.pending[:n], s.line}
	s.line += countLines(shard.Text)
	if rest := s.pending[n:]; len(rest) > n {
		shard.Text, s.pending = bytes.Clone(shard.Text), rest
	} else {
		s.pending = append(s.buffer(), rest...)
	}
	return shard
}

// readingSize is the mean size of the shards that cutByReading makes, each of which costs a search.
func (s *stream) readingSize() int { return max(s.size, defaultShardSize) }

// cutByReading handles a long text without a header: games that have
// no tags or only one line of them, or a game that is too long.
func (s *stream) cutByReading() (Shard, error) {
	r := &s.reader
	r.Reset(s.pending[:min(len(s.pending), MaxGameSize+1)], s.line)
	if found := r.next(); !found && len(s.pending) <= MaxGameSize {
		return s.take(len(s.pending)), nil
	} else if !found {
		return Shard{}, fmt.Errorf("line %d: %w in the next %d MiB: is this PGN?", s.line, ErrNoGames, MaxGameSize>>20)
	}
	size := s.readingSize()
	for previous := r.begin; r.next(); previous = r.begin {
		if r.begin >= size/2 && chosen(r.text[previous:r.begin], r.begin, size) {
			break
		}
	}
	switch {
	case r.begin > 0:
		return s.take(r.begin), nil
	case r.game.Fault == nil || r.game.Fault.Cause != tooLong:
		return s.take(len(r.game.Text)), nil
	}
	shard := s.take(len(r.text))
	return shard, s.skipToHeader(shard.Line)
}

// skipToHeader drops the rest of the oversized game that starts at the given line.
func (s *stream) skipToHeader(line int) error {
	for skipped := 0; skipped < maxSkipped; {
		limit := max(s.searchable(), 0)
		cut := findHeader(s.pending, min(1, limit), limit)
		done := cut < limit || s.ended
		if !done {
			cut = max(cut-1, 0) // One byte stays, to show whether the next starts a line.
		}
		s.line += countLines(s.pending[:cut])
		s.pending = s.pending[:copy(s.pending, s.pending[cut:])]
		skipped += cut
		if done {
			return nil
		}
		if err := s.fill(); err != nil {
			return err
		}
	}
	return fmt.Errorf("line %d: %s, and %w in the %d MiB after it", line, tooLong, ErrNoGames, maxSkipped>>20)
}
