// Package testkit finds what tests need from outside the repository.
package testkit

import (
	"fmt"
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
		NoData(t)
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// A Test is the part of a test, or of a script, that can end it.
type Test interface {
	Name() string
	Skip(args ...any)
	Fatal(args ...any)
}

// NoData ends a test that needs the public data. It fails only if KINGMAKER_DATA names a folder that is not there.
func NoData(t Test) {
	if dir := os.Getenv("KINGMAKER_DATA"); dir != "" {
		t.Fatal("KINGMAKER_DATA names " + dir + ", which does not exist")
	}
	Skip(t, "the public data")
}

// Skip ends a test that lacks something. As go test shows no skips, each also goes to the file that KINGMAKER_SKIPS names.
func Skip(t Test, lacks string) {
	if file, err := os.OpenFile(os.Getenv("KINGMAKER_SKIPS"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666); err == nil {
		_, _ = fmt.Fprintf(file, "%s needs %s\n", t.Name(), lacks)
		_ = file.Close()
	}
	t.Skip("this test needs " + lacks)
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
func Missing(t Test, what string) {
	if InCI() {
		t.Fatal("this test needs " + what)
	}
	Skip(t, what)
}
