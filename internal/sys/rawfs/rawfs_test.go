package rawfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func TestANameNeedNotBeUTF8(t *testing.T) {
	const name = "m\xfcller"
	dir := t.TempDir()
	if os.MkdirAll(filepath.Join(dir, name, "games"), 0o777) != nil || runtime.GOOS == "windows" {
		t.Skip("this file system has no such names")
	}
	var walked []string
	err := fs.WalkDir(Dir(dir), name, func(path string, _ fs.DirEntry, err error) error {
		walked = append(walked, path)
		return err
	})
	if err != nil || !slices.Equal(walked, []string{name, name + "/games"}) {
		t.Errorf("walked %q: %v", walked, err)
	}
}
