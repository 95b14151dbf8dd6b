package filekind

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

func TestExplain(t *testing.T) {
	for _, c := range []struct {
		content string
		wanted  Kind
		want    string
	}{
		{chess.StartFEN + " | 5 | 0.5\n", PGN, "is a file of training records (text), not PGN; `kingmaker convert`"},
		{chess.StartFEN + " bm e4;\n", PGN, "is EPD, not PGN; `kingmaker suite`"},
		{"[Event \"?\"]\n[FEN \"" + chess.StartFEN + "\"]\n*\n", EPD, "is PGN, not EPD; `kingmaker games --pgn"},
		{"version https://git-lfs.github.com/spec/v1\n", PGN, "`git lfs pull`"},
		{"<!DOCTYPE html>\n", PGN, "is a web page"},
		{"\x01\x00\x02\x00\x03", PGN, "is binary data"},
		{"1. e4 e4\n", PGN, ""},
		{"some words\n", PGN, ""},
		{"", PGN, ""},
	} {
		file := filepath.Join(t.TempDir(), "f")
		if err := os.WriteFile(file, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := Explain(unpack.Path(file), c.wanted); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q gives %q", c.content, got)
		}
	}
}
