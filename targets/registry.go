package targets

// This file lists what can be asked for. Each other file registers its own targets.

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
)

// An artifact is a target that is built. Its stage has its name, or "name:instance".
type artifact struct {
	name string
	// aliases are the names of its files.
	aliases []string
	// table holds its settings. Each sub-table that is not one of its keys is a named instance.
	table            anyTable
	summary, example string
	flags            []flag

	// declare fills in the stage. If it gives no recipe, the target is just what it includes.
	declare func(*declaration) error
	// inAll says whether `all` builds the instance. If it is nil, `all` never does.
	inAll func(*declaration) bool
	// anyInstance leaves it to declare to refuse an instance that has no table.
	anyInstance bool

	// args is the usage of arguments, such as "[FILE]", which prepare must then
	// consume. Without it, further words are further targets.
	args string
	// prepare turns arguments and keyless flags into settings, with call.set.
	prepare func(*call) error
	// show prints the result of each stage that the target stands for, to call.out.
	show func(*call, artifacts.Outcome) error
	// verdict may fail the command although the stage was built. It is not consulted within `all`.
	verdict func(*call, artifacts.Outcome) error
	// interrupted may save partial results after Ctrl-C. Its context is a new one.
	interrupted func(ctx context.Context, c *call, instance string) error
}

func always(*declaration) bool { return true }

// configured reports whether the user gave any key of the instance's table.
func configured(d *declaration) bool { return d.config.sets(d.target.table, d.instance) }

// A command is a target that is not built, but does something with the workspace.
type command struct {
	name, args       string
	summary, example string
	flags            []flag
	// hidden commands are for Kingmaker's own use.
	hidden bool
	run    func(context.Context, *call) error
}

// A flag is an option of the command line.
type flag struct {
	name, help string
	// key, if set, is the configuration key that the flag overrides, such as
	// "fengen.limit". For a named instance it is that instance's key.
	key  string
	kind flagKind
}

type flagKind int

const (
	valueFlag    flagKind = iota
	switchFlag            // takes no value
	listFlag              // may be repeated, and is split at commas
	repeatedFlag          // may be repeated
)

var (
	knownArtifacts = map[string]*artifact{}
	knownCommands  = map[string]*command{}
)

func register[T artifact | command](target T) {
	switch target := any(&target).(type) {
	case *artifact:
		knownArtifacts[target.name] = target
	case *command:
		knownCommands[target.name] = target
	}
}

// findArtifact returns the artifact and instance that a target's name or file name stands for.
func findArtifact(word string) (a *artifact, instance string) {
	name, instance, _ := strings.Cut(word, ":")
	if a := knownArtifacts[name]; a != nil {
		return a, instance
	}
	for _, a := range sortedArtifacts() {
		if slices.Contains(a.aliases, name) {
			return a, instance
		}
	}
	return nil, ""
}

// pipelineOrder puts the targets of `all` and of help in the order that data flows. Others follow by name.
var pipelineOrder = []string{"games", "engine", "merged", "features", "matched", "model", "fengen", "training"}

func sortedArtifacts() []*artifact {
	var sorted []*artifact
	for _, name := range slices.Concat(pipelineOrder, slices.Sorted(maps.Keys(knownArtifacts))) {
		if a := knownArtifacts[name]; a != nil && !slices.Contains(sorted, a) {
			sorted = append(sorted, a)
		}
	}
	return sorted
}

// qualified returns the name of an instance's stage.
func qualified(name, instance string) string {
	if instance == "" {
		return name
	}
	return name + ":" + instance
}
