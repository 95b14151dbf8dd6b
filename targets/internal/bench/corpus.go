package bench

// This file holds the games as one plain file, which every peer can read.

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// A corpus is a PGN file, and where each of its games starts.
type corpus struct {
	path   string
	starts []int64
	size   int64
}

func unpackAll(sources []unpack.Source, path string) (corpus, error) {
	c := corpus{path: path}
	file, err := os.Create(path)
	if err != nil {
		return c, err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	for _, source := range sources {
		if err == nil {
			err = c.add(out, source)
		}
	}
	if err == nil && len(c.starts) < 2 {
		err = errors.New("measuring needs at least two games that begin with an Event tag")
	}
	return c, errors.Join(err, out.Flush(), file.Close())
}

func (c *corpus) add(out *bufio.Writer, source unpack.Source) error {
	text, err := unpack.OpenText(source)
	if err != nil {
		return err
	}
	defer func() { _ = text.Close() }()
	lines := bufio.NewReaderSize(text, 1<<20)
	for err == nil || errors.Is(err, bufio.ErrBufferFull) {
		var line []byte
		line, err = lines.ReadSlice('\n')
		if bytes.HasPrefix(line, []byte("[Event ")) {
			c.starts = append(c.starts, c.size)
		}
		if errors.Is(err, io.EOF) {
			line = append(bytes.Clone(line), '\n')
		}
		n, _ := out.Write(line) // Flush reports any error.
		c.size += int64(n)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// span returns where a game starts and how long it is.
func (c *corpus) span(game int) (start, size int64) {
	if game+1 < len(c.starts) {
		return c.starts[game], c.starts[game+1] - c.starts[game]
	}
	return c.starts[game], c.size - c.starts[game]
}

func (c *corpus) order(from, to int) (games []int) {
	for game := from; game < to; game++ {
		games = append(games, game)
	}
	return games
}

func (c *corpus) shuffled(seed uint64) []int {
	return rand.New(rand.NewPCG(seed, 0)).Perm(len(c.starts))
}

// write copies games to a file, which mode truncates or appends to.
func (c *corpus) write(path string, mode int, games []int) error {
	return derive(c.path, path, mode, func(from *os.File, to *bufio.Writer) error {
		for _, game := range games {
			start, size := c.span(game)
			if _, err := to.ReadFrom(io.NewSectionReader(from, start, size)); err != nil {
				return err
			}
		}
		return nil
	})
}

// derive has fill write one file from another. mode truncates that file, or appends to it.
func derive(source, target string, mode int, fill func(from *os.File, to *bufio.Writer) error) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(struct{ io.Writer }{to}, 1<<20)
	return errors.Join(fill(from, out), out.Flush(), to.Sync(), to.Close())
}
