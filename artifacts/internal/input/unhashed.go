package input

// This file hashes a file as a recipe reads it, which saves reading it twice.

import (
	"context"
	"io"
	"os"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// Unhashed serves recipe.Unhashed.
func (f *File) Unhashed() bool {
	f.hashing.Lock()
	defer f.hashing.Unlock()
	return f.HashLate != nil
}

// Learn finds the digest of an unhashed file, unless that is known by now.
func (f *File) Learn(ctx context.Context, read *digest.Writer) (err error) {
	f.hashing.Lock()
	defer f.hashing.Unlock()
	if f.HashLate == nil {
		return nil
	}
	entry := f.Seen
	if read != nil {
		entry.Digest = read.Sum()
	} else if entry.Digest, err = digest.OfFile(ctx, f.OnDisk); err != nil {
		return err
	}
	err = f.HashLate.Learn(f.OnDisk, entry)
	if err == nil {
		f.File.Digest, f.HashLate = entry.Digest, nil
	}
	return err
}

// A hashingReader gives its file a digest if it is read to the end.
type hashingReader struct {
	io.ReadCloser
	file *File
	sum  *digest.Writer
	left int64
}

func (f *File) openHashing() (io.ReadCloser, error) {
	file, err := os.Open(f.OnDisk)
	if err != nil {
		return nil, err
	}
	return &hashingReader{file, f, digest.NewWriter(), f.File.Size}, nil
}

func (r *hashingReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	_, _ = r.sum.Write(p[:n])
	r.left -= int64(n)
	if r.left == 0 && n > 0 {
		_ = r.file.Learn(context.Background(), r.sum) // A change is found again when the recipe has ended.
	}
	return n, err
}
