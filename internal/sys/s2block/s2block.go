// Package s2block writes ordinary S2 blocks for data whose repeats are at known places. Comparing
// there is several times as fast as the library's search for matches, and takes more room.
package s2block

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// Window is how many bytes are compared at once, and S2's longest copy of three bytes.
	Window = 64
	// ShortestCopy pays for a copy's three bytes and the literal's tag after it.
	ShortestCopy = 6
	// FarthestCopy is the largest offset of such a copy.
	FarthestCopy = 1<<16 - 1
)

// EncodeLines returns data as an S2 block, in the room of dst. It suits text in which each line is a small edit of the one before.
func EncodeLines(dst, data []byte) []byte {
	b := New(dst, data)
	for previous, start := 0, 0; start < len(data)-Window; {
		end := start + bytes.IndexByte(data[start:], '\n') + 1
		if end == start {
			break
		}
		if start >= Window && end-previous <= FarthestCopy {
			b.line(previous, start, end)
		}
		previous, start = start, end
	}
	return b.Finish()
}

// A Block is being written, and so far stands for data[:Done].
type Block struct {
	out, data []byte
	Done      int
}

// New begins the block for data, in the room of dst.
func New(dst, data []byte) Block {
	return Block{out: binary.AppendUvarint(dst[:0], uint64(len(data))), data: data}
}

// Finish writes the rest of the data as it is, and returns the block.
func (b *Block) Finish() []byte {
	b.literal(len(b.data))
	return b.out
}

// line copies what data[start:end] shares with the line at previous: the beginning,
// and any runs that agree when the two lines' ends are aligned.
func (b *Block) line(previous, start, end int) {
	head := min(bits.TrailingZeros64(b.Compare(start, previous)), end-start)
	if head >= ShortestCopy {
		b.Copy(start, head, start-previous)
	}
	base := end - Window
	same := ^b.Compare(base, start-Window) & (^uint64(0) << max(b.Done-base, 0))
	pairs := same & (same >> 1)
	for runs := pairs & (pairs >> 2) & (pairs >> (ShortestCopy - 2)); runs != 0; {
		at := bits.TrailingZeros64(runs)
		size := bits.TrailingZeros64(^(same >> at))
		b.Copy(base+at, size, end-start)
		runs &= ^uint64(0) << (at + size)
	}
}

// Compare sets bit i where the bytes i places after x and y differ, for a window of them.
func (b *Block) Compare(x, y int) uint64 {
	return differences((*[Window]byte)(b.data[x:]), (*[Window]byte)(b.data[y:]))
}

func differencesPortable(x, y *[Window]byte) uint64 {
	word := func(at int) uint64 {
		const low, gather = 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
		d := binary.LittleEndian.Uint64(x[at:]) ^ binary.LittleEndian.Uint64(y[at:])
		return ((d&low + low | d) &^ low) * gather >> 56 << at
	}
	return word(0) | word(8) | word(16) | word(24) | word(32) | word(40) | word(48) | word(56)
}

// Copy writes the bytes before at as they are, and then so many as a copy from offset bytes back.
func (b *Block) Copy(at, size, offset int) {
	const short = 32 // A move of a fixed size needs no call and no branch on the length.
	if n, used := at-b.Done, len(b.out); n > 0 && n <= short && used+1+short <= cap(b.out) && b.Done+short <= len(b.data) {
		room := b.out[used : used+1+short]
		room[0] = byte(n-1) << 2
		*(*[short / 2]byte)(room[1:]) = [short / 2]byte(b.data[b.Done:])
		*(*[short / 2]byte)(room[1+short/2:]) = [short / 2]byte(b.data[b.Done+short/2:])
		b.out = b.out[:used+1+n]
	} else {
		b.literal(at)
	}
	b.out = append(b.out, byte(size-1)<<2|2, byte(offset), byte(offset>>8))
	b.Done = at + size
}

// literal writes the bytes before end as they are.
func (b *Block) literal(end int) {
	const longest = 1 << 16
	for text := range slices.Chunk(b.data[b.Done:end], longest) {
		if n := len(text) - 1; n < 60 {
			b.out = append(b.out, byte(n)<<2)
		} else {
			b.out = append(b.out, 61<<2, byte(n), byte(n>>8))
		}
		b.out = append(b.out, text...)
	}
	b.Done = end
}
