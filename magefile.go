//go:build mage

package main

// This file hands Mage's command line to targets. The functions that Mage lists are generated, in magefile_targets.go.

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/mageargs"
	"github.com/kingmaker/kingmaker/targets"
)

// words is what remains of the command line.
var words = os.Args[1:]

// runNext does the next target on the command line. The named flags are its arguments.
func runNext(positional ...string) { do(next(positional)) }

// runLast is for a target that must not act on half of what was meant. Mage would
// run `clean model` as a bare clean, and only then look at the second word.
func runLast(positional ...string) {
	args := next(positional)
	if len(words) > 0 {
		refuse(fmt.Errorf("%s must come last, and takes only -flag=value, but %q follows it", args[0], words[0]))
	}
	do(args)
}

func next(positional []string) (args []string) {
	var err error
	if args, words, err = mageargs.Next(words, positional...); err != nil {
		refuse(err)
	}
	return args
}

func refuse(err error) {
	_, _ = fmt.Fprintln(os.Stderr, "kingmaker:", err)
	os.Exit(2)
}

func do(args []string) {
	go stopWithParent(os.Getppid())
	if status := targets.Main(append([]string{mageargs.Mark}, args...)); status != 0 {
		os.Exit(status)
	}
}

// stopWithParent makes up for Mage, which dies of SIGTERM without passing it on.
func stopWithParent(parent int) {
	for os.Getppid() == parent {
		time.Sleep(100 * time.Millisecond)
	}
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Signal(syscall.SIGTERM)
	}
}

// bench times whole commands of the running program, which then has to behave as the binary does.
func init() {
	if os.Getenv(mageargs.AsBinary) != "" {
		os.Exit(targets.Main(os.Args[1:]))
	}
}
