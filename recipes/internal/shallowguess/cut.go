// Cutting a file of text into shards, at places that its content chooses, so
// that adding to a file changes only the shards near the addition.

package shallowguess

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/recipes/internal/progress"
)

const (
	// A shard ends at the first chosen place after minShard, or at any place after maxShard.
	minShard, maxShard = 1 << 20, 4 << 20
	// Of the places between games or lines, one in so many is chosen, which adds about half of minShard.
	gamesApart, linesApart = 100, 8000
	// maxUncut is more than the longest game, so a file that reaches it is not in its form.
	maxUncut = 16 << 20
	maxLine  = 64 << 10
)

// A piece is a run of whole lines, or of whole games in the form FENs.
type piece struct {
	text   []byte
	line   int   // the number of its first line
	stored int64 // how much of the file, as stored, was read for it
	// loose is the number of the file's last line, if that does not end as its form requires.
	loose int
}

// cut passes on the pieces of a file, at least one.
func cut(file recipe.File, form Form, emit func(piece) error) error {
	c := cutter{name: file.Name(), byGame: form == FENs}
	text, err := unpack.OpenText(progress.File(file, c.count))
	if err != nil {
		return err
	}
	return errors.Join(c.run(text, emit), text.Close())
}

type cutter struct {
	name     string
	read     atomic.Int64 // stored bytes, for the progress bar; a decompressor may read ahead on a goroutine of its own
	byGame   bool
	previous []byte // the last line that was not blank, within the piece's text
}

func (c *cutter) run(text io.Reader, emit func(piece) error) error {
	lines := bufio.NewReaderSize(text, maxLine)
	current := piece{line: 1}
	for number := 1; ; number++ {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return fmt.Errorf("%s:%d: the line is longer than %d KiB, so this is not training data", c.name, number, maxLine>>10)
		} else if err != nil && err != io.EOF {
			return err
		}
		if len(current.text) >= minShard && c.cutsBefore(line, len(current.text)) {
			if err := emit(c.weigh(current)); err != nil {
				return err
			}
			current = piece{text: make([]byte, 0, 2*minShard), line: number}
		}
		current.text = append(current.text, line...)
		if len(trim(line)) > 0 {
			c.previous = current.text[len(current.text)-len(line):]
		}
		if len(current.text) > maxUncut {
			return fmt.Errorf("%s:%d: no game starts in the %d MiB from here; each must start with its tags", c.name, current.line, maxUncut>>20)
		}
		if err == io.EOF {
			current.loose = c.looseEnd(current)
			return emit(c.weigh(current))
		}
	}
}

func (c *cutter) cutsBefore(line []byte, size int) bool {
	apart := uint64(linesApart)
	if c.byGame {
		apart = gamesApart
		if !isTag(line) || isTag(c.previous) {
			return false
		}
	}
	return size >= maxShard || xxh3.Hash(c.previous)%apart == 0
}

// looseEnd returns the number of the last line if no line break follows it, or no blank line its game, and otherwise 0.
func (c *cutter) looseEnd(last piece) int {
	rows, lineFeed := bytes.TrimRight(last.text, " \t\r\n"), []byte{'\n'}
	if breaks := bytes.Count(last.text[len(rows):], lineFeed); len(trim(rows)) == 0 || breaks > 1 || breaks == 1 && !c.byGame {
		return 0
	}
	return last.line + bytes.Count(rows, lineFeed)
}

func isTag(line []byte) bool { return bytes.HasPrefix(trim(line), []byte{'['}) }

func (c *cutter) count(data []byte) error {
	c.read.Add(int64(len(data)))
	return nil
}

func (c *cutter) weigh(p piece) piece {
	p.stored = c.read.Swap(0)
	return p
}
