package call

// This file is what the command line knows of each target.

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A Target is an artifact, with the words that ask for it and the printing of its result.
type Target struct {
	// These are as in plan.Artifact.
	Name        string
	Aliases     []string
	Table       plan.AnyTable
	Declare     func(*plan.Declaration) error
	InAll       func(*plan.Declaration) bool
	AnyInstance bool

	Summary, Example string
	Group            Group
	Flags            []Flag
	// Args is the usage of arguments, such as "[FILE]", which Prepare must then
	// consume. Without it, further words are further targets.
	Args string
	// Reads is what its arguments may hold, and Writes what its own output may. They tell data from a further target.
	Reads, Writes Content
	// Prepare turns arguments and keyless flags into settings, which is all that a declaration sees of them.
	Prepare func(*Call) error
	// Instead may answer the call in place of a build, as a flag that only lists things does.
	Instead func(context.Context, *Call) (answered bool, err error)
	// Show prints the result of each stage that the target stands for, to Call.Out.
	Show func(*Call, artifacts.Outcome) error
	// Brief takes the place of Show within `all`. Its steps are printed after every result.
	Brief func(*Call, *plan.Plan, artifacts.Outcome) ([]Step, error)
	// Verdict may fail the command although the stage was built. It is not consulted within `all`.
	Verdict func(*Call, artifacts.Outcome) error
	// Headline gives the figures and verdict by which a build joins the record in experiments/.
	Headline func(*Call, artifacts.Outcome) (experiment.Headline, error)
	// Interrupted may save partial results after Ctrl-C. Its context is a new one.
	Interrupted func(ctx context.Context, c *Call, instance string) error
}

// A Command is a target that is not built, but does something with the workspace.
type Command struct {
	// Args is the usage of its arguments, such as "TARGET [FROM [TO]]". A call with fewer or more is refused.
	Name, Args       string
	Summary, Example string
	Group            Group
	Flags            []Flag
	// CountsArgs marks one that refuses those itself, with better advice.
	CountsArgs bool
	// Hidden commands are for Kingmaker's own use.
	Hidden bool
	// Destructive ones change more than a build does, so Mage runs them only as the last word of its command line.
	Destructive bool
	Run         func(context.Context, *Call) error
}

// ArgCounts returns the fewest and the most arguments that its usage allows.
func (c *Command) ArgCounts() (least, most int) {
	usage := strings.ReplaceAll(c.Args, " or ", "|")
	required, _, _ := strings.Cut(usage, "[")
	if strings.Contains(usage, "...") {
		return len(strings.Fields(required)), math.MaxInt
	}
	return len(strings.Fields(required)), len(strings.Fields(usage))
}

// A Flag is an option of the command line.
type Flag struct {
	Name, Help string
	// Key, if set, is the configuration key that the flag overrides, such as
	// "fengen.limit". For a named instance it is that instance's key.
	Key  string
	Kind FlagKind
}

// A FlagKind says how a flag takes values.
type FlagKind int

// The kinds of flag.
const (
	ValueFlag    FlagKind = iota
	SwitchFlag            // takes no value
	ListFlag              // may be repeated, and is split at commas
	RepeatedFlag          // may be repeated
)

// A Registry is a set of targets and commands with distinct names.
type Registry struct {
	Targets  []Target
	Commands []Command
	Catalog  *plan.Catalog
}

// NewRegistry panics if two have one name.
func NewRegistry(targets []Target, commands []Command) *Registry {
	r := &Registry{Targets: targets, Commands: commands, Catalog: &plan.Catalog{}}
	r.Catalog.FlagWords = r.FlagWords
	taken := map[string]bool{}
	claim := func(names ...string) {
		for _, name := range names {
			if taken[name] {
				panic("two targets are named " + name)
			}
			taken[name] = true
		}
	}
	for _, t := range targets {
		claim(t.Name)
		claim(t.Aliases...)
		r.Catalog.Artifacts = append(r.Catalog.Artifacts, &plan.Artifact{
			Name: t.Name, Aliases: t.Aliases, Table: t.Table, Declare: t.Declare, InAll: t.InAll, AnyInstance: t.AnyInstance,
		})
	}
	for _, c := range commands {
		claim(c.Name)
		if !c.Hidden {
			r.Catalog.Commands = append(r.Catalog.Commands, c.Name)
		}
	}
	return r
}

// Target returns the target and instance that a name or file name stands for, or nil.
func (r *Registry) Target(word string) (*Target, string) {
	if a, instance := r.Catalog.Find(word); a != nil {
		return &r.Targets[slices.Index(r.Catalog.Artifacts, a)], instance
	}
	return nil, ""
}

// Command returns the command of that name, or nil.
func (r *Registry) Command(name string) *Command {
	if i := slices.IndexFunc(r.Commands, func(c Command) bool { return c.Name == name }); i >= 0 {
		return &r.Commands[i]
	}
	return nil
}
