package store

// This file lets stored files travel as they are, with their checks.

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
)

// Decode returns the content of a file of that name, and whether it passed its check.
func Decode(name string, encoded []byte) ([]byte, bool) {
	return decode(name, bytes.NewReader(encoded), int64(len(encoded)), nil)
}

// Encoded returns a file as it lies on disk, after checking it.
func (s *Store) Encoded(name string) ([]byte, error) {
	encoded, err := s.unchecked(name)
	if err != nil {
		return nil, err
	}
	if _, ok := Decode(name, encoded); !ok {
		return nil, s.discard(name)
	}
	return encoded, nil
}

// EncodeRecord returns what Encoded would give after PutRecord.
func EncodeRecord(record any) ([]byte, error) {
	text, err := rawjson.Marshal(record, "")
	header, body := encode(digest.Of(text), text, true, nil, new([]byte))
	return append(header, body...), err
}

// unchecked returns nothing for a file that is missing.
func (s *Store) unchecked(name string) ([]byte, error) {
	encoded, err := busyfile.ReadFile(s.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return s.readPacked(name)
	}
	return encoded, err
}

// Examine is Record for a caller that must not mistake trouble for absence. It changes nothing,
// and its error is ErrDamaged only for a file that is missing or fails its check.
func (s *Store) Examine(name string, record any) error {
	encoded, err := s.unchecked(name)
	if err != nil {
		return err
	}
	data, ok := Decode(name, encoded)
	switch {
	case !ok && !isLater(encoded, magic):
		return fmt.Errorf("%w: %s fails its check", ErrDamaged, name)
	case !ok || rawjson.Unmarshal(data, record) != nil:
		return fmt.Errorf("%s %w", s.Path(name), ErrTooNew)
	}
	return nil
}

// isLater reports whether a file begins as one of ours does, but for a somewhat higher version in the magic's last byte.
func isLater(file []byte, magic string) bool {
	const highestPlausible = 31
	last := len(magic) - 1
	return len(file) > last && string(file[:last]) == magic[:last] && file[last] > magic[last] && file[last] <= highestPlausible
}
