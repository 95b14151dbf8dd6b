// Package testkit finds what tests need from outside the repository.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the folder that holds go.mod. It is found before any test can
// change the working directory.
func Root() string { return root }

var root = findRoot()

func findRoot() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return ""
}

// DataDir returns the folder of public games, books and nets that
// KINGMAKER_DATA names, and whether it exists.
func DataDir() (string, bool) {
	dir := os.Getenv("KINGMAKER_DATA")
	if dir == "" {
		dir = filepath.Join("..", "shared", "data")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(root, dir)
	}
	_, err := os.Stat(dir)
	return dir, err == nil
}

// Data returns the path of a file in DataDir, and ends the test if that folder is missing.
func Data(t testing.TB, name string) string {
	t.Helper()
	dir, ok := DataDir()
	if !ok {
		Missing(t, "the public data: set KINGMAKER_DATA to its folder")
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// FindProgram looks on PATH, and where Debian puts games and daemons.
func FindProgram(name string) (string, bool) {
	for _, candidate := range []string{name, "/usr/games/" + name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, true
		}
	}
	return "", false
}

// Program returns the path of an installed program, and ends the test if there is none.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, ok := FindProgram(name)
	if !ok {
		Missing(t, "the program "+name)
	}
	return path
}

// InCI reports whether a test that lacks something must fail instead of skipping.
func InCI() bool { return os.Getenv("CI") == "true" }

// Missing skips the test, or fails it in CI, where a skip would hide a gap.
func Missing(t testing.TB, what string) {
	t.Helper()
	if InCI() {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}
