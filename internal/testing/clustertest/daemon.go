// Package clustertest starts the real servers that tests of the cluster and the
// shared cache need. They listen on loopback only, and end with the test.
package clustertest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

// Patience is how long tests wait for a server, on a machine that may be very busy.
const Patience = 2 * time.Minute

// FreePorts returns different loopback ports that nothing listens on.
func FreePorts(t testing.TB, n int) []int {
	t.Helper()
	ports := make([]int, n)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer func() { _ = listener.Close() }()
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports
}

// Eventually reports whether the condition came to hold within Patience.
func Eventually(holds func() bool) bool {
	for began := time.Now(); time.Since(began) < Patience; time.Sleep(50 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A daemon is a server that runs in the foreground.
type daemon struct {
	*proc.Process
	log string
}

func startDaemon(t testing.TB, env []string, program string, args ...string) daemon {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), program+".log"))
	check(t, err)
	cmd := exec.Command(testkit.Program(t, program), args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append([]string{"PATH=" + os.Getenv("PATH")}, env...), log, log
	process, err := proc.Start(cmd)
	check(t, err)
	check(t, log.Close())
	t.Cleanup(func() {
		process.Kill()
		<-process.Done()
	})
	return daemon{process, log.Name()}
}

// await ends the test, with what the daemons said, if one of them exits or they do not get ready.
func await(t testing.TB, ready func() bool, daemons ...daemon) {
	t.Helper()
	exited := false
	if Eventually(func() bool {
		for _, d := range daemons {
			select {
			case <-d.Done():
				exited = true
			default:
			}
		}
		return exited || ready()
	}) && !exited {
		return
	}
	for _, d := range daemons {
		text, _ := os.ReadFile(d.log)
		t.Logf("%s:\n%s", filepath.Base(d.log), text)
	}
	t.Fatal("the server did not start")
}

func listening(address string) func() bool {
	return func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	}
}
