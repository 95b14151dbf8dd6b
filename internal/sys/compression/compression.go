// Package compression compresses outputs in pieces that can be joined: a run of zstd
// frames is a zstd file, and a run of gzip members is a gzip file.
package compression

import (
	"bytes"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A Format is a way of compressing an output, named by its file suffix.
type Format string

// The formats of outputs.
const (
	None Format = ""
	Zstd Format = ".zst"
	Gzip Format = ".gz"
)

// ForName returns the format that a file name asks for.
func ForName(name string) Format {
	for _, format := range []Format{Zstd, Gzip} {
		if strings.HasSuffix(name, string(format)) {
			return format
		}
	}
	return None
}

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	// The options are constants that the library accepts.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true))
	return encoder
})

// Append appends data to dst as one self-contained piece.
func (f Format) Append(dst, data []byte) []byte {
	switch f {
	case Zstd:
		return zstdEncoder().EncodeAll(data, dst)
	case Gzip:
		// Writing to memory at a valid level cannot fail.
		buffer := bytes.NewBuffer(dst)
		writer, _ := gzip.NewWriterLevel(buffer, gzip.BestSpeed)
		_, _ = writer.Write(data)
		_ = writer.Close()
		return buffer.Bytes()
	default:
		return append(dst, data...)
	}
}

// PieceSize is how many bytes of a stream go into each piece. Fixing it makes
// the packed bytes the same however the stream was written.
const PieceSize = 2 << 20

// Unpack appends the content of whole pieces to dst.
func (f Format) Unpack(dst, data []byte) ([]byte, error) {
	switch f {
	case Zstd:
		return zstdDecoder().DecodeAll(data, dst)
	case Gzip:
		reader, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		buffer := bytes.NewBuffer(dst)
		_, err = buffer.ReadFrom(reader)
		return buffer.Bytes(), err
	default:
		return append(dst, data...), nil
	}
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil) // It fails only on a bad option.
	return decoder
})
