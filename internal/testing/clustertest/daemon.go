// Package clustertest starts the real servers that tests of the cluster and the
// shared cache need. They listen on loopback only, and end with the test.
package clustertest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

// Patience is how long tests wait for a server, on a machine that may be very busy.
const Patience = 2 * time.Minute

// Servers get ports below those that the system gives to outgoing connections, one of which
// could otherwise take a port before its server does. Each process starts at a place of its own.
const firstPort, portCount = 20000, 12000

var (
	portOffset = rand.IntN(portCount)
	portsTried atomic.Int64
)

// FreePorts returns loopback ports that nothing listens on, and that this process has not given out before.
func FreePorts(t testing.TB, n int) (ports []int) {
	t.Helper()
	for len(ports) < n {
		tried := int(portsTried.Add(1))
		if tried > portCount {
			t.Fatal("no loopback port is free")
		}
		port := firstPort + (portOffset+tried)%portCount
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil && listener.Close() == nil {
			ports = append(ports, port)
		}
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
		exited = slices.ContainsFunc(daemons, daemon.Ended)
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
