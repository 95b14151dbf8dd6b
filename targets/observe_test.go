package targets_test

// This file runs the scripts about what users' programs read.

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/sys/observe"
)

func needWatching(t *testing.T) {
	if why := observe.Refusal(); why != "" {
		t.Skip(why)
	}
}

// TestWatched runs the scripts about files that nothing names.
func TestWatched(t *testing.T) {
	t.Parallel()
	needWatching(t)
	testscript.Run(t, withToolchains(t, scriptsIn(t, "watched")))
}

// TestNamed runs the scripts about files that are named, with watching and then without.
func TestNamed(t *testing.T) {
	t.Parallel()
	t.Run("watched", func(t *testing.T) {
		t.Parallel()
		needWatching(t)
		testscript.Run(t, withToolchains(t, scriptsIn(t, "named")))
	})
	t.Run("unwatched", func(t *testing.T) {
		t.Parallel()
		params := withToolchains(t, scriptsIn(t, "named"))
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			files, err := filepath.Glob(filepath.Join(env.WorkDir, "*.toml"))
			for _, file := range files {
				text, readErr := os.ReadFile(file)
				err = errors.Join(err, readErr, os.WriteFile(file, bytes.ReplaceAll(text, []byte("observe = true"), []byte("observe = false")), 0o666))
			}
			return errors.Join(err, setup(env))
		}
		testscript.Run(t, params)
	})
}

// withToolchains tells compilers where they are installed, since a script has no home folder.
func withToolchains(t *testing.T, params testscript.Params) testscript.Params {
	home, err := os.UserHomeDir()
	cache, cacheErr := os.UserCacheDir()
	if err = errors.Join(err, cacheErr); err != nil {
		t.Skip(err)
	}
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		for name, usual := range map[string]string{"RUSTUP_HOME": filepath.Join(home, ".rustup"), "GOCACHE": filepath.Join(cache, "go-build"), "GOFLAGS": ""} {
			env.Setenv(name, usual)
			if os.Getenv(name) != "" {
				env.Setenv(name, os.Getenv(name))
			}
		}
		return setup(env)
	}
	return params
}
