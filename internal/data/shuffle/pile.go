// This file deals rows into buckets by their keys, and keeps in scratch files what does not fit in memory.

package shuffle

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

// A stored row follows its key and, as a varint, its length.
const (
	keySize       = 8
	longestHeader = keySize + binary.MaxVarintLen32
)

func appendStored(dst []byte, key uint64, row []byte) []byte {
	return append(binary.AppendUvarint(binary.LittleEndian.AppendUint64(dst, key), uint64(len(row))), row...)
}

// parseStored reads the row at the start of data.
func parseStored(data []byte) (key uint64, start, end int) {
	length, start := uint64(data[keySize]&0x7f), keySize+1
	for shift := 7; data[start-1] >= 0x80; start, shift = start+1, shift+7 {
		length |= uint64(data[start]&0x7f) << (shift & 63)
	}
	return binary.LittleEndian.Uint64(data), start, start + int(length)
}

// A pile is the rows whose keys agree in their first shared bits, in a bucket for each value of the next width.
type pile struct {
	shared, width uint
	buckets       []bucket
}

func newPile(shared, width uint) *pile {
	width = min(width, 64-shared)
	return &pile{shared, width, make([]bucket, 1<<width)}
}

// A bucket holds stored rows, in no order. None spans two blocks.
type bucket struct {
	open   []byte // the block being filled
	rows   int64
	full   [][]byte
	file   string
	onFile int64
}

func (b *bucket) size() int64 {
	size := b.onFile + int64(len(b.open))
	for _, block := range b.full {
		size += int64(len(block))
	}
	return size
}

func (s *Shuffler) put(p *pile, key uint64, row []byte) error {
	b := &p.buckets[key<<(p.shared&63)>>((64-p.width)&63)]
	b.rows++
	// Most rows have a length of one byte, and fit.
	if used, end := len(b.open), len(b.open)+keySize+1+len(row); len(row) < 0x80 && end <= cap(b.open) {
		b.open = b.open[:end]
		stored := b.open[used:]
		binary.LittleEndian.PutUint64(stored, key)
		stored[keySize] = byte(len(row))
		copy(stored[keySize+1:], row)
		// The processor cannot follow so many buckets, and would wait for memory at the next row of this one.
		prefetch(b.open, end+63)
		return nil
	}
	if need := longestHeader + len(row); need > s.blockSize {
		return s.spill(b, appendStored(nil, key, row))
	} else if need > cap(b.open)-len(b.open) {
		if err := s.renew(b); err != nil {
			return err
		}
	}
	b.open = appendStored(b.open, key, row)
	return nil
}

// renew gives a bucket an empty block. The rows that come first stay in memory, and later ones pass through to files.
func (s *Shuffler) renew(b *bucket) error {
	if b.open != nil {
		if s.keepable == 0 {
			block := b.open
			b.open = block[:0]
			return s.spill(b, block)
		}
		s.keepable--
		b.full = append(b.full, b.open)
	}
	if last := len(s.spare) - 1; last >= 0 {
		b.open, s.spare = s.spare[last], s.spare[:last]
	} else {
		b.open = make([]byte, 0, s.blockSize)
	}
	return nil
}

// release passes on each of a bucket's blocks, and takes them back.
func (s *Shuffler) release(b *bucket, each func(block []byte) error) error {
	blocks := b.full
	s.keepable += len(blocks)
	if b.open != nil {
		blocks = append(blocks, b.open)
	}
	b.open, b.full = nil, nil
	for _, block := range blocks {
		if err := each(block); err != nil {
			return err
		}
		s.spare = append(s.spare, block[:0])
	}
	return nil
}

// spill holds the file open only while it writes, so that no limit on open files is too low.
func (s *Shuffler) spill(b *bucket, stored []byte) error {
	file, err := s.openFile(b)
	if err == nil {
		_, err = file.Write(stored)
		err = errors.Join(err, file.Close())
	}
	b.onFile += int64(len(stored))
	if err != nil {
		return fmt.Errorf("shuffling through scratch files: %w", err)
	}
	return nil
}

func (s *Shuffler) openFile(b *bucket) (*os.File, error) {
	if b.file != "" {
		return os.OpenFile(b.file, os.O_WRONLY|os.O_APPEND, 0)
	}
	if s.dir == "" {
		parent, err := s.scratch()
		if err != nil {
			return nil, err
		}
		if s.dir, err = os.MkdirTemp(parent, "shuffle-"); err != nil {
			return nil, err
		}
	}
	file, err := os.CreateTemp(s.dir, "")
	if err == nil {
		b.file = file.Name()
	}
	return file, err
}

// consume reads a bucket's file, if it has one. Removing each at once keeps the scratch space near the input's size.
func (b *bucket) consume(read func(io.Reader) error) error {
	if b.file == "" {
		return nil
	}
	file, err := os.Open(b.file)
	if err != nil {
		return err
	}
	if err := errors.Join(read(file), file.Close()); err != nil {
		return fmt.Errorf("shuffling through %s: %w", b.file, err)
	}
	return os.Remove(b.file)
}

// deal moves the rows of a bucket that is all on file into a pile.
func (s *Shuffler) deal(ctx context.Context, b *bucket, p *pile) error {
	return b.consume(func(file io.Reader) error {
		room, rest := resize(s.sorter.data, s.blockSize), []byte(nil)
		for left := b.onFile; left > 0 && ctx.Err() == nil; {
			if len(rest) == len(room) { // One row is longer.
				room = make([]byte, 2*len(room))
			}
			kept := copy(room, rest)
			rest = room[:int64(kept)+min(left, int64(len(room)-kept))]
			if _, err := io.ReadFull(file, rest[kept:]); err != nil {
				return err
			}
			for left -= int64(len(rest) - kept); len(rest) >= longestHeader || left == 0 && len(rest) > 0; {
				key, start, end := parseStored(rest)
				if end > len(rest) {
					break
				}
				if err := s.put(p, key, rest[start:end]); err != nil {
					return err
				}
				rest = rest[end:]
			}
		}
		return ctx.Err()
	})
}
