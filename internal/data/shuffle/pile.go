// This file keeps rows that do not fit in memory in scratch files.

package shuffle

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// A pile spills into fanOut files.
const (
	fanBits = 6
	fanOut  = 1 << fanBits
)

// A pile is the rows whose keys agree in their first shared bits. It is in the
// arena while files is nil.
type pile struct {
	shared  uint
	files   []string
	writers []*bufio.Writer
	header  [headerSize]byte
}

func (p *pile) create(dir string, buffer int) error {
	for range fanOut {
		file, err := os.CreateTemp(dir, "")
		if err != nil {
			return err
		}
		if err := file.Close(); err != nil {
			return err
		}
		p.files = append(p.files, file.Name())
		p.writers = append(p.writers, bufio.NewWriterSize(appender(file.Name()), buffer))
	}
	return nil
}

// An appender holds its file open only for each write, so that no limit on open files is too low.
type appender string

func (path appender) Write(data []byte) (int, error) {
	file, err := os.OpenFile(string(path), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(data)
	return n, errors.Join(err, file.Close())
}

func (p *pile) write(key uint64, row []byte) error {
	w := p.writers[key<<p.shared>>(64-fanBits)]
	_, _ = w.Write(appendHeader(p.header[:0], key, len(row))) // The next write repeats the error.
	_, err := w.Write(row)
	return err
}

// finish completes the files, and returns their paths in the order of their keys.
func (p *pile) finish() ([]string, error) {
	for _, w := range p.writers {
		if err := w.Flush(); err != nil {
			return nil, err
		}
	}
	p.writers = nil
	return p.files, nil
}

// readSpilled passes on each row of one of a pile's files.
func readSpilled(ctx context.Context, path string, buffer int, each func(key uint64, row []byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	r := bufio.NewReaderSize(file, buffer)
	header, row := make([]byte, headerSize), []byte(nil)
	for i := 0; i%pollEvery != 0 || ctx.Err() == nil; i++ {
		if _, err := io.ReadFull(r, header); err == io.EOF {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
		key, length := parseHeader(header)
		row = slices.Grow(row[:0], length)[:length]
		if _, err := io.ReadFull(r, row); err != nil {
			return fmt.Errorf("reading %s: %w", path, err)
		}
		if err := each(key, row); err != nil {
			return err
		}
	}
	return ctx.Err()
}
