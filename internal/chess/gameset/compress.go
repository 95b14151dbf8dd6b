// Compressing stored games, in which only the tags repeat.

package gameset

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/kingmaker/kingmaker/internal/sys/s2block"
)

// Compress returns data as an S2 block, in the room of dst. It compares each tag with the latest
// of its name, which is three times as fast as the library and takes a fifth more room.
func Compress(dst, data []byte) []byte {
	const word = 8
	b := s2block.New(dst, data)
	var latest [1 << 8]int
	for at := word; at+s2block.Window < len(data); at = max(at+1, b.Done) {
		skipped := bytes.IndexByte(data[at:len(data)-s2block.Window], '[')
		at += skipped
		if skipped < 0 {
			break
		}
		// Seven bytes tell White from WhiteElo.
		slot := &latest[binary.LittleEndian.Uint64(data[at:])<<8*0x9e3779b97f4a7c15>>56]
		offset := at - *slot
		*slot = at
		if offset == at || offset > s2block.FarthestCopy {
			continue
		}
		before := binary.LittleEndian.Uint64(data[at-word:]) ^ binary.LittleEndian.Uint64(data[at-offset-word:])
		for start := max(at-bits.LeadingZeros64(before)/8, b.Done); start+s2block.Window <= len(data); start = b.Done {
			size := bits.TrailingZeros64(b.Compare(start, start-offset))
			if size >= s2block.ShortestCopy {
				b.Copy(start, size, offset)
			}
			if size < s2block.Window {
				break
			}
		}
	}
	return b.Finish()
}
