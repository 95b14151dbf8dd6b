// Package mmap maps files into memory, for those that are too large to read and of which little is needed.
package mmap

import (
	"fmt"
	"math"
	"os"
)

// A File is a file's content, which is read-only and valid until Close.
type File struct{ Data []byte }

// Open maps a whole file.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // The mapping outlives it.
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.Size() == 0: // No system maps nothing.
		return &File{}, nil
	case info.Size() > math.MaxInt:
		return nil, fmt.Errorf("%s is too large for this machine's addresses", path)
	}
	data, err := attach(file, int(info.Size()))
	if err != nil {
		return nil, &os.PathError{Op: "mmap", Path: path, Err: err}
	}
	return &File{data}, nil
}

// Close ends the mapping.
func (f *File) Close() error {
	data := f.Data
	f.Data = nil
	if data == nil {
		return nil
	}
	return detach(data)
}
