// Package workspacetest gives the tests of the graph's inner packages a workspace.
package workspacetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
)

// A Dir is an open workspace in a temporary folder. Its methods end the test on an error.
type Dir struct {
	*testing.T
	*workspace.Dir
}

// New returns an empty one.
func New(t *testing.T) Dir {
	paths := workspace.Paths{Root: t.TempDir()}
	return Dir{t, &workspace.Dir{Paths: paths, Store: &store.Store{Dir: paths.StoreDir()}, Hashes: filehash.Load(nil)}}
}

// Check ends the test if there is an error.
func (d Dir) Check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

// Write writes a file of the workspace, and returns its absolute path.
func (d Dir) Write(name, text string) string {
	d.Helper()
	d.Check(os.MkdirAll(filepath.Dir(d.Abs(name)), 0o777))
	d.Check(os.WriteFile(d.Abs(name), []byte(text), 0o666))
	return d.Abs(name)
}

// Read returns a file's text, or "" if it is missing.
func (d Dir) Read(name string) string {
	text, _ := os.ReadFile(d.Abs(name))
	return string(text)
}
