package filecopy

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

func TestACopyStaysInItsFolderAndReplacesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "private")
	path, err := Into(dir, recipe.MemoryFile("src/eval.c", []byte("first")), 0o644)
	if err != nil || path != filepath.Join(dir, "src", "eval.c") {
		t.Fatalf("got %s, %v", path, err)
	}
	for _, name := range []string{"src/eval.c", "../eval.c", "src/../../eval.c"} {
		if _, err := Into(dir, recipe.MemoryFile(name, []byte("second")), 0o644); err == nil {
			t.Errorf("%s was written", name)
		}
	}
	if text, err := os.ReadFile(path); string(text) != "first" {
		t.Errorf("the copy holds %q: %v", text, err)
	}
}
