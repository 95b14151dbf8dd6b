package engineconfig

// This file finds the engine that a name stands for.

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

	"github.com/kingmaker/kingmaker/engine/build"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/engineio/enginebattle"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// IsReadyMade reports whether an engine's table names a program, and so has nothing to build.
func IsReadyMade(p *plan.Plan, name string) bool {
	s, _ := Table.Named(p.Config, name)
	return s.Path != "" || s.Definition != ""
}

// An Engine has either a Path that exists, or all that its build needs.
// With neither Path nor Dir, it is built from Squire's embedded sources.
type Engine struct {
	Settings
	name string
	// label is what its games and scores call it.
	label string
	// tunings are the stages whose values it has, first to last.
	tunings []tuning
	// net is the one by which it was named, if any, and netless then names it without.
	net, netless string
	// isNet reports whether a reference is to a target that makes a network.
	isNet func(ref string) bool
	// discovered is set for a build whose program has yet to be found.
	discovered func(build.Found)
}

// Find takes the name of a table, or else a tune, a net, an EngineBattle file or a program.
func Find(p *plan.Plan, name string) (e Engine, err error) {
	if members := p.Config.Sweep(Table, name); members != nil {
		return e, keyError(p, name, "", plan.SweepError(name, members))
	}
	s, given := Table.Named(p.Config, name)
	e = Engine{Settings: s, name: name, label: name, isNet: p.MakesNets}
	if IsTuned(p, name) {
		return findTuned(p, name, nil)
	} else if !given && name != Squire {
		if net := netNamed(p, name); net != "" {
			return findWithNet(p, name, net)
		}
		return findUnlisted(p, e)
	}
	switch {
	case e.Definition != "":
		if err := readDefinition(p, &e); err != nil {
			return e, keyError(p, name, "definition", err)
		}
		e.label = name
	case e.Path != "":
		if e.Path, err = findProgram(p, e.Path, "."); err != nil {
			return e, keyError(p, name, "path", err)
		}
	default:
		return e, completeSources(p, &e)
	}
	return e, nil
}

func findUnlisted(p *plan.Plan, e Engine) (_ Engine, err error) {
	given := e.name
	if relativeToHead(given) {
		return e, fmt.Errorf("%s is a git revision, not an engine; write NAME@%[1]s for an engine as it was then", given)
	}
	e.name = strings.TrimSuffix(path.Base(plan.CleanPath(given)), ".exe")
	e.label = e.name
	if strings.EqualFold(path.Ext(given), ".json") {
		e.Definition = given
		err = readDefinition(p, &e)
		return e, err
	}
	e.Path, err = findProgram(p, given, ".")
	if err != nil && !strings.ContainsAny(given, `/\`) && !p.Exists(given) {
		hint := suggest.Hint(given, append(p.Config.Instances(Table), Squire))
		err = fmt.Errorf("there is no engine %q: no table [engines.%[1]s], and no such program on PATH%s", given, hint)
	}
	return e, err
}

// keyError blames a key of an engine's table.
func keyError(p *plan.Plan, name, key string, err error) error {
	where := cmp.Or(p.Config.Where("engines", name, key), p.Config.Where("engines", name))
	if where == "" {
		return fmt.Errorf("engine %s: %w", name, err)
	}
	return fmt.Errorf("%s: %s: %w", where, strings.TrimSuffix("engines."+name+"."+key, "."), err)
}

func completeSources(p *plan.Plan, e *Engine) error {
	// A table that extends another builds the same program.
	program := p.Config.Origin(Table, e.name)
	switch {
	case e.Dir != "":
		e.Dir = p.Relative(e.Dir)
		if !fspath.IsFolder(p.Workspace.Abs(e.Dir)) {
			return keyError(p, e.name, "dir", fmt.Errorf("%s is not a folder; paths are relative to the workspace", e.Dir))
		}
	case program != Squire:
		return keyError(p, e.name, "", errors.New("it needs path (a program), dir (its sources) or definition (an EngineBattle file)"))
	default:
		if p.Exists(path.Join(squireCheckout, "eval.c")) {
			// Without that file the key is the same as for the embedded sources.
			e.Dir, e.Exclude = squireCheckout, append(slices.Clone(e.Exclude), ".gitignore")
		}
		if len(e.Build) == 0 {
			e.Build = squireBuild
		}
	}
	if isScript(p, *e) {
		return nil
	}
	if len(e.Build) == 0 {
		e.Build = []string{"make"}
		if p.Exists(path.Join(e.Dir, "Cargo.toml")) {
			e.Build = []string{"cargo", "build", "--release"}
		}
	}
	if e.Binary == "" {
		e.Binary = program
		if e.Build[0] == "cargo" {
			e.Binary = path.Join("target", "release", program)
		}
	}
	return nil
}

// isScript reports whether an engine's program is among its sources, with nothing to build.
func isScript(p *plan.Plan, e Engine) bool {
	has := func(name string) bool { return p.Exists(path.Join(e.Dir, name)) }
	hasBuild := e.Build == nil && slices.ContainsFunc([]string{"GNUmakefile", "Makefile", "makefile", "Cargo.toml"}, has)
	return len(e.Build) == 0 && !hasBuild && e.Binary != "" && has(e.Binary)
}

// readDefinition fills in what the engine's table leaves open.
func readDefinition(p *plan.Plan, e *Engine) error {
	file := p.Relative(e.Definition)
	if _, err := p.Files(file); err != nil {
		return err
	}
	text, err := os.ReadFile(p.Workspace.Abs(file))
	if err != nil {
		return err
	}
	definition, err := enginebattle.Parse(text)
	if err == nil {
		e.Path, err = findProgram(p, cmp.Or(e.Path, definition.Path), ".", path.Dir(file))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	e.label = cmp.Or(definition.Name, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	e.Protocol = cmp.Or(e.Protocol, definition.Protocol)
	if e.Args == nil {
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
func findProgram(p *plan.Plan, name string, folders ...string) (string, error) {
	var candidates []string
	for _, folder := range folders {
		if file := plan.CleanPath(name); filepath.IsAbs(file) {
			candidates = append(candidates, p.Workspace.Abs(file))
		} else {
			candidates = append(candidates, p.Workspace.Abs(path.Join(folder, file)))
		}
	}
	for _, candidate := range candidates {
		if fspath.IsFile(candidate) && engineio.IsInterpreted(name) {
			return p.Relative(candidate), nil
		}
	}
	bare := !strings.ContainsAny(name, `/\`)
	if bare {
		candidates = append(candidates, name, path.Join(debianGames, name))
	}
	for _, candidate := range candidates {
		if program, err := exec.LookPath(candidate); err == nil {
			return p.Relative(program), nil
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

// relativeToHead reports whether a word is HEAD, HEAD~2 or the like. That is always a revision,
// although some systems have a program called HEAD, and on macOS head answers to the name.
func relativeToHead(word string) bool {
	rest, found := strings.CutPrefix(word, "HEAD")
	return found && (rest == "" || rest[0] == '~' || rest[0] == '^' || strings.HasPrefix(rest, "@{"))
}
