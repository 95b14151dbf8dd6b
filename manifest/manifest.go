// Package manifest reads and checks the records that say what made each of Kingmaker's outputs.
package manifest

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
)

// Version is the version of the format that this package writes.
const Version = 1

// Suffix turns the path of an output into the path of its manifest.
const Suffix = ".manifest.json"

// A Digest is the xxh3-128 of some bytes.
type Digest = digest.Digest

// A Manifest records one run of one stage. Paths use forward slashes, and are
// relative to the workspace or as they were configured.
type Manifest struct {
	Version   int    `json:"version"`
	Stage     string `json:"stage"`
	Key       Digest `json:"key"`
	Kingmaker string `json:"kingmaker"`

	// Target, Flags and Config say how the stage was asked for, and are in no key. Target is what it is a part of, or
	// else its own name. Config holds the tables of kingmaker.toml behind it, as lines of TOML.
	Target string   `json:"target,omitempty"`
	Flags  []Flag   `json:"flags,omitempty"`
	Config []string `json:"config,omitempty"`

	Outputs  []Output   `json:"outputs"`
	Declared []Declared `json:"declared"`
	Inputs   []Input    `json:"inputs"`
	// Section is the configuration table that the names of most parameters begin with.
	Section string           `json:"section,omitempty"`
	Params  map[string]Value `json:"params"`
	Code    Code             `json:"code"`
	Engine  *Engine          `json:"engine,omitempty"`
	// Observed is nil if the stage ran no program of the user's.
	Observed *Observed `json:"observed,omitempty"`

	Findings
	Shards int `json:"shards"`
	// RanOn lists the cluster nodes that did shards. It is empty for a local run.
	RanOn   []string  `json:"ran_on,omitempty"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// EngineSeconds adds up the time of the shards that are engine time, whenever they were computed.
	EngineSeconds float64 `json:"engine_seconds,omitempty"`
	// Training marks a trained net, or a user's program that ran for LongRunSeconds or more. Plain gc keeps those.
	Training bool `json:"training,omitempty"`
}

// LongRunSeconds is how long a user's program has to run for its result to be kept like a training.
const LongRunSeconds = 60

// Findings are what a stage learnt while it ran.
type Findings struct {
	Counts   Counts             `json:"counts"`
	Metrics  map[string]float64 `json:"metrics,omitempty"`
	Checks   []Check            `json:"checks,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
	// NotRepeatable says why the same key may give other bytes.
	NotRepeatable string `json:"not_repeatable,omitempty"`
	// Adopted lists the results that were taken over from other code.
	Adopted []Adoption `json:"adopted,omitempty"`
	// PlayedBy says which engine made which rows, in a stage that accumulates games.
	PlayedBy []Credit `json:"played_by,omitempty"`
}

// An Adoption says whose result a stage took over from under another key.
type Adoption struct {
	// Kingmaker and Code are the version and the code digest that computed them.
	Kingmaker string `json:"kingmaker"`
	Code      Digest `json:"code"`
	// Shards and Sampled count the shards that were taken, and those done again as a check. Both are 0 for a whole result.
	Shards  int `json:"shards"`
	Sampled int `json:"sampled"`
}

// A Credit names the engine that made a run of rows, which are counted from 1.
type Credit struct {
	First  int64  `json:"first"`
	Last   int64  `json:"last"`
	Name   string `json:"name"`
	Engine Digest `json:"engine"`
}

// A File is some content and where it lies.
type File struct {
	// Path is empty for content that is kept only in the store.
	Path   string `json:"path,omitempty"`
	Size   int64  `json:"size"`
	Digest Digest `json:"digest"`
	// Identity, where set, is the digest of the part that matters, such as a
	// program without its debugging information.
	Identity Digest `json:"identity,omitzero"`
}

// Content returns the digest by which keys and other manifests refer to the file.
func (f File) Content() Digest {
	if f.Identity != (Digest{}) {
		return f.Identity
	}
	return f.Digest
}

// An Output is a file that the stage wrote.
type Output struct {
	// Name is the stage's own name for it; "name/file" in a folder of outputs.
	Name string `json:"name"`
	File
	Rows       int64 `json:"rows"`
	Executable bool  `json:"executable,omitempty"`
}

// An Input is a file that the stage read.
type Input struct {
	Role string `json:"role"`
	// Name is set where the stage can see it, as with an engine's source files.
	Name string `json:"name,omitempty"`
	File
	// Stage and Key name the run that made the file. They are history: the link is the content.
	Stage string `json:"stage,omitempty"`
	Key   Digest `json:"key,omitzero"`
	// Imported marks a user's own file that stands in for a stage's output.
	Imported bool `json:"imported,omitempty"`
	// Embedded marks content that came from Kingmaker itself, from the
	// configuration or from git. Its path is only a label.
	Embedded bool `json:"embedded,omitempty"`
	// Observed marks what an engine was seen to read, and nobody declared.
	Observed bool `json:"observed,omitempty"`
}

// Label returns the best short name for the input.
func (in Input) Label() string {
	switch {
	case in.Stage != "":
		return in.Stage
	case in.Name != "" && !in.Observed:
		return in.Name
	case in.Path != "":
		return in.Path
	}
	return in.Role
}

// Code identifies the program text that shaped the outputs.
type Code struct {
	// Package is the recipe's ID. It has the form of an import path, but stays the same if the code moves.
	Package string `json:"package"`
	Digest  Digest `json:"digest"`
	// Parts holds a digest for each package, a version for each module, and the Go version.
	// It has no Go version where only the packages listed count.
	Parts map[string]string `json:"parts"`
}

// Engine describes the build of an engine. Its sources are the manifest's inputs and its binary the first output.
type Engine struct {
	Name     string   `json:"name"`
	Flags    []string `json:"flags"`
	FlagHash Digest   `json:"flag_hash"`
	Compiler string   `json:"compiler,omitempty"`
	Commit   string   `json:"commit,omitempty"`
	Dirty    bool     `json:"dirty"`
}

// A Check is the result of one data check.
type Check struct {
	Name   string `json:"name"`
	Status string `json:"status"` // "pass", "warn" or "fail"
	Detail string `json:"detail"`
}

// Output returns the output of that name.
func (m *Manifest) Output(name string) (Output, bool) {
	for _, out := range m.Outputs {
		if out.Name == name {
			return out, true
		}
	}
	return Output{}, false
}

// ErrTooNew means that a later release wrote a manifest.
var ErrTooNew = errors.New("upgrade it")

// Read reads the manifest file at path.
func Read(path string) (*Manifest, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads the text of a manifest. Errors call it by path.
func Parse(path string, data []byte) (*Manifest, error) {
	var m Manifest
	err := rawjson.Unmarshal(data, &m)
	switch {
	case m.Version > Version:
		return nil, fmt.Errorf("%s has format version %d, and this Kingmaker reads up to %d; %w", path, m.Version, Version, ErrTooNew)
	case err != nil:
		return nil, fmt.Errorf("%s is not a valid manifest: %w", path, err)
	case m.Version < 1 || m.Stage == "":
		return nil, fmt.Errorf("%s is not a valid manifest: it names no version or stage", path)
	}
	return &m, nil
}

// Encode returns the text of the manifest's file.
func (m *Manifest) Encode() ([]byte, error) {
	return rawjson.Marshal(m, "  ")
}
