package targets_test

// This file gives tests written in Go a workspace, and the clean build to compare it with.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
	"github.com/kingmaker/kingmaker/manifest"
)

// sampleGames returns the text of each game of the bundled sample.
var sampleGames = sync.OnceValue(func() (games [][]byte) {
	text, err := compression.Zstd.Unpack(nil, sample.PGN)
	if err != nil {
		panic(err)
	}
	const start = "[Event "
	for _, game := range bytes.Split(text, []byte(start))[1:] {
		games = append(games, append([]byte(start), game...))
	}
	return games
})

func gamesText(from, to int) []byte { return bytes.Join(sampleGames()[from:to], nil) }

// spaceConfig builds all six artifacts quickly, in many shards. Further keys go into [king].
const spaceConfig = `[games]
pgn = ["pgn/*.pgn"]
shard_size = 32768
[engines.squire]
path = "./squire"
[fengen]
parts = 2
[king]
`

type space struct {
	*testing.T
	dir string
}

func newSpace(t *testing.T, dir string) space {
	t.Helper()
	s := space{t, dir}
	engine, err := os.ReadFile(enginetest.SquireDump(t))
	s.check(err)
	s.write("squire", engine)
	s.write("kingmaker.toml", []byte(spaceConfig))
	s.write("pgn/a.pgn", gamesText(0, 200))
	s.write("pgn/b.pgn", gamesText(200, 350))
	return s
}

func (s space) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s space) path(name string) string { return filepath.Join(s.dir, name) }

func (s space) read(name string) []byte {
	s.Helper()
	data, err := os.ReadFile(s.path(name))
	s.check(err)
	return data
}

func (s space) write(name string, data []byte) {
	s.Helper()
	s.check(os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	_ = os.Chmod(s.path(name), 0o777) // The store's files are read-only.
	s.check(os.WriteFile(s.path(name), data, 0o777))
}

// files lists the files below a folder of the workspace.
func (s space) files(folder string) (names []string) {
	_ = fs.WalkDir(os.DirFS(s.dir), folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return names
}

func (s space) command(args ...string) *exec.Cmd {
	cmd := exec.Command("kingmaker", args...)
	cmd.Dir, cmd.Env = s.dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// run expects a command to succeed, and returns the stages that it tells of.
func (s space) run(args ...string) map[string]artifacts.Outcome {
	s.Helper()
	return s.finish(s.command(append(args, "--json")...))
}

func (s space) finish(cmd *exec.Cmd) map[string]artifacts.Outcome {
	s.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		s.Fatalf("%v: %v\n%s%s", cmd.Args, err, stderr.String(), stdout)
	}
	var report struct{ Stages []artifacts.Outcome }
	s.check(json.Unmarshal(stdout, &report))
	stages := map[string]artifacts.Outcome{}
	for _, outcome := range report.Stages {
		stages[outcome.Name] = outcome
	}
	return stages
}

// interrupt starts a build, signals it after a while, and returns its exit status.
func (s space) interrupt(after time.Duration, signal os.Signal) int {
	s.Helper()
	cmd := s.command("all")
	s.check(cmd.Start())
	timer := time.AfterFunc(after, func() { _ = cmd.Process.Signal(signal) })
	defer timer.Stop()
	_ = cmd.Wait() // The status tells.
	return cmd.ProcessState.ExitCode()
}

func (s space) digests(names []string) map[string]digest.Digest {
	sums := map[string]digest.Digest{}
	for _, name := range names {
		if !strings.HasSuffix(name, manifest.Suffix) {
			sums[name] = digest.Of(s.read(name))
		}
	}
	return sums
}

func (s space) inputs() []string { return append(s.files("pgn"), "kingmaker.toml", "squire") }

var cleanBuilds sync.Map

// cleanBuild returns the outputs that the workspace's inputs give in a new folder, with one job.
func (s space) cleanBuild() map[string]digest.Digest {
	s.Helper()
	state := fmt.Sprint(s.digests(s.inputs()))
	if known, ok := cleanBuilds.Load(state); ok {
		return known.(map[string]digest.Digest)
	}
	clean := space{s.T, s.TempDir()}
	for _, name := range s.inputs() {
		clean.write(name, s.read(name))
	}
	clean.run("all", "--jobs=1")
	outputs := clean.digests(clean.files("out"))
	if len(outputs) < 8 {
		s.Fatalf("a clean build made only %v", outputs)
	}
	cleanBuilds.Store(state, outputs)
	return outputs
}

// recovers builds, and expects the bytes of a clean build, a clean audit, and nothing left to do.
func (s space) recovers() map[string]artifacts.Outcome {
	s.Helper()
	stages := s.run("all", "--jobs=4")
	if got, want := s.digests(s.files("out")), s.cleanBuild(); !maps.Equal(got, want) {
		s.Fatalf("the outputs are\n%v\nbut a clean build gives\n%v", got, want)
	}
	s.run("audit")
	s.run("status", "--check")
	return stages
}

func (s space) flipByte(name string, at int) {
	if data := s.read(name); len(data) > 0 {
		data[at%len(data)] ^= 0x20
		s.write(name, data)
	}
}

// swapResult turns a win into a loss without changing the file's size or modification time.
func (s space) swapResult(name string) {
	s.Helper()
	info, err := os.Stat(s.path(name))
	s.check(err)
	s.write(name, bytes.Replace(s.read(name), []byte(`[Result "1-0"]`), []byte(`[Result "0-1"]`), 1))
	s.check(os.Chtimes(s.path(name), info.ModTime(), info.ModTime()))
}
