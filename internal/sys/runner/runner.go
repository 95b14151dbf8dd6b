// Package runner runs other people's programs: builds, engines, trainers and stages.
package runner

import (
	"context"
	"io"
	"os/exec"

	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

// A Program is one run of a command.
type Program struct {
	// Words are the program, as a path or a name on PATH, and its arguments.
	Words []string
	Dir   string
	// Env holds its variables as NAME=VALUE, of which later ones win.
	Env            []string
	Stdout, Stderr io.Writer
}

// Command returns the program, ready for package proc.
func (p Program) Command() *exec.Cmd {
	cmd := exec.Command(p.Words[0], p.Words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.Dir, p.Env, p.Stdout, p.Stderr
	return cmd
}

// Run waits for the program. If ctx ends first, it kills the program and returns the context's error.
func (p Program) Run(ctx context.Context) error { return proc.Run(ctx, p.Command()) }
