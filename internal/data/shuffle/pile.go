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

// A pile spills into fanOut files, few enough for any limit on open files.
const (
	fanBits = 6
	fanOut  = 1 << fanBits
)

// A pile is the rows whose keys agree in their first shared bits. It is in the
// arena while files is nil.
type pile struct {
	shared  uint
	files   []*os.File
	writers []*bufio.Writer
	header  [headerSize]byte
}

func (p *pile) create(dir string, buffer int) error {
	for range fanOut {
		file, err := os.CreateTemp(dir, "")
		if err != nil {
			return err
		}
		p.files = append(p.files, file)
		p.writers = append(p.writers, bufio.NewWriterSize(file, buffer))
	}
	return nil
}

func (p *pile) write(key uint64, row []byte) error {
	w := p.writers[key<<p.shared>>(64-fanBits)]
	_, _ = w.Write(appendHeader(p.header[:0], key, len(row))) // The next write repeats the error.
	_, err := w.Write(row)
	return err
}

// finish closes the files, and returns their paths in the order of their keys.
func (p *pile) finish() ([]string, error) {
	paths := make([]string, len(p.files))
	for i, file := range p.files {
		if err := p.writers[i].Flush(); err != nil {
			return nil, err
		}
		paths[i] = file.Name()
	}
	return paths, p.close()
}

func (p *pile) close() (err error) {
	for _, file := range p.files {
		err = errors.Join(err, file.Close())
	}
	p.files, p.writers = nil, nil
	return err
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
