package openings

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

func TestWhereOpeningsEnd(t *testing.T) {
	for text, want := range map[string]string{ // Each opening's line and plies, or its fault.
		"e4 e5\nd4 d5 c4\r\n\nNf3":                   "1:2 2:3 4:1 ",
		"e2e4 e7e5\nd2d4\n":                          "1:2 2:1 ",
		"e4 e5 {open, 1. e4}\nd4 d5 ; 1-0 at once\n": "1:2 2:2 ",
		"e4 e5 Ke3\nd4\n":                            "1:illegal move 2. Ke3 2:1 ",
		"1. e4 e5\n1. d4\n":                          "1:2 2:1 ",
		"1. e4 e5\n2. d4 d5\n":                       "1:4 ",
		"e4 e5\nd4 d5 *\nc4 *\n":                     "1:4 3:1 ",
		"[Event \"a\"]\n\ne4 e5\nd4 d5\n":            "1:4 ",
	} {
		file, got := filepath.Join(t.TempDir(), "book"), ""
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		for line, err := range Read(unpack.Path(file)) {
			if err != nil {
				t.Fatal(err)
			} else if line.Fault != "" {
				got += fmt.Sprintf("%d:%s ", line.Number, line.Fault)
			} else {
				got += fmt.Sprintf("%d:%d ", line.Number, len(line.Moves))
			}
		}
		if got != want {
			t.Errorf("%q gives %q, not %q", text, got, want)
		}
	}
}
