package store

// This file lets stored files travel as they are, with their checks.

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// Unseal returns the content of a file of that name, and whether it passed its check.
func Unseal(name string, sealed []byte) ([]byte, bool) {
	data, sum, ok := unseal(bytes.NewReader(sealed), int64(len(sealed)), nil)
	if strings.HasPrefix(name, Objects+"/") || strings.HasPrefix(name, Answers+"/") {
		named, err := digest.Parse(path.Base(name))
		ok = ok && err == nil && named == sum
	}
	return data, ok
}

// Sealed returns a file as it lies on disk, after checking it.
func (s *Store) Sealed(name string) ([]byte, error) {
	sealed, err := busyfile.ReadFile(s.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		sealed, _ = s.readPacked(name)
	} else if err != nil {
		return nil, err
	}
	if _, ok := Unseal(name, sealed); !ok {
		return nil, s.discard(name)
	}
	return sealed, nil
}
