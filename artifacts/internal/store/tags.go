package store

// This file compresses stored games, in which only the tags repeat. Like encodeLines it writes an ordinary
// S2 block, and compares in place of searching: each tag with the latest of its name that was looked at.
// That is three times as fast as the library, and takes a fifth more room.

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// encodeTags returns data as an S2 block, in the room of dst.
func encodeTags(dst, data []byte) []byte {
	const word = 8
	b := block{out: binary.AppendUvarint(dst[:0], uint64(len(data))), data: data}
	var latest [1 << 8]int
	for at := word; at+window < len(data); at = max(at+1, b.done) {
		skipped := bytes.IndexByte(data[at:len(data)-window], '[')
		at += skipped
		if skipped < 0 {
			break
		}
		// Seven bytes tell White from WhiteElo.
		slot := &latest[binary.LittleEndian.Uint64(data[at:])<<8*0x9e3779b97f4a7c15>>56]
		offset := at - *slot
		*slot = at
		if offset == at || offset > farthestCopy {
			continue
		}
		before := binary.LittleEndian.Uint64(data[at-word:]) ^ binary.LittleEndian.Uint64(data[at-offset-word:])
		for start := max(at-bits.LeadingZeros64(before)/8, b.done); start+window <= len(data); start = b.done {
			size := bits.TrailingZeros64(b.compare(start, start-offset))
			if size >= shortestCopy {
				b.copy(start, size, offset)
			}
			if size < window {
				break
			}
		}
	}
	b.literal(len(data))
	return b.out
}
