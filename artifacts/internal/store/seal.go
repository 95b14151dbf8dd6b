package store

// This file is the format of one stored file: a header, then the content.

import (
	"crypto/rand"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/kingmaker/kingmaker/internal/digest"
)

// The header is the magic, which ends in the format's version; the codec; and the content's size and digest.
const (
	magic      = "KMS\x01"
	codecAt    = len(magic)
	sizeAt     = codecAt + 1
	digestAt   = sizeAt + 8
	headerSize = digestAt + len(digest.Digest{})

	codecRaw = 0
	// An S2 block costs a fifth of the time of zstd's fastest level.
	codecS2 = 1

	// probeSize is how much of a large content is tried first, so that none is spent on what will not shrink.
	probeSize = 16 << 10
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func randomName() string { return rand.Text()[:16] }

// seal returns a file's header and body. The body may lie in scratch.
func seal(sum digest.Digest, data []byte, compress bool, scratch *[]byte) (header, body []byte) {
	codec, body := byte(codecRaw), data
	encode := s2.Encode
	if compress && len(data) > 4*probeSize {
		probe := data[len(data)/2:][:probeSize]
		if packed, _ := shrink(encodeLines, probe, scratch); len(packed) < probeSize*2/3 {
			encode = encodeLines
		} else {
			_, compress = shrink(encode, probe, scratch)
		}
	}
	if compress {
		if packed, ok := shrink(encode, data, scratch); ok {
			codec, body = codecS2, packed
		}
	}
	header = append(make([]byte, 0, headerSize), magic...)
	header = binary.LittleEndian.AppendUint64(append(header, codec), uint64(len(data)))
	return append(header, sum[:]...), body
}

// shrink compresses data, and reports whether that saved at least a tenth.
func shrink(encode func(dst, data []byte) []byte, data []byte, scratch *[]byte) ([]byte, bool) {
	bound := s2.MaxEncodedLen(len(data))
	if bound < 0 {
		return nil, false
	}
	if cap(*scratch) < bound {
		*scratch = make([]byte, bound+bound/2) // Unlike growing, this touches no page that is not used.
	}
	packed := encode(*scratch, data)
	return packed, len(packed) < len(data)-len(data)/10
}

// unseal reads a file of fileSize bytes into buffer, and reports whether it passed its check.
func unseal(file io.Reader, fileSize int64, buffer []byte) (data []byte, sum digest.Digest, ok bool) {
	var header [headerSize]byte
	if _, err := io.ReadFull(file, header[:]); err != nil || string(header[:codecAt]) != magic || header[codecAt] > codecS2 {
		return nil, sum, false
	}
	size, sum := binary.LittleEndian.Uint64(header[sizeAt:]), digest.Digest(header[digestAt:])
	target := &buffer
	if header[codecAt] == codecS2 {
		target = buffers.Get().(*[]byte)
		defer buffers.Put(target)
	}
	bodySize := max(0, int(fileSize)-headerSize)
	*target = slices.Grow((*target)[:0], bodySize)[:bodySize]
	if _, err := io.ReadFull(file, *target); err != nil {
		return nil, sum, false
	}
	if header[codecAt] == codecS2 {
		// The size is stated twice, so a flipped bit cannot ask for gigabytes.
		stated, err := s2.DecodedLen(*target)
		if err != nil || uint64(stated) != size {
			return nil, sum, false
		}
		if buffer, err = s2.Decode(slices.Grow(buffer[:0], stated)[:stated], *target); err != nil {
			return nil, sum, false
		}
	}
	return buffer, sum, uint64(len(buffer)) == size && digest.Of(buffer) == sum
}
