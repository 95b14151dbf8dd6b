package store

// This file compresses text in which each line is a small edit of the one before.
// It writes an ordinary S2 block, but compares each line with its predecessor in
// place of searching for matches. That is several times as fast as the library
// on such text, whose matches are all short, and takes about twice the room.

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// window is how much of each end of a line is compared, and S2's longest copy of three bytes.
	window = 64
	// shortestCopy pays for a copy's three bytes and the literal's tag after it.
	shortestCopy = 6
	// farthestCopy is the largest offset of such a copy.
	farthestCopy = 1<<16 - 1
)

// encodeLines returns data as an S2 block, in the room of dst.
func encodeLines(dst, data []byte) []byte {
	b := block{out: binary.AppendUvarint(dst[:0], uint64(len(data))), data: data}
	for previous, start := 0, 0; start < len(data)-window; {
		end := start + bytes.IndexByte(data[start:], '\n') + 1
		if end == start {
			break
		}
		if start >= window && end-previous <= farthestCopy {
			b.line(previous, start, end)
		}
		previous, start = start, end
	}
	b.literal(len(data))
	return b.out
}

// A block is being written, and so far stands for data[:done].
type block struct {
	out, data []byte
	done      int
}

// line copies what data[start:end] shares with the line at previous: the beginning,
// and any runs that agree when the two lines' ends are aligned.
func (b *block) line(previous, start, end int) {
	head := min(bits.TrailingZeros64(b.compare(start, previous)), end-start)
	if head >= shortestCopy {
		b.copy(start, head, start-previous)
	}
	base := end - window
	same := ^b.compare(base, start-window) & (^uint64(0) << max(b.done-base, 0))
	pairs := same & (same >> 1)
	for runs := pairs & (pairs >> 2) & (pairs >> (shortestCopy - 2)); runs != 0; {
		at := bits.TrailingZeros64(runs)
		size := bits.TrailingZeros64(^(same >> at))
		b.copy(base+at, size, end-start)
		runs &= ^uint64(0) << (at + size)
	}
}

// compare sets bit i where the bytes i places after x and y differ, for a window of them.
func (b *block) compare(x, y int) uint64 {
	return differences((*[window]byte)(b.data[x:]), (*[window]byte)(b.data[y:]))
}

func differencesPortable(x, y *[window]byte) uint64 {
	word := func(at int) uint64 {
		const low, gather = 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
		d := binary.LittleEndian.Uint64(x[at:]) ^ binary.LittleEndian.Uint64(y[at:])
		return ((d&low + low | d) &^ low) * gather >> 56 << at
	}
	return word(0) | word(8) | word(16) | word(24) | word(32) | word(40) | word(48) | word(56)
}

// copy writes the bytes before at as they are, and then so many as a copy from offset bytes back.
func (b *block) copy(at, size, offset int) {
	const short = 32 // A move of a fixed size needs no call and no branch on the length.
	if n, used := at-b.done, len(b.out); n > 0 && n <= short && used+1+short <= cap(b.out) && b.done+short <= len(b.data) {
		room := b.out[used : used+1+short]
		room[0] = byte(n-1) << 2
		*(*[short / 2]byte)(room[1:]) = [short / 2]byte(b.data[b.done:])
		*(*[short / 2]byte)(room[1+short/2:]) = [short / 2]byte(b.data[b.done+short/2:])
		b.out = b.out[:used+1+n]
	} else {
		b.literal(at)
	}
	b.out = append(b.out, byte(size-1)<<2|2, byte(offset), byte(offset>>8))
	b.done = at + size
}

// literal writes the bytes before end as they are.
func (b *block) literal(end int) {
	const longest = 1 << 16
	for text := range slices.Chunk(b.data[b.done:end], longest) {
		if n := len(text) - 1; n < 60 {
			b.out = append(b.out, byte(n)<<2)
		} else {
			b.out = append(b.out, 61<<2, byte(n), byte(n>>8))
		}
		b.out = append(b.out, text...)
	}
	b.done = end
}
