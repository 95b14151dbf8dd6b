// Package artifacts is the build graph: it works out each stage's key, restores
// or runs what is stale, and puts outputs and manifests in place. It knows
// nothing about chess. Stages are declared through package targets.
package artifacts

import (
	"context"

	"github.com/kingmaker/kingmaker/artifacts/internal/publish"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Stage is a recipe with its inputs and outputs. Its name and its paths stay out of its key.
type Stage struct {
	Name    string
	Recipe  recipe.Bound
	Inputs  []Input
	Outputs []Output

	// Contradicts lists other stages' outputs that must not stand beside this one's. They are moved aside as it is published.
	Contradicts []Contradiction

	// After names stages that must finish first although they are not inputs, for Resolve to consult.
	After []string
	// Resolve, if set, completes a copy of the stage just before its key is
	// taken. It may change anything but Name, Outputs and After, may leave out an output that no
	// stage reads, and may add inputs from stages that the original waits for. It also runs for Status.
	Resolve func(ctx context.Context, stage *Stage, r *Resolver) error

	// Unknown lists parameters that Resolve could not learn, such as the version
	// of a missing compiler; a name covers those below it. An earlier build that
	// agrees in all else is then used, with UnknownNote. Failing that, the recipe runs.
	Unknown     []string
	UnknownNote string

	// Watch is set for a stage whose recipe runs a user's program, and calls Job.Saw.
	Watch *recipe.Watch
	// Secret names the variables, options and parameters whose values manifests hide, beyond the usual ones.
	Secret []string

	// Volatile stages run every time, and their results are not stored.
	Volatile bool
	// Verbatim outputs are not compressed, whatever their names, as when a user's program wrote them.
	Verbatim bool
	// Private results suit only this machine, and are not shared.
	Private bool
	// Engine is copied into the manifest.
	Engine *manifest.Engine

	// Target, Flags and Config are copied into the manifest. Config, which may be nil, is called only when one is written.
	Target string
	Flags  []manifest.Flag
	Config func() []string

	// Asked says how the user came to want the stage.
	Asked Asked
	// Force computes it again, and replaces whatever was stored or remembered of it.
	Force bool
	// Frozen keeps the outputs of its last build, if it has had one.
	Frozen bool
	Copy   Copy
}

// A Contradiction is the path of an output, and a phrase that says what is wrong with it.
type Contradiction = publish.Contradiction

// Asked is how a stage came to be in a graph.
type Asked int

// The ways.
const (
	Needed Asked = iota // by another stage
	Wanted              // as one of many, by all
	Named
)

// An Input is a file, another stage's output, or bytes from memory.
type Input struct {
	Role string
	// Name, if set, is shown to the recipe and enters the key. Each file of a
	// folder of outputs gets its own name, below this one.
	Name string

	// Path is relative to the workspace, or absolute. With Data it is only a label.
	Path string
	// Imported marks a file that stands in for a stage's output.
	Imported bool

	// Stage and Output name another stage's output, by default its first.
	// "folder/file" picks one file of a folder.
	Stage, Output string
	// Glob, if set, picks the files of a folder whose paths it matches.
	Glob string

	Data []byte

	// Probe, if set, finds what else belongs to this program, such as an engine, and adds that to its role.
	Probe *recipe.Probe
}

// An Output is a file or a folder of files. With no path it is kept in the store only.
type Output = workspace.Output

// A State is what became of a stage.
type State string

// The states. Status gives Fresh, Frozen, Stale or Failed. Build gives Stale only for a stage that none but frozen ones need.
const (
	Built    State = "built"
	Restored State = "restored"
	Fresh    State = "fresh"
	Frozen   State = "frozen"
	Stale    State = "stale"
	Failed   State = "failed"
)

// Current reports whether a stage in this state needs nothing done.
func (s State) Current() bool { return s == Fresh || s == Frozen }

// An Outcome says what became of a stage, and why.
type Outcome struct {
	Name   string `json:"name"`
	State  State  `json:"state"`
	Reason string `json:"reason"`
	// Restorable marks a stale stage whose outputs the store holds.
	Restorable bool `json:"restorable,omitempty"`
	// Spared marks a stage that is not built, because only frozen ones need it.
	Spared bool `json:"spared,omitempty"`
	// Cost is how many seconds the last build of a stale stage took, or would take with nothing stored.
	Cost float64 `json:"cost_seconds,omitempty"`
	// Changes lists what differs from the last build.
	Changes []manifest.Change `json:"changes,omitempty"`
	// WaitsFor names the stale or failed stages that this one needs.
	WaitsFor []string   `json:"waits_for,omitempty"`
	Shards   ShardCount `json:"shards"`
	manifest.Findings
	Outputs []string `json:"outputs,omitempty"`
	Seconds float64  `json:"seconds"`
	Error   string   `json:"error,omitempty"`

	// Key is zero if it could not be taken. While WaitsFor names a stage, it is a guess.
	Key manifest.Digest `json:"-"`
	// Manifest is nil unless the stage's outputs are known.
	Manifest *manifest.Manifest `json:"-"`
	// Previous is the manifest of the build that Changes counts from, or nil.
	Previous *manifest.Manifest `json:"-"`
}

// ShardCount says how many of a stage's shards had to be computed.
type ShardCount struct {
	Run   int `json:"run"`
	Total int `json:"total"`
}

// An Observer is told how a build goes. Its methods may be called concurrently.
type Observer interface {
	// Started is called only for a stage that is going to compute, or to download much. Then it may be called twice.
	Started(stage, reason string)
	// Progress has a total of 0 when that is unknown.
	Progress(stage, unit string, done, total int64)
	Standing(stage, text string)
	// Notice gives something that the user should read now. stage may be empty, and text may begin "warning: ".
	Notice(stage, text string)
	Finished(outcome Outcome)
}

type silent struct{}

func (silent) Started(string, string)                {}
func (silent) Progress(string, string, int64, int64) {}
func (silent) Standing(string, string)               {}
func (silent) Notice(string, string)                 {}
func (silent) Finished(Outcome)                      {}
