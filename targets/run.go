// Package targets is Kingmaker's command line: it reads kingmaker.toml, declares
// each artifact, and holds the commands that both the binary and Mage call.
// A magefile of your own can call Run, and add stages written in Go.
package targets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	_ "github.com/kingmaker/kingmaker/engine"   // For code digests.
	_ "github.com/kingmaker/kingmaker/internal" // For code digests.
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	_ "github.com/kingmaker/kingmaker/recipes" // For code digests.
)

// Run does what `kingmaker args...` does, with further stages written in Go. It
// stops cleanly on SIGINT and SIGTERM. Its error has a method ExitStatus() int,
// which Mage uses: 1 if a stage or check failed, 2 for a wrong call or
// configuration, and 130 if it was interrupted.
func Run(ctx context.Context, args []string, stages ...Stage) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal then ends the process at once.
	return run(ctx, args, os.Stdout, os.Stderr, stages)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer, stages []Stage) error {
	c := &call{stdout: stdout, stderr: stderr, out: stdout, goStages: stages}
	return c.conclude(ctx, c.dispatch(ctx, args))
}

// Main is Run for a program's main function: it prints any error, and returns the exit status.
func Main(args []string, stages ...Stage) int {
	tuneCollector()
	return exitStatus(Run(context.Background(), args, stages...))
}

func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	_, _ = fmt.Fprintln(os.Stderr, "kingmaker:", terminal.Clean(err.Error()))
	exit := exitError{status: statusFailed}
	errors.As(err, &exit)
	return exit.status
}

// ballast counts toward the heap but, as it is never touched, takes no memory.
var ballast []byte //nolint:unused // Holding it is its use.

// tuneCollector suits a heap of a few large buffers, which are quick to mark. A low
// percentage keeps the peak near what is in use, and the ballast spares a small
// build from collecting after every shard.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(-1) // The ballast itself is no reason to collect.
		ballast = make([]byte, 64<<20)
		debug.SetGCPercent(40)
	}
}
