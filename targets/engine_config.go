package targets

// This file holds [engines.NAME], and finds the engine that a name stands for.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/engineio/enginebattle"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

const (
	squireName = "squire"
	// squireCheckout is where Kingmaker's own repository keeps Squire.
	squireCheckout = "engine/squire"
)

var squireBuild = []string{"make", "-j4"}

type engineSettings struct {
	Path       string `key:"path" help:"A ready-made program: its path, or its name on PATH."`
	Definition string `key:"definition" help:"An EngineBattle JSON file that gives the path, protocol, arguments and options."`

	Dir     string   `key:"dir" help:"The folder of its sources, which Kingmaker copies and never changes."`
	Build   []string `key:"build" help:"The command that builds it: by default make, or cargo build --release beside a Cargo.toml."`
	Flags   []string `key:"flags" help:"Further arguments of the build; one written NAME=VALUE is also set in its environment."`
	Binary  string   `key:"binary" help:"The program that the build makes, as a path in dir: by default the engine's name."`
	Sources []string `key:"sources" help:"Globs of the files that the build needs: by default all that git does not ignore."`
	Exclude []string `key:"exclude" help:"Globs of files and folders that the build does not need."`
	Tools   []string `key:"tools" help:"The compilers whose versions the build depends on: by default those that the sources call for."`

	Protocol string            `key:"protocol" oneof:"uci xboard" help:"What it speaks; by default UCI is tried first."`
	Args     []string          `key:"args" help:"Its command-line arguments."`
	Env      map[string]string `key:"env" help:"Environment variables for its build and for its processes."`
	Options  map[string]string `key:"options" help:"Its UCI or xboard options; a value may name a file, or the target net."`
	Startup  []string          `key:"startup" help:"Lines to send once it has started."`
	Files    []engineFile      `key:"files" help:"Files to give it, each with from (a file or target) or text, and with to (a path) or option."`

	Timeout       float64 `key:"timeout" default:"30" min:"0.001" max:"1000000" help:"How many seconds it may take to answer anything but a search."`
	SearchTimeout float64 `key:"search_timeout" default:"600" min:"0.001" max:"1000000" help:"How many seconds a search by nodes or depth may take."`
	MaxProcesses  int     `key:"max_processes" min:"0" help:"How many copies may run at once: by default the jobs divided by its Threads."`
	Restart       string  `key:"restart" oneof:"position game" help:"Start a new process this often, for an engine that remembers earlier searches."`

	Dump engineio.Dialogue `key:"dump"`
	Eval engineio.Dialogue `key:"eval"`
}

// An engineFile is one entry of files.
type engineFile struct {
	From   string  `key:"from"`
	Text   *string `key:"text"`
	To     string  `key:"to"`
	Option string  `key:"option"`
	At     string  `key:"at" oneof:"build run"`
}

var enginesTable = namedTables[engineSettings]("engines")

// Validate refuses keys that contradict each other.
func (s engineSettings) Validate() error {
	readyMade := s.Path != "" || s.Definition != ""
	switch {
	case readyMade && (s.Dir != "" || s.Binary != "" || len(s.Build)+len(s.Flags)+len(s.Sources)+len(s.Exclude)+len(s.Tools) > 0):
		return errors.New("give either a program (path or definition) or sources (dir, build, flags, binary), not both")
	case readyMade && slices.ContainsFunc(s.Files, func(f engineFile) bool { return f.At == "build" }):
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
func (f engineFile) Validate() error {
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

// A foundEngine has either a Path that exists, or all that its build needs.
// With neither Path nor Dir, it is built from Squire's embedded sources.
type foundEngine struct {
	engineSettings
	name string
	// label is what its games and scores call it.
	label string
}

// findEngine takes the name of a table, or else an EngineBattle file or a program.
func (p *plan) findEngine(name string) (e foundEngine, err error) {
	s, given := enginesTable.named(p.config, name)
	e = foundEngine{engineSettings: s, name: name, label: name}
	if !given && name != squireName {
		return p.findUnlisted(e)
	}
	switch {
	case e.Definition != "":
		if err := p.readDefinition(&e); err != nil {
			return e, p.engineError(name, "definition", err)
		}
		e.label = name
	case e.Path != "":
		if e.Path, err = p.findProgram(e.Path, "."); err != nil {
			return e, p.engineError(name, "path", err)
		}
	default:
		return e, p.completeSources(&e)
	}
	return e, nil
}

func (p *plan) findUnlisted(e foundEngine) (_ foundEngine, err error) {
	given := e.name
	e.name = strings.TrimSuffix(path.Base(cleanPath(given)), ".exe")
	if e.label = e.name; strings.EqualFold(path.Ext(given), ".json") {
		e.Definition = given
		err = p.readDefinition(&e)
		return e, err
	}
	if e.Path, err = p.findProgram(given, "."); err != nil && !strings.ContainsAny(given, `/\`) && !p.exists(given) {
		hint := suggest.Hint(given, append(p.config.instances(enginesTable), squireName))
		err = fmt.Errorf("there is no engine %q: no table [engines.%[1]s], and no such program on PATH%s", given, hint)
	}
	return e, err
}

// engineError blames a key of an engine's table.
func (p *plan) engineError(name, key string, err error) error {
	where := cmp.Or(p.config.where("engines", name, key), p.config.where("engines", name))
	if where == "" {
		return fmt.Errorf("engine %s: %w", name, err)
	}
	return fmt.Errorf("%s: %s: %w", where, strings.TrimSuffix("engines."+name+"."+key, "."), err)
}

func (p *plan) completeSources(e *foundEngine) error {
	switch {
	case e.Dir != "":
		e.Dir = p.relative(e.Dir)
		if info, err := os.Stat(p.workspace.Abs(e.Dir)); err != nil || !info.IsDir() {
			return p.engineError(e.name, "dir", fmt.Errorf("%s is not a folder; paths are relative to the workspace", e.Dir))
		}
	case e.name != squireName:
		return p.engineError(e.name, "", errors.New("it needs path (a program), dir (its sources) or definition (an EngineBattle file)"))
	default:
		if p.exists(path.Join(squireCheckout, "eval.c")) {
			// Without that file the key is the same as for the embedded sources.
			e.Dir, e.Exclude = squireCheckout, append(slices.Clone(e.Exclude), ".gitignore")
		}
		if len(e.Build) == 0 {
			e.Build = squireBuild
		}
	}
	if len(e.Build) == 0 {
		if e.Build = []string{"make"}; p.exists(path.Join(e.Dir, "Cargo.toml")) {
			e.Build = []string{"cargo", "build", "--release"}
		}
	}
	if e.Binary == "" {
		if e.Binary = e.name; e.Build[0] == "cargo" {
			e.Binary = path.Join("target", "release", e.name)
		}
	}
	return nil
}

// readDefinition fills in what the engine's table leaves open.
func (p *plan) readDefinition(e *foundEngine) error {
	file := p.relative(e.Definition)
	if _, err := p.files(file); err != nil {
		return err
	}
	text, err := os.ReadFile(p.workspace.Abs(file))
	if err != nil {
		return err
	}
	definition, err := enginebattle.Parse(text)
	if err == nil {
		e.Path, err = p.findProgram(cmp.Or(e.Path, definition.Path), ".", path.Dir(file))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	e.label = cmp.Or(definition.Name, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	if e.Protocol = cmp.Or(e.Protocol, definition.Protocol); e.Args == nil {
		e.Args = definition.Args
	}
	e.Options = overlaid(definition.Options, e.Options)
	return nil
}

// overlaid returns new options, in which a later name replaces an earlier one whatever its case.
func overlaid(options, later map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, options)
	for name := range later {
		maps.DeleteFunc(all, func(old, _ string) bool { return strings.EqualFold(old, name) })
	}
	maps.Copy(all, later)
	return all
}

// debianGames holds Debian's chess engines, and is missing from root's PATH and from cron's.
const debianGames = "/usr/games"

// findProgram looks in each folder, and for a bare name then on PATH.
func (p *plan) findProgram(name string, folders ...string) (string, error) {
	var candidates []string
	for _, folder := range folders {
		if file := cleanPath(name); filepath.IsAbs(file) {
			candidates = append(candidates, p.workspace.Abs(file))
		} else {
			candidates = append(candidates, p.workspace.Abs(path.Join(folder, file)))
		}
	}
	bare := !strings.ContainsAny(name, `/\`)
	if bare {
		candidates = append(candidates, name, path.Join(debianGames, name))
	}
	for _, candidate := range candidates {
		if program, err := exec.LookPath(candidate); err == nil {
			return p.relative(program), nil
		}
	}
	switch info, err := os.Stat(candidates[0]); {
	case err == nil && info.IsDir():
		return "", fmt.Errorf("%s is a folder; name the program in it, or give the folder as an engine's dir to have it built", name)
	case err == nil:
		return "", fmt.Errorf("%s is not executable; try chmod +x", name)
	case bare:
		return "", fmt.Errorf("there is no program %s in the workspace or on PATH; install it, or give its path", name)
	}
	return "", fmt.Errorf("the program %s does not exist; paths are relative to the workspace", name)
}
