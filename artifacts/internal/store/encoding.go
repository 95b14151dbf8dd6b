package store

// This file is the format of one stored file: a header, then the content.

import (
	"crypto/rand"
	"encoding/binary"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/s2block"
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
	codecS2      = 1
	codecNibbles = 2

	// probeSize is how much of a large content is tried first, so that none is spent on what will not shrink.
	probeSize = 16 << 10
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func randomName() string { return rand.Text()[:16] }

// An Encoder returns data as an S2 block, in the room of dst.
type Encoder = func(dst, data []byte) []byte

// encode returns a file's header and body. The body may lie in scratch. suggested, which may be nil, is tried on large content.
func encode(sum digest.Digest, data []byte, compress bool, suggested Encoder, scratch *[]byte) (header, body []byte) {
	codec, body := byte(codecRaw), data
	if compress {
		codec, body = compressBody(data, suggested, scratch)
	}
	header = append(make([]byte, 0, headerSize), magic...)
	header = binary.LittleEndian.AppendUint64(append(header, codec), uint64(len(data)))
	return append(header, sum[:]...), body
}

// compressBody takes the cheapest way that suits data, or leaves it raw if that saves less than a tenth.
func compressBody(data []byte, suggested Encoder, scratch *[]byte) (codec byte, body []byte) {
	bound := s2.MaxEncodedLen(len(data))
	if bound < 0 {
		return codecRaw, data
	}
	if cap(*scratch) < bound {
		*scratch = make([]byte, bound+bound/2) // Unlike growing, this touches no page that is not used.
	}
	encoder := s2.Encode
	if len(data) > 4*probeSize {
		probe := data[len(data)/2:][:probeSize]
		if alphabet := alphabetOf(probe); alphabet != nil {
			if packed, ok := packNibbles(*scratch, data, alphabet); ok {
				return codecNibbles, packed
			}
		}
		if len(s2block.EncodeLines(*scratch, probe)) < probeSize*2/3 {
			encoder = s2block.EncodeLines
		} else if searched := encoder(*scratch, probe); !saves(searched, probe) {
			return codecRaw, data
		} else if suggested != nil && len(suggested(*scratch, probe)) < len(searched)*13/10 {
			encoder = suggested
		}
	}
	if packed := encoder(*scratch, data); saves(packed, data) {
		return codecS2, packed
	}
	return codecRaw, data
}

func saves(packed, data []byte) bool { return len(packed) < len(data)-len(data)/10 }

// decode reads a file of fileSize bytes into buffer, and reports whether it passed its check.
func decode(name string, file io.Reader, fileSize int64, buffer []byte) (data []byte, ok bool) {
	var header [headerSize]byte
	if _, err := io.ReadFull(file, header[:]); err != nil || string(header[:codecAt]) != magic || header[codecAt] > codecNibbles {
		return nil, false
	}
	size, sum := binary.LittleEndian.Uint64(header[sizeAt:]), digest.Digest(header[digestAt:])
	namedByContent := strings.HasPrefix(name, Objects+"/") || strings.HasPrefix(name, Answers+"/")
	if namedByContent && path.Base(name) != sum.String() {
		return nil, false
	}
	target := &buffer
	if header[codecAt] != codecRaw {
		target = buffers.Get().(*[]byte)
		defer buffers.Put(target)
	}
	bodySize := max(0, int(fileSize)-headerSize)
	*target = slices.Grow((*target)[:0], bodySize)[:bodySize]
	if _, err := io.ReadFull(file, *target); err != nil {
		return nil, false
	}
	// The body states the size too, so a flipped bit cannot ask for gigabytes.
	switch header[codecAt] {
	case codecNibbles:
		if size/2+size%2+alphabetSize != uint64(bodySize) {
			return nil, false
		}
		buffer = slices.Grow(buffer[:0], int(size))[:size]
		unpackNibbles(buffer, *target)
	case codecS2:
		stated, err := s2.DecodedLen(*target)
		if err != nil || uint64(stated) != size {
			return nil, false
		}
		if buffer, err = s2.Decode(slices.Grow(buffer[:0], stated)[:stated], *target); err != nil {
			return nil, false
		}
	}
	return buffer, uint64(len(buffer)) == size && digest.Of(buffer) == sum
}
