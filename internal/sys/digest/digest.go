// Package digest names content by its xxh3-128 hash.
package digest

import (
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"
)

// A Digest is the xxh3-128 of some bytes, in the order that xxh128sum prints.
type Digest [16]byte

// Of returns the digest of data.
func Of(data []byte) Digest { return xxh3.Hash128(data).Bytes() }

// OfString returns the digest of text.
func OfString(text string) Digest { return xxh3.HashString128(text).Bytes() }

// Parse reads the 32 hexadecimal digits that String writes.
func Parse(text string) (Digest, error) {
	var d Digest
	if len(text) == hex.EncodedLen(len(d)) {
		if _, err := hex.Decode(d[:], []byte(text)); err == nil {
			return d, nil
		}
	}
	return Digest{}, fmt.Errorf("%q is not a digest of 32 hexadecimal digits", text)
}

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText writes the digest as String does.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText reads the digest as Parse does.
func (d *Digest) UnmarshalText(text []byte) (err error) {
	*d, err = Parse(string(text))
	return err
}

// A Writer computes the digest of everything written to it.
type Writer struct{ hasher *xxh3.Hasher }

// NewWriter returns a Writer that has seen no bytes.
func NewWriter() *Writer { return &Writer{xxh3.New()} }

// Write never fails.
func (w *Writer) Write(data []byte) (int, error) { return w.hasher.Write(data) }

// Sum returns the digest of the bytes so far.
func (w *Writer) Sum() Digest { return w.hasher.Sum128().Bytes() }

// Compare orders digests by their bytes.
func Compare(x, y Digest) int { return slices.Compare(x[:], y[:]) }

// SortedKeys returns the keys of a map in order.
func SortedKeys[V any](set map[Digest]V) []Digest { return slices.SortedFunc(maps.Keys(set), Compare) }

// Mix scrambles a number, as the output function of SplitMix64 does. It is one to one.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
