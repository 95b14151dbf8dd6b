// LZMA2, which xz and 7z both use, and in which rating lists publish their games.

package unpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/bodgit/sevenzip"
	"github.com/mikelolasagasti/xz"
)

// maxDictionary is the largest that xz writes.
const maxDictionary = 1536 << 20

func openXZ(r io.Reader) (io.Reader, error) { return xz.NewReader(r, maxDictionary) }

// lzma2Method is the number of LZMA2 in both formats.
const lzma2Method = 0x21

func init() {
	sevenzip.RegisterDecompressor([]byte{lzma2Method}, openLZMA2)
}

// openLZMA2 reads 7z's LZMA2 with xz's decoder, which is half as fast again as sevenzip's own.
// That wants the headers of an xz file of one block with no checksum, so it is given those first.
func openLZMA2(properties []byte, size uint64, packed []io.ReadCloser) (io.ReadCloser, error) {
	if len(properties) != 1 || len(packed) != 1 {
		return nil, errors.New("the settings of its LZMA2 are not valid")
	}
	checked := func(fields ...byte) []byte {
		return binary.LittleEndian.AppendUint32(fields, crc32.ChecksumIEEE(fields))
	}
	const blockHeaderSize, oneFilter = 2, 0
	header := append([]byte("\xfd7zXZ\x00"), checked(0, 0)...)
	header = append(header, checked(blockHeaderSize, oneFilter, lzma2Method, 1, properties[0], 0, 0, 0)...)
	decoder, err := openXZ(io.MultiReader(bytes.NewReader(header), packed[0]))
	return &lzma2Reader{decoder, packed[0], size}, err
}

// An lzma2Reader stops at the size that 7z gives, where the decoder would miss the end of an xz file.
type lzma2Reader struct {
	decoder io.Reader
	io.Closer
	left uint64
}

func (r *lzma2Reader) Read(p []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	n, err := r.decoder.Read(p[:min(uint64(len(p)), r.left)])
	r.left -= uint64(n)
	if r.left == 0 {
		err = nil
	}
	return n, err
}
