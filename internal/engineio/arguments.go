// Commands that an engine is given as arguments, as OpenBench gives bench and genfens.

package engineio

import (
	"context"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

const (
	idleCheck = 100 * time.Millisecond
	// An engine counts as waiting for commands after so many checks in a row that find it idle: few if it
	// is blocked on reading, and more if it only sleeps, as one does that polls its input or works with pauses.
	checksIfReading, checksIfAsleep = 3, 30
	// checksIfUnknown applies on systems that do not say what a process is doing.
	checksIfUnknown = 300
)

// runOnArguments runs an engine with its input open and empty, since a search that polls its input stops at
// any line, and at the end of input too. An engine that ignores its arguments, or goes on to read commands
// after them, is sent quit once it has come to rest.
func (s *Session) runOnArguments(ctx context.Context, stdout, stderr io.Writer, args ...string) error {
	theirInput, ourInput, err := os.Pipe()
	if err != nil {
		return err
	}
	defer closeFiles(theirInput, ourInput)
	process, err := s.startProcess(func(cmd *exec.Cmd) {
		cmd.Args, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(cmd.Args, args...), theirInput, stdout, stderr
	})
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, process.Kill)()
	if waitUntilIdle(process) {
		_, _ = ourInput.WriteString("quit\n") // Wait tells what became of it.
		closeFiles(ourInput)
	}
	err = process.Wait()
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// waitUntilIdle returns false if the process ends first.
func waitUntilIdle(process *proc.Process) bool {
	ticker := time.NewTicker(idleCheck)
	defer ticker.Stop()
	var before proc.Usage
	for idle := 1; ; idle++ {
		select {
		case <-process.Done():
			return false
		case <-ticker.C:
		}
		now, known := process.Usage()
		if now.Runnable || now.CPU-before.CPU > idleCheck/50 {
			idle = 0
		}
		before = now
		if idle >= checksIfUnknown || known && idle >= checksIfAsleep || now.Reading && idle >= checksIfReading {
			return true
		}
	}
}
