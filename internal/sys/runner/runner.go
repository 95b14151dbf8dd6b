// Package runner runs other people's programs: builds, engines, trainers and
// stages. It controls their environment, and says which files they depend on.
package runner

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os/exec"

	"github.com/kingmaker/kingmaker/internal/sys/observe"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

// A Program is one run of a command.
type Program struct {
	// Words are the program, as a path or a name on PATH, and its arguments.
	Words []string
	Dir   string
	// Env holds NAME=VALUE, of which later ones win. Of Kingmaker's own variables it gets those in Passed, and harmless ones such as PATH.
	Env []string
	// Unkeyed holds variables that Kingmaker sets for its own ends. No file that they name is an input.
	Unkeyed        []string
	Stdout, Stderr io.Writer

	Control
	// Private lists folders that were made for this run. What they hold is no input.
	Private []string
	// Copies is as in observe.Options. It guards nothing if the program is not watched.
	Copies map[string]string
	// Told holds further settings that may name files, such as an engine's options.
	Told []string
	// Compiles makes the system's headers, libraries and utilities count.
	Compiles bool
	// ManyProcesses marks a program, such as an engine, that is started many times for one result.
	// Each process meets the logs of the others, and those are no input.
	ManyProcesses bool
	// SkipNamed spares listing the files that are named, which count if it cannot be watched.
	SkipNamed bool
}

// Control is what a declaration has settled about a run. The graph keys it, so recipes leave it out of their keys.
type Control struct {
	// Unwatched is the user's observe = false.
	Unwatched bool
	// Passed holds more of our variables that it gets.
	Passed map[string]string
	// Unasked names those of them that it gets only because they are search paths.
	Unasked []string
	// Scripts are the files that direct it.
	Scripts []Script
}

// Command returns the program, ready for package proc, with nothing watching it.
func (p Program) Command() *exec.Cmd {
	cmd := exec.Command(p.Words[0], p.Words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.Dir, append(p.environment(), p.Unkeyed...), p.Stdout, p.Stderr
	return cmd
}

// NotWanted is why a program was not watched if the user said so.
const NotWanted = "observe is false"

// A Running is a program that has been started. It is safe for concurrent use.
type Running struct {
	*proc.Process
	watcher observe.Watcher
	// classifier holds what was known before the start, and is copied for each conclusion.
	classifier *classifier
	named      []namedFile
}

// Start starts cmd, which is the program's Command with any changes to its streams.
func (p Program) Start(cmd *exec.Cmd) (r *Running, err error) {
	r = &Running{classifier: p.newClassifier(), watcher: observe.Unwatched(NotWanted)}
	if !p.SkipNamed {
		r.named = r.classifier.named()
	}
	switch {
	case p.Unwatched:
		r.Process, err = proc.Start(cmd)
	case p.Compiles:
		r.Process, r.watcher, err = observe.Start(cmd, observe.Options{Detail: observe.NoRealpath})
		r.classifier.addNamedLinks()
	default:
		r.Process, r.watcher, err = observe.Start(cmd, observe.Options{Copies: p.Copies})
	}
	return r, err
}

// Calls counts the program's calls that named a file. While the count stands still, Seen finds no new file.
func (r *Running) Calls() int64 { return r.watcher.Calls() }

// Trace returns all that the program has done so far, whether it counts or not.
func (r *Running) Trace() observe.Trace { return r.watcher.Trace() }

// Seen says what the program has depended on so far.
func (r *Running) Seen() Seen {
	s := *r.classifier
	s.files = maps.Clone(s.files)
	return s.conclude(r.Trace(), r.named)
}

// Run waits for the program. If ctx ends first, it kills the program and returns the context's error.
func (p Program) Run(ctx context.Context) (Seen, error) {
	if err := ctx.Err(); err != nil {
		return Seen{}, err
	}
	running, err := p.Start(p.Command())
	if err != nil {
		return Seen{}, err
	}
	defer context.AfterFunc(ctx, running.Kill)()
	err = running.Wait()
	seen := running.Seen()
	switch {
	case err != nil && ctx.Err() != nil:
		err = ctx.Err()
	case err != nil && seen.setuid != "":
		err = fmt.Errorf("%w; it ran %s, which cannot gain its owner's rights while it is watched, so try observe = false", err, seen.setuid)
	}
	return seen, err
}
