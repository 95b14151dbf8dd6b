//go:build unix

package proc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

// family is a shell with a child of its own. Both hold standard output open, so
// its end shows that both are gone.
const family = "sleep 600 & echo started; wait"

func TestMain(m *testing.M) {
	if os.Getenv("PROC_TEST_PARENT") == "" {
		os.Exit(m.Run())
	}
	cmd := exec.Command("sh", "-c", "read -r go; "+family)
	release, err := cmd.StdinPipe()
	cmd.Stdout = os.Stdout
	if err == nil {
		_, err = Start(cmd)
	}
	if err != nil || release.Close() != nil {
		os.Exit(1)
	}
	time.Sleep(time.Hour)
}

// watch returns functions that wait for cmd's first line, and for the end of its output.
func watch(t *testing.T, cmd *exec.Cmd) (started, gone func()) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	_ = r.SetReadDeadline(time.Now().Add(time.Minute))
	cmd.Stdout = w
	started = func() {
		if _, err := bufio.NewReader(r).ReadString('\n'); err != nil {
			t.Errorf("the child did not start: %v", err)
		}
	}
	return started, func() {
		_ = w.Close()
		if _, err := io.ReadAll(r); err != nil {
			t.Errorf("a process is still alive: %v", err)
		}
	}
}

func TestCancelKillsGrandchildren(t *testing.T) {
	cmd := exec.Command("sh", "-c", family)
	started, gone := watch(t, cmd)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { started(); cancel() }()
	if err := Run(ctx, cmd); !errors.Is(err, context.Canceled) {
		t.Errorf("Run returned %v", err)
	}
	gone()
}

func TestLeftoversDieWithTheChild(t *testing.T) {
	cmd := exec.Command("sh", "-c", "sleep 600 & exit 3")
	_, gone := watch(t, cmd)
	exit, ok := errors.AsType[*exec.ExitError](Run(t.Context(), cmd))
	if !ok || exit.ExitCode() != 3 {
		t.Errorf("Run returned %v, want exit status 3", exit)
	}
	gone()
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	parent := exec.Command(os.Args[0])
	parent.Env = append(os.Environ(), "PROC_TEST_PARENT=1")
	started, gone := watch(t, parent)
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	started()
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait()
	gone()
}
