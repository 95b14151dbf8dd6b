package wholefile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWriteReplacesAFileAndLeavesNothingElse(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(folder, "file")
	for _, text := range []string{"the first text", "another"} {
		if err := Write(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != text {
			t.Errorf("the file holds %q (%v), not %q", got, err, text)
		}
	}
	if err := Write(folder, nil); err == nil {
		t.Error("a folder was written over")
	}
	for _, dir := range []string{folder, filepath.Dir(folder)} {
		if entries, _ := os.ReadDir(dir); len(entries) != 1 {
			t.Errorf("%s holds %v", dir, entries)
		}
	}
}
