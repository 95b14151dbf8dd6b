// This file sorts one bucket by key, in memory that is small enough to stay in the processor's cache.

package shuffle

import (
	"io"
	"math/bits"
)

const (
	// An entry is the leading bits of a key that differ within the bucket, and then its row's offset.
	offsetBits = 24
	offsetMask = 1<<offsetBits - 1
	// indexSize is what sorting needs for each row: two entries and up to two counters.
	indexSize = 24
)

// A sorter's room is used again for each bucket.
type sorter struct {
	data            []byte
	entries, sorted []uint64
	starts          []uint32
}

func (s *Shuffler) load(b *bucket) error {
	t := &s.sorter
	t.data = resize(t.data, int(b.size()))[:b.onFile]
	err := b.consume(func(file io.Reader) error {
		_, err := io.ReadFull(file, t.data)
		return err
	})
	if err != nil {
		return err
	}
	return s.release(b, func(block []byte) error {
		t.data = append(t.data, block...)
		return nil
	})
}

// emit passes on the loaded rows, whose keys agree in their first shared bits. Keys are
// uniform, so a counting sort on the next bits leaves each row within a few
// places of its own, and an insertion sort finishes in linear time.
func (t *sorter) emit(rows int, shared uint, emit func([]byte) error) error {
	width := uint(bits.Len(uint(rows)))
	t.entries, t.sorted, t.starts = resize(t.entries, rows), resize(t.sorted, rows), resize(t.starts, 1<<width+1)
	data, entries, sorted, starts, down := t.data, t.entries, t.sorted, t.starts, (64-width)&63
	clear(starts)
	for i, offset := 0, 0; i < len(entries); i++ {
		key, _, end := parseStored(data[offset:])
		entries[i], offset = key<<shared&^offsetMask|uint64(offset), offset+end
		starts[entries[i]>>down+1]++
	}
	for i, sum := 0, uint32(0); i < len(starts); i++ {
		sum += starts[i]
		starts[i] = sum
	}
	for _, e := range entries {
		next := &starts[e>>down]
		sorted[*next] = e
		*next++
	}
	for i, e := range sorted {
		for ; i > 0 && sorted[i-1]|offsetMask >= e && (sorted[i-1] > e|offsetMask || t.key(sorted[i-1]) > t.key(e)); i-- {
			sorted[i] = sorted[i-1]
		}
		sorted[i] = e
	}
	for i, e := range sorted {
		const ahead = 8
		prefetch(data, int(sorted[min(i+ahead, len(sorted)-1)]&offsetMask))
		stored := data[e&offsetMask:]
		_, start, end := parseStored(stored)
		if err := emit(stored[start:end]); err != nil {
			return err
		}
	}
	return nil
}

func (t *sorter) key(entry uint64) uint64 {
	key, _, _ := parseStored(t.data[entry&offsetMask:])
	return key
}

// resize leaves room to spare, since buckets differ a little in size.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}
