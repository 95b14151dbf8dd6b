package s2block

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
)

// editedLines returns lines of about the given width, each a small edit of the one before.
func editedLines(random *rand.Rand, lines, width int) (text []byte) {
	letter := func() byte { return byte(random.IntN(256)) }
	line := make([]byte, width)
	for i := range line {
		line[i] = letter()
	}
	for n := range lines {
		at := random.IntN(len(line) + 1)
		if len(line) > width && at < len(line) {
			line = slices.Delete(line, at, at+1)
		} else {
			line = slices.Insert(line, at, letter())
		}
		text = fmt.Appendf(text, "%s %d\n", line, n)
	}
	return text
}

func TestTheLibraryReadsEncodedLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 2000 {
		var text []byte
		for range random.IntN(4) {
			text = append(text, editedLines(random, random.IntN(20), random.IntN(150))...)
			text = append(text, bytes.Repeat([]byte("ab\n")[random.IntN(3):], random.IntN(100))...)
			if round%100 == 0 { // Lines too long for a copy to reach across.
				text = append(text, bytes.Repeat(append(bytes.Repeat([]byte{'x'}, 30_000+random.IntN(50_000)), '\n'), 3)...)
			}
		}
		text = slices.Clip(text[:len(text)-random.IntN(min(len(text), 3)+1)])
		got, err := s2.Decode(nil, EncodeLines(make([]byte, random.IntN(200)), text))
		if err != nil || !bytes.Equal(got, text) {
			t.Fatalf("round %d: %d bytes came back as %d others: %v", round, len(text), len(got), err)
		}
	}
}

func TestEditedLinesShrink(t *testing.T) {
	text := editedLines(rand.New(rand.NewPCG(3, 4)), 5000, 50)
	if packed := EncodeLines(nil, text); len(packed) > len(text)/2 {
		t.Errorf("%d bytes became %d", len(text), len(packed))
	}
}

func TestEveryWayOfComparingAgrees(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		var x, y [Window]byte
		want := random.Uint64()
		for i := range x {
			x[i] = byte(random.IntN(256))
			y[i] = x[i] ^ byte(want>>i&1)<<random.IntN(8)
		}
		if got, portable := differences(&x, &y), differencesPortable(&x, &y); got != want || portable != want {
			t.Fatalf("the differences are %x and, portably, %x; want %x", got, portable, want)
		}
	}
}
