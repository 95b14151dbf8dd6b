// Package targets is Kingmaker's command line: the one entry that both the binary and Mage call.
// A magefile of your own can call Run, and add stages written in Go.
package targets

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/kingmaker/kingmaker/artifacts"
	_ "github.com/kingmaker/kingmaker/engine"   // For code digests.
	_ "github.com/kingmaker/kingmaker/internal" // For code digests.
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/mageargs"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	_ "github.com/kingmaker/kingmaker/recipes" // For code digests.
	userprogram "github.com/kingmaker/kingmaker/recipes/command"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/cli"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Run does what `kingmaker args...` does, with further stages written in Go. It
// stops cleanly on SIGINT and SIGTERM. Its error has a method ExitStatus() int,
// which Mage uses: 1 if a stage or check failed, 2 for a wrong call or
// configuration, and 130 if it was interrupted.
func Run(ctx context.Context, args []string, stages ...Stage) error {
	return run(ctx, "", args, stages)
}

func run(ctx context.Context, program string, args []string, stages []Stage) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal then ends the process at once.
	// Reading stops throughout the process, so it must not follow the caller's context.
	signalled, unwatch := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer unwatch()
	defer unpack.StopOn(signalled)()
	context.AfterFunc(signalled, unwatch)
	c := &call.Call{Stdout: os.Stdout, Stderr: os.Stderr, Out: os.Stdout, Registry: everyTarget, Program: program}
	c.Mage = len(args) > 0 && args[0] == mageargs.Mark
	if c.Mage {
		args = args[1:]
	}
	for _, stage := range stages {
		c.GoStages = append(c.GoStages, plan.GoStage{
			Name: stage.Name, Inputs: stage.Inputs, Outputs: stage.Outputs,
			Program: userprogram.Params{Params: stage.Params, Func: stage.adapt()},
		})
	}
	return c.Conclude(ctx, cli.Dispatch(ctx, c, args))
}

// Main is Run for a program's main function: it prints any error, and returns the exit status.
func Main(args []string, stages ...Stage) int {
	tuneCollector()
	return exitStatus(run(context.Background(), asTyped(os.Args[0]), args, stages))
}

// asTyped shortens a full path, which some shells and `go run` put in place of what was typed.
func asTyped(program string) string {
	if filepath.IsAbs(program) {
		return fspath.ProgramName(program)
	}
	return program
}

func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	_, _ = fmt.Fprintln(os.Stderr, "kingmaker:", terminal.Clean(err.Error()))
	return call.StatusOf(err)
}

// ballast counts toward the heap but, as it is never touched, takes no memory.
var ballast []byte //nolint:unused // Holding it is its use.

// tuneCollector suits a heap of a few large buffers, which are quick to mark. A low
// percentage keeps the peak near what is in use, and the ballast spares a small
// build from collecting after every shard.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		// The first collection comes at 4 MB for each 100 percent, so a short run has none.
		debug.SetGCPercent(700)
		runtime.AddCleanup(new([64]byte), func(struct{}) {
			ballast = make([]byte, 64<<20)
			debug.SetGCPercent(40)
		}, struct{}{})
	}
}

func init() {
	// Nodes run a copy of the submitter. Under Mage, or in a user's own program, its
	// main function knows no such command, so the copy is told by its name and never gets there.
	if len(os.Args) > 1 && os.Args[1] == "worker" && filepath.Base(os.Args[0]) == artifacts.WorkerName {
		os.Exit(Main(os.Args[1:]))
	}
}
