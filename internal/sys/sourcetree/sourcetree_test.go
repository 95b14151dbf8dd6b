package sourcetree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestWhatBelongs(t *testing.T) {
	files := fstest.MapFS{}
	for name := range strings.FieldsSeq(`Makefile eval.c eval.o eval.d eval.c~ mine run.log book.epd games.pgn.zst kingmaker.toml
		lib/tb.c lib/tb.h docs/a.md out/engines/mine .kingmaker/hashes target/CACHEDIR.TAG target/release/mine`) {
		files[name] = &fstest.MapFile{}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	_ = os.Symlink("..", filepath.Join(dir, "lib", "loop")) // Windows may refuse it.
	for want, tree := range map[string]Tree{
		"Makefile docs/a.md eval.c lib/tb.c lib/tb.h": {},
		"Makefile eval.c lib/tb.c":                    {Exclude: []string{"docs/", "*.h"}},
		"book.epd eval.c lib/tb.c":                    {Sources: []string{"*.c", "*.o", "book.epd"}},
	} {
		tree.Dir, tree.Skip = dir, []string{filepath.Join(dir, "mine")}
		top, _ := os.Stat(dir)
		list, err := tree.walk(".", []os.FileInfo{top}, nil)
		sortByName(list)
		var names []string
		for _, file := range list {
			names = append(names, file.Name)
		}
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("%+v lists %s, want %s; %v", tree, got, want, err)
		}
	}
}
