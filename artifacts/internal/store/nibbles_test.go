package store

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestNibblesComeBackOrAreRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letter := rapid.OneOf(rapid.ByteRange(0, 63), rapid.ByteRange(0xc0, 0xff), rapid.SampledFrom([]byte("0123456789X,.\n")))
		letter = rapid.SampledFrom([]*rapid.Generator[byte]{rapid.ByteRange(0, 63), rapid.ByteRange(0xc0, 0xff), letter}).Draw(t, "range")
		alphabet := rapid.SliceOfNDistinct(letter, 1, alphabetSize, rapid.ID).Draw(t, "alphabet")
		data := rapid.SliceOfN(rapid.SampledFrom(alphabet), packStep, 5*packStep).Draw(t, "data")
		data[rapid.IntRange(0, len(data)-1).Draw(t, "place")] = rapid.OneOf(letter, rapid.SampledFrom(alphabet)).Draw(t, "stray")
		fits := func(data []byte) bool {
			return !slices.ContainsFunc(data, func(b byte) bool { return !slices.Contains(alphabet, b) })
		}
		packed, ok := packNibbles(make([]byte, 4*packStep), data, alphabet)
		steps := data[:len(data)/packStep*packStep]
		portable := make([]byte, len(steps)/2)
		if ok != fits(data) || packPortable(portable, steps, alphabet) != fits(steps) {
			t.Fatalf("packing says %v", ok)
		} else if !ok {
			return
		}
		back := make([]byte, len(data))
		unpackNibbles(back, packed)
		if !bytes.Equal(back, data) || !bytes.HasPrefix(packed[alphabetSize:], portable) {
			t.Fatalf("%x, or portably %x, comes back as %x", packed, portable, back)
		}
	})
}
