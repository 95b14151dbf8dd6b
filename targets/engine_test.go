package targets_test

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// rustenv lets a script, which has no home folder, find the toolchain that rustup installed. goenv lets it use what Go has compiled already.
func init() {
	scriptCommands["goenv"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		cache, _ := os.UserCacheDir()
		ts.Setenv("GOCACHE", cmp.Or(os.Getenv("GOCACHE"), filepath.Join(cache, "go-build")))
		ts.Setenv("GOFLAGS", os.Getenv("GOFLAGS"))
	}
	scriptCommands["rustenv"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		home, _ := os.UserHomeDir()
		ts.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
		ts.Setenv("CARGO_HOME", ts.MkAbs("cargo-home"))
	}
}
