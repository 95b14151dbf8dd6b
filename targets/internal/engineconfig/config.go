// Package engineconfig leads from a name to an engine: its table, its revision, its build and its files.
package engineconfig

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

const (
	Squire = "squire"
	// squireCheckout is where Kingmaker's own repository keeps Squire.
	squireCheckout = "engine/squire"
)

var squireBuild = []string{"make", "-j4"}

type Settings struct {
	Path       string `key:"path" help:"A ready-made program: its path, or its name on PATH."`
	Definition string `key:"definition" help:"An EngineBattle JSON file that gives the path, protocol, arguments and options."`

	Dir     string   `key:"dir" help:"The folder of its sources, which Kingmaker copies and never changes."`
	Build   []string `key:"build" help:"The command that builds it: by default make, or cargo build --release beside a Cargo.toml; [] for a script."`
	Flags   []string `key:"flags" help:"Further arguments of the build; one written NAME=VALUE is also set in its environment."`
	Binary  string   `key:"binary" help:"The program that the build makes, as a path in dir: by default the engine's name. It may be a jar, Java's main class, a .NET assembly, or a Python or JavaScript file."`
	Beside  []string `key:"beside" help:"Globs of the files in binary's folder that it needs in order to run, such as libraries: by default none, or those of a dotnet build."`
	Sources []string `key:"sources" help:"Globs of the files that the build needs: by default all that git does not ignore."`
	Exclude []string `key:"exclude" help:"Globs of files and folders that the build does not need."`
	Tools   []string `key:"tools" help:"The compilers whose versions the build depends on: by default those that the sources call for."`

	Protocol   string            `key:"protocol" oneof:"uci xboard" help:"What it speaks; by default UCI is tried first."`
	ScoreSide  string            `key:"score_side" oneof:"mover white" help:"Whose view the scores of its searches take; by default the mover's, or for xboard what a trial search shows."`
	ZeroScores bool              `key:"zero_scores" help:"Accept that it scores every position 0, as a random mover does."`
	Args       []string          `key:"args" help:"Its command-line arguments."`
	Env        map[string]string `key:"env" help:"Environment variables for its build and for its processes."`
	Options    map[string]string `key:"options" help:"Its UCI or xboard options; a value may name a file, or the target net."`
	Startup    []string          `key:"startup" help:"Lines to send once it has started."`
	Files      []givenFile       `key:"files" help:"Files to give it, each with from (a file or target) or text, and with to (a path) or option."`

	TrustFiles bool `key:"trust_files" help:"Do not check that it reads the files that its options name, and that its scores follow its net."`

	Timeout       float64 `key:"timeout" default:"30" min:"0.001" max:"1000000" help:"How many seconds it may take to answer anything but a search."`
	SearchTimeout float64 `key:"search_timeout" default:"600" min:"0.001" max:"1000000" help:"How many seconds a search by nodes or depth may take."`
	MaxProcesses  int     `key:"max_processes" min:"0" help:"How many copies may run at once: by default the jobs divided by its Threads."`
	Restart       string  `key:"restart" oneof:"position game" help:"Start a new process this often, for an engine that remembers earlier searches."`

	Watching plan.Watching `key:",inline"`

	Dump engineio.Dialogue `key:"dump"`
	Eval engineio.Dialogue `key:"eval"`
}

// A givenFile is one entry of files.
type givenFile struct {
	From   string  `key:"from"`
	Text   *string `key:"text"`
	To     string  `key:"to"`
	Option string  `key:"option"`
	At     string  `key:"at" oneof:"build run"`
}

var Table = plan.NamedTables[Settings]("engines")

// Validate refuses keys that contradict each other.
func (s Settings) Validate() error {
	readyMade := s.Path != "" || s.Definition != ""
	switch {
	case readyMade && (s.Dir != "" || s.Binary != "" || len(s.Build)+len(s.Flags)+len(s.Beside)+len(s.Sources)+len(s.Exclude)+len(s.Tools) > 0):
		return errors.New("give either a program (path or definition) or sources (dir, build, flags, binary), not both")
	case readyMade && slices.ContainsFunc(s.Files, func(f givenFile) bool { return f.At == "build" }):
		return errors.New(`files cannot have at = "build", since this engine is not built`)
	case s.Binary != "" && !filepath.IsLocal(s.Binary):
		return fmt.Errorf("binary is %s, but must be a path inside dir", s.Binary)
	case len(s.Build) == 1 && strings.Contains(s.Build[0], " ") && !strings.ContainsAny(strings.Fields(s.Build[0] + " .")[0], `/\`):
		return fmt.Errorf(`build is a list of words, such as ["make", "-j"]; for a shell command write ["sh", "-c", %q]`, s.Build[0])
	}
	for _, glob := range slices.Concat(s.Sources, s.Exclude) {
		if !doublestar.ValidatePattern(glob) || strings.HasPrefix(path.Clean(glob), "../") {
			return fmt.Errorf("sources and exclude take globs of paths inside dir, and %q is not one", glob)
		}
	}
	for name, value := range s.Options {
		if strings.ContainsAny(name+value, "\r\n") {
			return fmt.Errorf("options cannot hold a line break, as %q does", name)
		}
	}
	return nil
}

// Validate checks that the entry has one origin and one place.
func (f givenFile) Validate() error {
	switch {
	case (f.From == "") == (f.Text == nil):
		return errors.New("each entry needs either from or text")
	case f.Option != "" && (f.To != "" || f.At != "" || f.Text != nil):
		return errors.New("option goes with from alone: the engine is told the file's path")
	case f.Text != nil && (f.To == "" || strings.HasSuffix(f.To, "/")):
		return errors.New("text needs to, the name of its file")
	case f.To != "" && !filepath.IsLocal(f.To):
		return fmt.Errorf("to is %s, but must be a path inside the engine's folder", f.To)
	}
	return nil
}
