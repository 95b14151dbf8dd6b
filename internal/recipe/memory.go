package recipe

// This file holds inputs that no stage has made and no file holds.

import (
	"bytes"
	"io"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// FilesByRole is Files in a map.
type FilesByRole map[string][]File

// Inputs implements Files.
func (files FilesByRole) Inputs(role string) []File { return files[role] }

// MemoryFile returns an input that holds some data.
func MemoryFile(name string, data []byte) File { return memoryFile{name, data} }

type memoryFile struct {
	name string
	data []byte
}

func (f memoryFile) Name() string                 { return f.name }
func (f memoryFile) Size() int64                  { return int64(len(f.data)) }
func (f memoryFile) Digest() digest.Digest        { return digest.Of(f.data) }
func (f memoryFile) Open() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(f.data)), nil }

// Path is one that does not end in the file's name, so that an engine is given a copy.
func (f memoryFile) Path() (string, error) { return "", nil }

// Renamed returns the file under another name.
func Renamed(file File, name string) File { return renamed{file, name} }

type renamed struct {
	File
	name string
}

func (f renamed) Name() string { return f.name }
