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
	// Written means that the program changed, made or removed it. Writable means only that it opened it so that it could.
	Written, Writable bool
	// Own means that the program had made it, or a folder above it, before it first named it.
	Own bool
	// Changed means that something else changed it while the program ran.
	Changed bool
	// Loaders are the programs that opened it, if it is a shared library.
	Loaders []string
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

// A Watcher follows one program until it ends. It is safe for concurrent use.
type Watcher interface {
	// Trace returns what the program has done so far.
	Trace() Trace
	// Calls counts its calls that matter to the trace. While the count stands still, it has named no file.
	Calls() int64
}

// Unwatched is the Watcher of a program that is not watched, and says why it is not.
type Unwatched string

// Trace holds only the reason.
func (u Unwatched) Trace() Trace { return Trace{Refused: string(u)} }

// Calls is always zero.
func (Unwatched) Calls() int64 { return 0 }

// A Detail says how much is reported.
type Detail string

// The details.
const (
	Everything Detail = ""
	// NoRealpath leaves out the steps of realpath(3), which are most of a C compiler's calls.
	NoRealpath Detail = "no-realpath"
)

// Options say how to watch a program.
type Options struct {
	Detail Detail
	// Copies guards files, by their paths without links. If the program opens one for writing,
	// it gets a copy instead, at the path given here. It can neither remove nor replace one.
	Copies map[string]string
}

// Start starts cmd as proc.Start does. If it cannot be watched, it runs all the same.
// If it can, the daemons that it starts end with it.
func Start(cmd *exec.Cmd, options Options) (*proc.Process, Watcher, error) {
	if why := unsupported(); why != "" || cmd.Err != nil {
		process, err := proc.Start(cmd)
		return process, Unwatched(why), err
	}
	return start(cmd, options)
}

// Refusal says why programs cannot be watched here, or is empty. It finds out by trying.
func Refusal() string {
	if why := unsupported(); why != "" {
		return why
	}
	process, w, err := Start(exec.Command("/bin/sh", "-c", ":"), Options{})
	if err != nil {
		return err.Error()
	}
	_ = process.Wait() // Only the trace matters.
	trace := w.Trace()
	if len(trace.Unseen) > 0 {
		return trace.Unseen[0]
	}
	return trace.Refused
}
