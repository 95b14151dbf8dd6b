// Package observe notes which files a program and its children open, run and look for.
//
// On Linux the program runs under a seccomp filter that reports those system
// calls and then lets them go on. Reads and writes are not reported, so computing
// costs nothing more. This is bookkeeping about the user's own programs, and no sandbox.
package observe

import (
	"os/exec"

	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

// A Kind is what stands at a path.
type Kind int

// The kinds. A symbolic link has the kind of its target.
const (
	Absent Kind = iota
	File
	Folder
	Special // a device, pipe or socket
)

// An Access is all that was done with one path.
type Access struct {
	// Path is absolute, and has the links by which it was named. Real has none.
	Path, Real string
	// Kind is what stood there when the path was first named.
	Kind Kind
	// Read means that it was opened for reading or run, and not just looked at.
	Read bool
	// Listed means that a folder's names were read, and Imported that Python read them to find modules.
	Listed, Imported bool
	// Written means that the program changed, made or removed it.
	Written bool
	// Own means that the program had made it, or a folder above it, before it first named it.
	Own bool
	// Changed means that something else changed it while the program ran.
	Changed bool
}

// A Trace is what a program did.
type Trace struct {
	// Accesses are sorted by path.
	Accesses []Access
	// Refused says why the program was not watched at all.
	Refused string
	// Unseen lists what it did that may have read files out of sight.
	Unseen []string
	// Setuid names a program that it ran and that could not gain its owner's rights.
	Setuid string
}

// A Watcher follows one program.
type Watcher struct {
	// finish is nil for a program that is not watched.
	finish  func() Trace
	refused string
}

// A Detail says how much is reported.
type Detail string

// The details.
const (
	Everything Detail = "everything"
	// NoRealpath leaves out the steps of realpath(3), which are most of a C compiler's calls.
	NoRealpath Detail = "no-realpath"
)

// Start starts cmd as proc.Start does. If it cannot be watched, it runs all the same.
func Start(cmd *exec.Cmd, detail Detail) (*proc.Process, *Watcher, error) {
	if why := unsupported(); why != "" || cmd.Err != nil {
		process, err := proc.Start(cmd)
		return process, &Watcher{refused: why}, err
	}
	return start(cmd, detail)
}

// Finish must be called once, after the program has ended. It kills any daemon
// that the program left, since none could open a file from now on.
func (w *Watcher) Finish() Trace {
	if w.finish == nil {
		return Trace{Refused: w.refused}
	}
	return w.finish()
}

// Refusal says why programs cannot be watched here, or is empty. It finds out by trying.
func Refusal() string {
	if why := unsupported(); why != "" {
		return why
	}
	process, w, err := Start(exec.Command("/bin/sh", "-c", ":"), Everything)
	if err != nil {
		return err.Error()
	}
	_ = process.Wait() // Only the trace matters.
	trace := w.Finish()
	if len(trace.Unseen) > 0 {
		return trace.Unseen[0]
	}
	return trace.Refused
}
