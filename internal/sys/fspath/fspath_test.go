package fspath

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFolderHoldsItselfAndWhatLiesBelowIt(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "games")
	for path, want := range map[string]string{"games": ".", "games/a/b.pgn": "a/b.pgn", "games/..a": "..a", "games2/b.pgn": "", "game": "", ".": ""} {
		path = filepath.Join(top, path)
		name, inside := Inside(dir, path)
		if inside != (want != "") || inside && name != want || Within(path, dir) != inside {
			t.Errorf("%s: Inside gives %q, %v, and Within %v", path, name, inside, Within(path, dir))
		}
		if got := Label(dir, path); got != cmp.Or(want, filepath.ToSlash(path)) {
			t.Errorf("%s has the label %s", path, got)
		}
	}
	root := filepath.VolumeName(top) + string(filepath.Separator)
	if !Within(dir, filepath.Join(top, "other"), root) || Within(dir) {
		t.Error("the root holds everything, and no folders hold nothing")
	}
}

func TestLinksAreFollowedExceptByTaken(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.WriteFile("file", nil, 0o666), os.Mkdir("folder", 0o777)))
	if err := errors.Join(os.Symlink("file", "link"), os.Symlink("gone", "dangling")); err != nil {
		t.Skip(err)
	}
	type answers struct {
		exists, taken, file, folder bool
		real                        string
	}
	for path, want := range map[string]answers{
		"file":     {true, true, true, false, "file"},
		"folder":   {true, true, false, true, "folder"},
		"link":     {true, true, true, false, "file"},
		"dangling": {false, true, false, false, "dangling"},
		"gone":     {false, false, false, false, "gone"},
	} {
		if got := (answers{Exists(path), Taken(path), IsFile(path), IsFolder(path), Real(path)}); got != want {
			t.Errorf("%s gives %+v, want %+v", path, got, want)
		}
	}
}

func TestOnlyALeadingTildeAndSlashMeanHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for path, want := range map[string]string{"~/a": filepath.Join(home, "a"), "~a": "~a", "a/~/b": "a/~/b"} {
		if got := ExpandHome(path); got != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
}

func TestACopyIsWritableAndReplacesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.WriteFile("program", []byte("#!/bin/sh"), 0o500), os.WriteFile("other", []byte("other"), 0o666)))
	must(t, Copy("program", "a/b/copy"))
	info, err := os.Stat("a/b/copy")
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("the copy has the mode %s", info.Mode())
	}
	if Copy("other", "a/b/copy") == nil || string(Head("a/b/copy", 99)) != "#!/bin/sh" || string(Head("program", 2)) != "#!" {
		t.Errorf("the copy holds %q", Head("a/b/copy", 99))
	}
	// A folder opens, and fails only when it is read.
	if Copy("a", "part") == nil || Taken("part") || Head("part", 1) != nil {
		t.Error("a failed copy left a file")
	}
}

func TestReadOnlyFoldersAreRemoved(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.MkdirAll("a/b/c", 0o777), os.Chmod("a/b", 0o500), os.Chmod("a", 0o500)))
	must(t, RemoveAll("a"))
	if Taken("a") {
		t.Error("the folder is still there")
	}
}
