package targets_test

// This file puts a workspace through mishaps, after each of which one more run must give the bytes of a clean build.

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
)

func TestMishaps(t *testing.T) {
	t.Parallel()
	mishaps := map[string]struct {
		happen func(s *space)
		// state is what training must then be.
		state artifacts.State
	}{
		"touch": {func(s *space) {
			for _, name := range append(s.inputs(), s.files("out")...) {
				s.check(os.Chtimes(s.path(name), time.Now(), time.Now().Add(time.Hour)))
			}
		}, artifacts.Fresh},
		"same size and mtime": {func(s *space) { s.swapResult("pgn/a.pgn") }, artifacts.Built},
		"older mtime": {func(s *space) {
			s.write("pgn/b.pgn", gamesText(400, 550))
			s.check(os.Chtimes(s.path("pgn/b.pgn"), time.Unix(1e9, 0), time.Unix(1e9, 0)))
		}, artifacts.Built},
		"overwritten output": {func(s *space) { s.flipByte("out/training/training.txt", 99) }, artifacts.Restored},
		"broken manifest":    {func(s *space) { s.write("out/training/training.txt.manifest.json", []byte("{")) }, artifacts.Restored},
		"copied project": {func(s *space) {
			copied := s.TempDir()
			s.check(os.CopyFS(copied, os.DirFS(s.dir)))
			s.check(os.RemoveAll(s.dir))
			s.dir = copied
		}, artifacts.Fresh},
		"removed input": {func(s *space) { s.check(os.Remove(s.path("pgn/b.pgn"))) }, artifacts.Built},
		"removed parameter": {func(s *space) {
			s.write("kingmaker.toml", []byte(strings.Replace(spaceConfig, "parts = 2", "parts = 3\n[training]\nskip = 4", 1)))
			s.run("all")
			s.write("kingmaker.toml", []byte(spaceConfig))
		}, artifacts.Restored},
		"removed store": {func(s *space) { s.check(os.RemoveAll(s.path(".kingmaker"))) }, artifacts.Fresh},
		"a flipped byte in every stored file": {func(s *space) {
			for i, name := range s.files(".kingmaker") {
				s.flipByte(name, 7*i)
			}
			s.check(os.RemoveAll(s.path("out")))
		}, artifacts.Built},
		"flipped bytes in the objects alone": {func(s *space) {
			for _, name := range s.files(".kingmaker/objects") {
				s.flipByte(name, 1000)
			}
			s.check(os.Remove(s.path("out/training/training.txt")))
		}, artifacts.Built},
	}
	original := newSpace(t, t.TempDir())
	original.recovers()
	for name, mishap := range mishaps {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && !strings.Contains(name, "objects") {
				t.Skip("one mishap is enough for a short run")
			}
			s := space{t, t.TempDir()}
			s.check(os.CopyFS(s.dir, os.DirFS(original.dir)))
			s.run("all") // The copy's files now have their hashes cached.
			mishap.happen(&s)
			if got := s.recovers()["training"]; got.State != mishap.state {
				t.Errorf("training is %s (%s), want %s", got.State, got.Reason, mishap.state)
			}
		})
	}
}

// Whatever happens to a workspace, building it gives what a build from nothing does.
func TestIncrementalEqualsClean(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it builds many times")
	}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			h := hazard{space: newSpace(t, t.TempDir()), Rand: rand.New(rand.NewPCG(seed, 0))}
			events := h.events()
			events[[]string{"kill", "interrupt", "kill beside another run"}[seed]]() // Chance alone might choose none of them.
			names := slices.Sorted(maps.Keys(events))
			for range 5 {
				h.remember()
				for range 3 {
					name := names[h.IntN(len(names))]
					t.Log(name)
					events[name]()
				}
				events["overlap"]()
				h.recovers()
			}
		})
	}
}

type hazard struct {
	space
	*rand.Rand
	// past holds earlier states of the inputs.
	past []map[string][]byte
	// damaged says that a manifest or a stored file may be unreadable, which rightly stops gc.
	damaged bool
}

// try runs a command, which may fail only as gc does on meeting damage.
func (h *hazard) try(line string) {
	said, err := h.command(strings.Fields(line)...).CombinedOutput()
	stopped := h.damaged && strings.HasPrefix(line, "gc") && bytes.Contains(said, []byte("nothing was removed"))
	if err != nil && !stopped {
		h.Errorf("%s: %v\n%s", line, err, said)
	}
}

func (h *hazard) remember() {
	state := map[string][]byte{}
	for _, name := range h.inputs() {
		state[name] = h.read(name)
	}
	h.past = append(h.past, state)
}

// some acts on up to three of a folder's files.
func (h *hazard) some(folder string, act func(name string)) {
	names := h.files(folder)
	for _, i := range h.Perm(len(names))[:min(3, len(names))] {
		act(names[i])
	}
}

// stopMidway signals a build as one of its stages begins, and expects an exit status. The
// stages are forced, and one never ends, so there is always work for the signal to interrupt.
func (h *hazard) stopMidway(signal os.Signal, status int) {
	h.Helper()
	cmd := h.command("games", "training", "fengen", "endless", "--force", "--jobs=4",
		`--set=stages.endless.cmd=["sleep", "600"]`, `--set=stages.endless.outputs=["out/never"]`)
	stderr, err := cmd.StderrPipe()
	h.check(errors.Join(err, cmd.Start()))
	var said []string
	left := 2 + h.IntN(3)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		said = append(said, lines.Text())
		if !strings.HasPrefix(lines.Text(), "building") {
			continue
		}
		left--
		if left == 0 {
			h.check(cmd.Process.Signal(signal))
		}
	}
	_ = cmd.Wait() // The status tells.
	if got := cmd.ProcessState.ExitCode(); left > 0 || got != status {
		h.Fatalf("after the signal %v the exit status is %d, want %d:\n%s", signal, got, status, strings.Join(said, "\n"))
	}
}

func (h *hazard) events() map[string]func() {
	remove := func(name string) { h.check(os.Remove(h.path(name))) }
	flip := func(name string) {
		h.flipByte(name, h.IntN(1<<20))
		h.damaged = true
	}
	overwrite := func(name string) {
		h.write(name, []byte("mine\n"))
		h.damaged = true
	}
	someGames := func() []byte {
		from := h.IntN(1000) // Some are duplicates of those that are there.
		return gamesText(from, from+1+h.IntN(30))
	}
	return map[string]func(){
		"append games": func() { h.write("pgn/a.pgn", append(h.read("pgn/a.pgn"), someGames()...)) },
		"replace a game by others": func() {
			h.write("pgn/a.pgn", bytes.Replace(h.read("pgn/a.pgn"), sampleGames()[h.IntN(200)], someGames(), 1))
		},
		"edit in secret": func() { h.swapResult("pgn/a.pgn") },
		"add a file":     func() { h.write(fmt.Sprintf("pgn/%d.pgn", h.IntN(3)), someGames()) },
		"remove a file":  func() { _ = os.Remove(h.path(fmt.Sprintf("pgn/%d.pgn", h.IntN(3)))) },
		"change settings": func() {
			config := strings.Replace(spaceConfig, "parts = 2", fmt.Sprint("parts = ", 1+h.IntN(3)), 1)
			h.write("kingmaker.toml", fmt.Appendf(nil, "seed = %d\n%splies_before = %d\n", h.IntN(2), config, 4+2*h.IntN(2)))
		},
		"revert": func() {
			h.check(os.RemoveAll(h.path("pgn")))
			for name, data := range h.past[h.IntN(len(h.past))] {
				h.write(name, data)
			}
		},
		"delete outputs":      func() { h.some("out", remove) },
		"edit outputs":        func() { h.some("out/king", overwrite) },
		"delete stored files": func() { h.some(".kingmaker", remove) },
		"damage stored files": func() { h.some(".kingmaker", flip) },
		"collect":             func() { h.try("gc --max-size=0") },
		"clean":               func() { h.run("clean", "merged", "fengen") },
		"build a part":        func() { h.run("features") },
		"overlap": func() {
			var group sync.WaitGroup
			for _, line := range []string{"all", "model", "gc --max-size=0", "training --force", "clean matched", "gc --max-size=0"} {
				delay := time.Duration(h.IntN(150)) * time.Millisecond
				group.Go(func() {
					time.Sleep(delay)
					h.try(line)
				})
			}
			group.Wait()
		},
		"kill beside another run": func() {
			other := h.command("fengen", "model")
			h.check(other.Start())
			h.stopMidway(os.Kill, -1)
			h.check(other.Wait())
		},
		"kill":      func() { h.stopMidway(os.Kill, -1) },
		"interrupt": func() { h.stopMidway(os.Interrupt, 130) },
	}
}
