package openings

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// The keys are the examples in the description of the format.
func TestPolyglotKeys(t *testing.T) {
	for moves, want := range map[string]uint64{
		"": 0x463b96181691fc9c, "e4": 0x823c9b50fd114196, "e4 d5": 0x0756b94461c50fb0, "e4 d5 e5": 0x662fafb965db29d4,
		"e4 d5 e5 f5": 0x22a48b5a8e47ff78, "e4 d5 e5 f5 Ke2": 0x652a607ca3f242c1, "e4 d5 e5 f5 Ke2 Kf7": 0x00fdd303c946bdd9,
		"a4 b5 h4 b4 c4": 0x3c8123ea7b067637, "a4 b5 h4 b4 c4 bxc3 Ra3": 0x5c3f9b829b279560,
	} {
		position := chess.Start()
		for word := range strings.FieldsSeq(moves) {
			move, err := chess.ParseMove(&position, word)
			if err != nil {
				t.Fatal(err)
			}
			position.Play(move)
		}
		if got := polyglotKey(&position); got != want {
			t.Errorf("after %q the key is %016x, want %016x", moves, got, want)
		}
	}
}

func polyglotLines(data []byte) (lines []string) {
	readPolyglot("book.bin", bytes.NewReader(data), func(line Line, err error) bool {
		switch {
		case err != nil:
			lines = append(lines, err.Error())
		case line.Fault != "":
			lines = append(lines, line.Fault)
		default:
			lines = append(lines, fmt.Sprint(line.Moves))
		}
		return true
	})
	return lines
}

func smallPolyglot(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/two-lines.bin")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestPolyglotDamageIsPlaced(t *testing.T) {
	book := smallPolyglot(t)
	changed := func(at int, to byte) []byte {
		data := slices.Clone(book)
		data[at] = to
		return data
	}
	for want, data := range map[string][]byte{
		"[d2d4 d7d5 c2c4 e7e6];[e2e4 e7e5 g1f3 b8c6]": book,
		"[e2e4 e7e5 g1f3 b8c6]":                       changed(0x2b, 0),
		"cut short in the entry at byte 112":          book[:len(book)-1],
		"damaged at byte 96":                          changed(0x60, 0),
		"the move at byte 48 is illegal":              changed(0x39, 0x3c),
		"no move for the start position":              book[:0x20],
	} {
		got := strings.Join(polyglotLines(data), ";")
		if !isPolyglot(data[:min(len(data), polyglotHead)]) || !strings.Contains(got, want) || want[0] == '[' && got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTextIsNoPolyglotBook(t *testing.T) {
	for _, text := range []string{"1. e4 e5 2. Nf3 *", "1. d4 d5 1. e4 e5", `[Event "?"]`, chess.StartFEN} {
		var little, big []byte
		for _, c := range []byte(text) {
			little, big = append(little, c, 0), append(big, 0, c)
		}
		for _, head := range [][]byte{[]byte(text), little, big, append([]byte{0xff, 0xfe}, little...)} {
			if isPolyglot(head[:min(len(head), polyglotHead)]) {
				t.Errorf("%q is taken for one", head)
			}
		}
	}
}

func FuzzPolyglot(f *testing.F) {
	f.Add(smallPolyglot(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if lines := polyglotLines(data); len(lines) > len(data)/entrySize+1 {
			t.Errorf("%d bytes give %d lines", len(data), len(lines))
		}
	})
}
