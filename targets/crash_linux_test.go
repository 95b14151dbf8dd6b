package targets_test

// This file ends builds by signals and by full disks.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// eventually waits for what a busy machine may take long over.
func (s space) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("it never happened that %s", what)
		}
	}
}

// processes counts those that work in the workspace, as its engines do.
func (s space) processes() (n int) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir+"/", s.dir+"/") {
			n++
		}
	}
	return n
}

// nothingPartial expects every output that can be seen to be that of a clean build.
func (s space) nothingPartial(want map[string]digest.Digest) {
	s.Helper()
	for name, sum := range s.digests(s.files("out")) {
		if want[name] != sum {
			s.Fatalf("%s is visible, and is not whole", name)
		}
	}
	for _, name := range s.files("out") {
		if strings.HasSuffix(name, manifest.Suffix) {
			_, err := manifest.Read(s.path(name))
			s.check(err)
		}
	}
}

func TestSignals(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			if testing.Short() && signal != syscall.SIGINT {
				t.Skip("one signal is enough for a short run")
			}
			s := newSpace(t, t.TempDir())
			want, stopped := s.cleanBuild(), 0
			// Each run gets a little further, so the signal lands in every stage in turn.
			for after := 5 * time.Millisecond; ; after += 3*time.Millisecond + after/8 {
				status := s.interrupt(after, signal)
				s.eventually("the engines ended", func() bool { return s.processes() == 0 })
				if s.nothingPartial(want); status == 0 {
					break
				} else if status != 130 && status != -1 {
					t.Fatalf("after %v the exit status is %d", after, status)
				}
				stopped++
			}
			if s.recovers(); stopped < 3 {
				t.Errorf("only %d runs were stopped", stopped)
			}
		})
	}
}

func TestKilledBuildResumes(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it needs a long stage")
	}
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 130, syscall.SIGKILL: -1} {
		s := newSpace(t, t.TempDir())
		args := []string{"fengen", "--jobs=1"}
		s.write("pgn/a.pgn", gamesText(1000, 2500))
		before := s.run("games")["games"].Shards.Total
		cmd := s.command(args...)
		s.check(cmd.Start())
		s.eventually("some shards finished", func() bool { return len(s.files(".kingmaker/shards")) >= before+3 })
		if s.processes() < 2 {
			t.Error("no engine is running, so its end would prove nothing")
		}
		s.check(cmd.Process.Signal(signal))
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != status {
			t.Errorf("%v gives the exit status %d", signal, cmd.ProcessState.ExitCode())
		}
		s.eventually("the engine ended", func() bool { return s.processes() == 0 })
		if shards := s.run(args...)["fengen"].Shards; shards.Run == 0 || shards.Run > shards.Total-3 {
			t.Errorf("after %v, %d of %d shards ran", signal, shards.Run, shards.Total)
		}
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it builds many times")
	}
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=64m"); err != nil {
		t.Skipf("this test needs the right to mount a small file system: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	s := newSpace(t, dir)
	want, failed := s.cleanBuild(), 0
	for room := uint64(0); ; room += 4096 + room/2 {
		var disk syscall.Statfs_t
		s.check(syscall.Statfs(dir, &disk))
		used := (disk.Blocks - disk.Bfree) * uint64(disk.Bsize)
		s.check(syscall.Mount("tmpfs", dir, "tmpfs", syscall.MS_REMOUNT, fmt.Sprint("size=", used+room)))
		said, err := s.command("all").CombinedOutput()
		if s.nothingPartial(want); err == nil {
			break
		} else if failed++; !strings.Contains(string(said), "no space left") {
			t.Fatalf("with %d bytes free it says:\n%s", room, said)
		}
	}
	s.check(syscall.Mount("tmpfs", dir, "tmpfs", syscall.MS_REMOUNT, "size=64m"))
	if s.recovers(); failed < 5 {
		t.Errorf("only %d runs met a full disk", failed)
	}
}

// A limit on the size of files makes writes fail midway, and needs no special rights.
func TestFailedWrites(t *testing.T) {
	t.Parallel()
	s := newSpace(t, t.TempDir())
	cmd := exec.Command("sh", "-c", "ulimit -f 200; trap '' XFSZ; exec kingmaker all")
	cmd.Dir = s.dir
	if said, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(said), "file too large") {
		t.Fatalf("%v\n%s", err, said)
	}
	s.nothingPartial(s.cleanBuild())
	s.recovers()
}
