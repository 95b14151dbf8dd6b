package recipe

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// A Watch is what the graph needs to know of a stage that runs a user's program.
type Watch struct {
	// Ignore holds globs of files that do not count, and Off is the user's observe = false.
	Ignore []string
	Off    bool
	// Variables are those of ours that the program gets, and that are keyed.
	Variables map[string]string
	// Unasked names those of them that count only if their interpreter runs.
	Unasked []string
	// InTree, which may be nil, returns where the user has a file that the list of sources lacks, or "".
	InTree func(name string) string
}

// A Probe tries a program among a stage's inputs. The files that it reads in that trial join its role,
// and so enter every key that the program is in. Those that it opens later are stored with its results: see WatchedFile.
type Probe struct {
	// Question holds all that decides what Run finds, apart from the role's files.
	Question string
	// Ignore holds globs of files that do not count, and Secret the names of settings that manifests hide.
	Ignore, Secret []string
	// Programs are the compiled ones that it may run. They and the program itself get the variables
	// that their files mention, apart from the Variables that its settings already give it.
	Programs, Variables []string
	// Run gets the role's files, and fails only if ctx ends. A program that does not work is for its stage to report.
	Run func(ctx context.Context, files []File, scratch func() (string, error)) (Probed, error)
	// Check, which may be nil, fails if the stage is sure to. It is asked before other stages do work that only leads to this one.
	Check func(ctx context.Context, files []File, scratch func() (string, error)) error
}

// A WatchedFile is an input that has a Probe. Whoever starts it hands each process to Watch. What those
// processes open is then stored with every shard and answer that uses the file, and with the stage's result.
type WatchedFile interface {
	Watch(process *runner.Running)
	// Opened returns the digests of those files so far, by their names without folders.
	Opened() map[string]digest.Digest
}

// ObservedDir holds the names of the inputs that a probe adds.
const ObservedDir = ".observed"

// VariableMark starts the name of such an input if it holds the value of a variable.
const VariableMark = "$"

// Probed is what a probe found.
type Probed struct {
	Seen runner.Seen
	// Traits are facts that change how the program is run. Each becomes an input of that name, below ObservedDir.
	Traits []string
	// NotRepeatable says why its answers vary.
	NotRepeatable string
	// Failed means that it did not start, so that it is tried again next time.
	Failed bool
}
