// Package lineage is what lies behind the files of a stage, as the report and the pages of serve show it.
package lineage

import (
	"time"

	"github.com/kingmaker/kingmaker/manifest"
)

// A Record adds to a stage's manifest what only other manifests can tell.
type Record struct {
	Stage string `json:"stage"`
	// Causes are the chains that lead from the stage to each reason why it is out of date.
	Causes []string `json:"causes,omitempty"`
	// Command brings it up to date. It is empty if the configuration does not describe the stage.
	Command string `json:"command,omitempty"`
	// Flags are the words, quoted for a shell, with which any other target takes the stage as it was built.
	Flags []string `json:"flags,omitempty"`
	Origin
	// Previous is the latest build that gave another result, where the report compares the two.
	Previous *Previous `json:"previous,omitempty"`
}

// An Origin is what a build's files came from, at any remove.
type Origin struct {
	// Builds lists each after those that it read.
	Builds []Build `json:"builds,omitempty"`
	// Games are the PGN files, and Files the other inputs that no stage made, an engine's sources apart.
	Games []manifest.Input `json:"games,omitempty"`
	Files []manifest.Input `json:"files,omitempty"`
	// Lost names the stages whose builds are no longer on record.
	Lost []string `json:"lost,omitempty"`
}

// A Build is one that made an input.
type Build struct {
	// Manifest has its inputs and parameters only if the build is Replaced.
	Manifest *manifest.Manifest `json:"manifest"`
	// Replaced means that the stage's files in place are from another build.
	Replaced bool `json:"replaced,omitempty"`
	// Title says what an engine was to the traced build, such as "Candidate".
	Title string `json:"title,omitempty"`
}

// Previous says when an earlier result was made, and what has changed since.
type Previous struct {
	Started time.Time `json:"started"`
	Changes []string  `json:"changes"`
}

// Engines lists the builds of engines.
func (o Origin) Engines() (engines []Build) {
	for _, b := range o.Builds {
		if b.Manifest.Engine != nil {
			engines = append(engines, b)
		}
	}
	return engines
}

// Maker returns the build that made the input of m with that role, or nil.
func (o Origin) Maker(m *manifest.Manifest, role string) *manifest.Manifest {
	for _, in := range m.Inputs {
		for _, b := range o.Builds {
			if in.Role == role && b.Manifest.Stage == in.Stage && Made(b.Manifest, in) {
				return b.Manifest
			}
		}
	}
	return nil
}

// Made reports whether a build wrote an input's content.
func Made(m *manifest.Manifest, in manifest.Input) bool {
	for _, out := range m.Outputs {
		if out.Content() == in.Content() {
			return true
		}
	}
	return false
}
