package observe

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

// traced runs a script in a new folder that holds the files, and returns what it did there by their names.
func traced(t *testing.T, script string, files ...string) (accesses map[string]Access, output string) {
	t.Helper()
	if why := Refusal(); why != "" {
		t.Skip(why)
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for _, name := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte("#!/bin/sh\n"), 0o777))
	}
	if err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &said, &said
	process, watcher, err := Start(cmd, Options{})
	if err != nil {
		t.Fatal(err)
	}
	err = process.Wait()
	trace := watcher.Trace()
	if err != nil || len(trace.Unseen) > 0 {
		t.Fatal(err, trace.Unseen, said.String())
	}
	accesses = map[string]Access{}
	for _, a := range trace.Accesses {
		if name, inside := strings.CutPrefix(a.Real, dir+"/"); inside {
			a.Path, a.Real = "", ""
			accesses[name] = a
		}
	}
	return accesses, strings.TrimSpace(said.String())
}

func TestAccesses(t *testing.T) {
	got, _ := traced(t, `cat read; test -f looked; test -f missing; ./run; echo listed/*; echo > made; cat made
		echo >> appended; echo > overwritten; cat overwritten; mkdir own; echo > own/file
		ln -s deep/er link; cat link/../behind; cd deep; cat relative`,
		"read", "looked", "run", "listed/a", "appended", "overwritten", "deep/er/x", "deep/behind", "deep/relative")
	expect(t, got, map[string]Access{
		"read":          {Kind: File, Read: true},
		"looked":        {Kind: File},
		"missing":       {Kind: Absent},
		"run":           {Kind: File, Read: true},
		"listed":        {Kind: Folder, Listed: true},
		"made":          {Kind: Absent, Written: true},
		"appended":      {Kind: File, Written: true},
		"overwritten":   {Kind: File, Written: true},
		"own/file":      {Kind: Absent, Written: true, Own: true},
		"deep/behind":   {Kind: File, Read: true},
		"deep/relative": {Kind: File, Read: true},
	})
}

func expect(t *testing.T, got, wanted map[string]Access) {
	t.Helper()
	for name, want := range wanted {
		if found, seen := got[name]; !seen || !reflect.DeepEqual(found, want) {
			t.Errorf("%s: seen %t as %+v, want %+v", name, seen, found, want)
		}
	}
}

func TestOpeningForBothCountsAsWritingOnlyIfTheFileChanges(t *testing.T) {
	got, _ := traced(t, `read line <> kept; echo something longer 1<> changed`, "kept", "changed")
	expect(t, got, map[string]Access{
		"kept":    {Kind: File, Read: true, Writable: true},
		"changed": {Kind: File, Read: true, Writable: true, Written: true},
	})
}

func TestFailedCallsChangeNothing(t *testing.T) {
	got, _ := traced(t, `exec 2> /dev/null
		echo > tmp; mv -n tmp target; cat target
		rmdir full; cat full/file; echo full/*
		(echo > no/such); ln -s tmp taken; cat taken
		echo > new; mv new replaced; cat replaced`, "target", "full/file", "taken", "replaced")
	expect(t, got, map[string]Access{
		"target":    {Kind: File, Read: true},
		"full":      {Kind: Folder, Listed: true},
		"full/file": {Kind: File, Read: true},
		"no/such":   {Kind: Absent},
		"taken":     {Kind: File, Read: true},
	})
	if !got["replaced"].Written || got["replaced"].Read {
		t.Errorf("a file that was moved over is seen as %+v", got["replaced"])
	}
}

func TestAGuardedFileIsCopiedOnWrite(t *testing.T) {
	if why := Refusal(); why != "" {
		t.Skip(why)
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	original, private := filepath.Join(dir, "book"), filepath.Join(dir, "private", "book")
	if err = errors.Join(err, os.WriteFile(original, []byte("old\n"), 0o666)); err != nil {
		t.Fatal(err)
	}
	var said strings.Builder
	cmd := exec.Command("sh", "-c", `cat book; test -e private || echo uncopied; ln -s book link
		echo more >> link; cat book; echo new > book; cat book; echo > other; mv other book || rm -f book || echo refused`)
	cmd.Dir, cmd.Stdout = dir, &said
	process, _, err := Start(cmd, Options{Copies: map[string]string{original: private}})
	if err != nil {
		t.Fatal(err)
	}
	err = process.Wait()
	left, _ := os.ReadFile(original)
	if got := strings.Join(strings.Fields(said.String()), " "); err != nil || got != "old uncopied old more new refused" || string(left) != "old\n" {
		t.Errorf("it said %q (%v), and left %q", got, err, left)
	}
}

func TestPathsThroughProc(t *testing.T) {
	got, _ := traced(t, `cat /proc/self/cwd/a /proc/$$/cwd/b /proc/self/root$PWD/c; exec 7< dir; cat /dev/fd/7/d /proc/self/fd/7/e`,
		"a", "b", "c", "dir/d", "dir/e")
	read := Access{Kind: File, Read: true}
	expect(t, got, map[string]Access{"a": read, "b": read, "c": read, "dir/d": read, "dir/e": read})
}

func TestPathsInAMountNamespace(t *testing.T) {
	testkit.Program(t, "bwrap")
	if output, err := exec.Command("bwrap", "--bind", "/", "/", "true").CombinedOutput(); err != nil {
		t.Skipf("this system allows no mount namespace: %s", output)
	}
	got, _ := traced(t, `bwrap --bind / / --bind data "$PWD/mount" --ro-bind single "$PWD/covered" --tmpfs "$PWD/private" --chdir "$PWD/mount" \
		sh -c "cat $PWD/mount/absolute relative ../covered; test -f missing; echo > ../private/file"`,
		"data/absolute", "data/relative", "mount/absolute", "single", "covered", "private/file")
	read := Access{Kind: File, Read: true}
	expect(t, got, map[string]Access{"data/absolute": read, "data/relative": read, "single": read, "data/missing": {Kind: Absent}})
	for _, hidden := range []string{"mount/absolute", "private/file"} {
		if access, seen := got[hidden]; seen {
			t.Errorf("%s lay under a mount, and is seen as %+v", hidden, access)
		}
	}
}

// python runs a program that prints "ok" when all is as it would be unwatched.
func python(t *testing.T, program string) {
	t.Helper()
	testkit.Program(t, "python3")
	if !canRestartCalls {
		t.Skip("calls cannot be restarted on this processor")
	}
	// With exec, the traced process is the very child that package proc waits for.
	if _, said := traced(t, "mkfifo pipe; exec python3 -S - <<'END'\nimport os, signal, _thread\n"+program+"\nEND", "there"); said != "ok" {
		t.Error(said)
	}
}

func TestSignalsFailNoCallThatWaitsForTheWatcher(t *testing.T) {
	python(t, `
def look():
    return sum(not os.path.exists("there") for _ in range(10))
signal.signal(signal.SIGCHLD, lambda *_: None)
signal.signal(signal.SIGALRM, lambda *_: None)
missed = 0
for _ in range(40):
    if os.fork() == 0:
        signal.setitimer(signal.ITIMER_REAL, 0.0001, 0.001)
        os._exit(look())
    missed += look() + look() + look()
for _ in range(40):
    missed += os.wait()[1] >> 8
print(missed or "ok")`)
}

func TestSignalsStillInterruptCallsThatWaitByThemselves(t *testing.T) {
	python(t, `
armed = []
def stop(*_):
    if armed:
        raise KeyError(armed.pop())
signal.signal(signal.SIGALRM, stop)
empty, _ = os.pipe()
for wait in (lambda: os.read(empty, 1), lambda: open("pipe")):
    try:
        armed.append(wait)
        signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
        wait()
    except KeyError:
        signal.setitimer(signal.ITIMER_REAL, 0)
child = os.fork()
if child == 0:
    os.kill(os.getpid(), signal.SIGSTOP)
    os._exit(7)
assert os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])
os.kill(child, signal.SIGCONT)
assert os.waitpid(child, 0)[1] >> 8 == 7
os.system("grep -q 'TracerPid:.0' /proc/self/status && echo ok")`)
}

func TestWSLIsToldTheCure(t *testing.T) {
	if why := listenerTaken("5.15.167.4-microsoft-standard-WSL2"); !strings.Contains(string(why), "networkingMode=NAT") {
		t.Errorf("under WSL2: %s", why)
	}
	if why := listenerTaken("6.1.0-37-amd64"); !strings.Contains(string(why), "itself being watched") {
		t.Errorf("elsewhere: %s", why)
	}
}

func TestEndingJobsDoNotUpsetTheShell(t *testing.T) {
	_, missed := traced(t, `missed=0
		for i in $(seq 300); do
			: & : &
			for j in 1 2 3 4 5 6 7 8; do test -f there || missed=$((missed + 1)); done
			wait
		done
		echo $missed`, "there")
	if missed != "0" {
		t.Errorf("the shell missed a file %s times", missed)
	}
}

func TestNoDaemonIsLeft(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("this test needs setsid")
	}
	_, said := traced(t, `setsid sh -c 'sleep 60 & echo $! > pid.new; mv pid.new pid' > /dev/null 2>&1
		until test -f pid; do sleep 0.01; done; cat pid`)
	pid, err := strconv.Atoi(said)
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if stat, err := os.ReadFile("/proc/" + said + "/stat"); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
	}
	t.Errorf("process %d outlived the program", pid)
}

func TestNoDaemonOutlivesAKilledWatcher(t *testing.T) {
	const role = "OBSERVE_TEST_WATCHER"
	if os.Getenv(role) != "" {
		cmd := exec.Command("sh", "-c", `setsid sh -c 'echo started; exec sleep 600' & wait`)
		cmd.Stdout = os.Stdout
		if process, _, err := Start(cmd, Options{}); err == nil {
			_ = process.Wait()
		}
		return
	}
	testkit.Program(t, "setsid")
	if why := Refusal(); why != "" {
		t.Skip(why)
	}
	output, theirs, err := os.Pipe()
	watcher := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	watcher.Env, watcher.Stdout = append(os.Environ(), role+"=1"), theirs
	if err = errors.Join(err, watcher.Start(), theirs.Close(), output.SetReadDeadline(time.Now().Add(time.Minute))); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = output.Close() }()
	_, err = output.Read(make([]byte, 1))
	_, _ = watcher.Process.Kill(), watcher.Wait()
	// The daemon holds the output open for as long as it lives.
	if _, rest := io.ReadAll(output); err != nil || rest != nil {
		t.Errorf("waiting for the daemon's start: %v; for its end: %v", err, rest)
	}
}

func TestMissingProgram(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	if _, _, err := Start(exec.Command(missing), Options{}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), missing) {
		t.Errorf("the error is %v", err)
	}
}

// BenchmarkLook gives the cost of one reported call.
func BenchmarkLook(b *testing.B) {
	script := `i=0; while test $i -lt ` + strconv.Itoa(b.N) + `; do test -f /bin/sh; i=$((i + 1)); done`
	process, _, err := Start(exec.Command("sh", "-c", script), Options{})
	if err == nil {
		err = process.Wait()
	}
	if err != nil {
		b.Fatal(err)
	}
}
