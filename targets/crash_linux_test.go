package targets_test

// This file ends builds by signals and by full disks.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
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
			inTime(t, "stopping three runs", func(s space) bool {
				want, stopped := s.cleanBuild(), 0
				// Each run gets a little further, so the signal lands in every stage in turn.
				for after := 5 * time.Millisecond; ; after += 3*time.Millisecond + after/8 {
					status := s.interrupt(after, signal)
					s.eventually("the engines ended", func() bool { return s.processes() == 0 })
					s.nothingPartial(want)
					if status == 0 {
						break
					} else if status != 130 && status != -1 {
						t.Fatalf("after %v the exit status is %d", after, status)
					}
					stopped++
				}
				s.recovers()
				return stopped >= 3
			})
		})
	}
}

// inTime repeats, in new workspaces, a trial that proves nothing if the build ends before the test gets its turn.
func inTime(t *testing.T, what string, trial func(space) bool) {
	t.Helper()
	for range 10 {
		if trial(newSpace(t, t.TempDir())) {
			return
		}
	}
	t.Errorf("%s never succeeded", what)
}

func TestKilledBuildResumes(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it needs a long stage")
	}
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 130, syscall.SIGKILL: -1} {
		inTime(t, fmt.Sprint("ending a run and its engine midway by the signal ", signal), func(s space) bool {
			args := []string{"fengen", "--jobs=1"}
			s.write("pgn/a.pgn", gamesText(1000, 2500))
			before := s.run("games")["games"].Shards.Total
			cmd := s.command(args...)
			s.check(cmd.Start())
			s.eventually("some shards finished", func() bool { return len(s.files(".kingmaker/shards")) >= before+3 })
			hadEngine := s.processes() >= 2
			s.check(cmd.Process.Signal(signal))
			_ = cmd.Wait()
			if !hadEngine || cmd.ProcessState.Success() {
				return false
			} else if cmd.ProcessState.ExitCode() != status {
				t.Errorf("%v gives the exit status %d", signal, cmd.ProcessState.ExitCode())
			}
			s.eventually("the engine ended", func() bool { return s.processes() == 0 })
			shards := s.run(args...)["fengen"].Shards
			if shards.Run > 0 && shards.Run > shards.Total-3 {
				t.Errorf("after %v, %d of %d shards ran", signal, shards.Run, shards.Total)
			}
			return shards.Run > 0
		})
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it builds many times")
	}
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=64m"); err != nil {
		rerunWithOwnMounts(t, err)
		return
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
		s.nothingPartial(want)
		if err == nil {
			break
		} else if failed++; !strings.Contains(string(said), "no space left") {
			t.Fatalf("with %d bytes free it says:\n%s", room, said)
		}
	}
	s.check(syscall.Mount("tmpfs", dir, "tmpfs", syscall.MS_REMOUNT, "size=64m"))
	s.recovers()
	if failed < 5 {
		t.Errorf("only %d runs met a full disk", failed)
	}
}

// rerunWithOwnMounts runs the test in a user namespace, where anybody may mount a tmpfs.
func rerunWithOwnMounts(t *testing.T, refusal error) {
	const nested = "KINGMAKER_TEST_OWN_MOUNTS"
	cmd := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), nested+"=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	var said strings.Builder
	cmd.Stdout, cmd.Stderr = &said, &said
	if os.Getenv(nested) != "" || cmd.Start() != nil {
		testkit.Missing(t, fmt.Sprint("the right to mount a small file system: ", refusal))
	}
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, said.String())
	}
}

// An edit that lands after a stage has looked at the file must be recorded under neither hash.
func TestInputEditedDuringRun(t *testing.T) {
	t.Parallel()
	first, second := gamesText(0, 100), gamesText(100, 200)
	s := newSpace(t, t.TempDir())
	s.write("pgn/a.pgn", first)

	// With its log a full pipe, the run stops where it announces the stage: after taking its key and its lock.
	log, full, err := os.Pipe()
	s.check(err)
	size, err := unix.FcntlInt(full.Fd(), unix.F_GETPIPE_SZ, 0)
	s.check(err)
	_, err = full.Write(make([]byte, size))
	s.check(err)
	cmd := s.command("games")
	cmd.Stderr = full
	s.check(errors.Join(cmd.Start(), full.Close()))
	s.eventually("the stage was locked", func() bool { return len(s.files(".kingmaker/locks")) > 0 })
	s.write("pgn/a.pgn", second)
	said, err := io.ReadAll(log)
	s.check(errors.Join(err, log.Close(), cmd.Wait()))
	if !bytes.Contains(said, []byte("a.pgn changed while it was being read; starting again")) {
		t.Fatalf("the edit went unnoticed:\n%s", said[size:])
	}

	for _, text := range [][]byte{second, first} {
		s.write("pgn/a.pgn", text)
		clean := newSpace(t, t.TempDir())
		clean.write("pgn/a.pgn", text)
		s.run("fens")
		clean.run("fens")
		if !maps.Equal(s.digests(s.files("out")), clean.digests(clean.files("out"))) {
			t.Fatal("the outputs are not those of a clean build")
		}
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
