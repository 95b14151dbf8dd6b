package gameset

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/kingmaker/kingmaker/internal/sys/s2block"
)

func TestTheLibraryReadsEncodedTags(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 300 {
		var text []byte
		games := []int{1000, random.IntN(10)}[min(round, 1)]
		for range games {
			for range random.IntN(200) {
				text = append(text, byte(random.IntN(256)))
			}
			for _, name := range []string{"Event", "White", "WhiteElo", "Black", "[["}[:1+random.IntN(5)] {
				text = fmt.Appendf(text, "[%s \"%s\"]\n", name, bytes.Repeat([]byte{'x'}, len(name)*20+random.IntN(9)/8))
			}
			if round%50 == 1 { // Too far for a copy to reach across.
				text = append(text, make([]byte, s2block.FarthestCopy-random.IntN(600))...)
			}
		}
		text = slices.Clip(text)
		packed := Compress(make([]byte, random.IntN(200)), text)
		if got, err := s2.Decode(nil, packed); err != nil || !bytes.Equal(got, text) {
			t.Fatalf("round %d: %d bytes came back as %d others: %v", round, len(text), len(got), err)
		}
		if round == 0 && len(packed) > len(text)/2 {
			t.Errorf("%d bytes became %d", len(text), len(packed))
		}
	}
}
