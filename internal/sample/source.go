package sample

import (
	"bytes"
	"errors"
	"io"
)

// Source is the sample as an unpack.Source.
type Source struct{}

// Name returns Name.
func (Source) Name() string { return Name }

// Open reads PGN.
func (Source) Open() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(PGN)), nil }

// Path fails, and is asked only of zip archives.
func (Source) Path() (string, error) { return "", errors.ErrUnsupported }
