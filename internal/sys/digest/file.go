package digest

// This file hashes files.

import (
	"context"
	"io"
	"os"
	"sync"
)

const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// OfFile reads a file and returns its digest. Its bytes also go to the other hashes.
func OfFile(ctx context.Context, path string, others ...io.Writer) (Digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return Digest{}, err
	}
	defer func() { _ = file.Close() }()
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	sum := NewWriter()
	hashes := io.MultiWriter(append(others, sum)...)
	for ctx.Err() == nil {
		n, err := file.Read(buffer[:])
		_, _ = hashes.Write(buffer[:n]) // Hashes never fail.
		if err == io.EOF {
			return sum.Sum(), nil
		} else if err != nil {
			return Digest{}, err
		}
	}
	return Digest{}, ctx.Err()
}
