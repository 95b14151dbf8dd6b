package targets_test

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// rustenv lets a script, which has no home folder, find the toolchain that rustup installed.
func init() {
	scriptCommands["rustenv"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		home, _ := os.UserHomeDir()
		ts.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
		ts.Setenv("CARGO_HOME", ts.MkAbs("cargo-home"))
	}
}
