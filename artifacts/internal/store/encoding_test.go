package store

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

func TestEveryCodecGivesItsContentBackOrFailsItsCheck(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(size int, alphabet string) []byte {
		data := make([]byte, size)
		for i := range data {
			data[i] = alphabet[random.IntN(len(alphabet))]
		}
		return data
	}
	const digits, large = "0123456789X,.\n", 5 * probeSize
	type sample struct {
		data  []byte
		codec byte
	}
	samples := []sample{{[]byte("short"), codecRaw}, {bytes.Repeat([]byte("the quick brown fox jumps over it "), 5000), codecS2}}
	for tail := range 9 {
		samples = append(samples, sample{text(large+tail, digits), codecNibbles})
		// A byte that the probe did not see must not be lost, wherever it stands.
		odd := text(large+tail, digits)
		odd[[]int{tail, len(odd) - 1}[tail%2]] = '?'
		samples = append(samples, sample{odd, 0xff})
	}
	for i, s := range samples {
		header, body := encode(digest.Of(s.data), s.data, true, nil, new([]byte))
		if s.codec != 0xff && header[codecAt] != s.codec {
			t.Errorf("sample %d has the codec %d, want %d", i, header[codecAt], s.codec)
		}
		encoded := slices.Concat(header, body)
		if got, ok := Decode("record", encoded); !ok || !bytes.Equal(got, s.data) {
			t.Errorf("sample %d does not come back", i)
		}
		for at := range min(len(encoded), 64) {
			damaged := bytes.Clone(encoded)
			damaged[at] ^= 1 << random.IntN(8)
			if got, ok := Decode("record", damaged); ok && !bytes.Equal(got, s.data) {
				t.Errorf("sample %d is misread with a flipped bit in byte %d", i, at)
			}
			if _, ok := Decode("record", encoded[:at]); ok {
				t.Errorf("sample %d passes when cut to %d bytes", i, at)
			}
		}
	}
}
