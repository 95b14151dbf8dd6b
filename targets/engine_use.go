package targets

// This file makes an engine an input of a stage.

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/sourcetree"
)

// An engineUse says which engine a stage wants, and in what form.
type engineUse struct {
	// name is an [engines.NAME], by default Squire, or else an EngineBattle file or a program. NAME@REVISION sets revision.
	name string
	// role is that of the inputs, by default "engine". key is the setting that errors blame, by default the role.
	role, key string

	// flags are added to the build's own, and variant names that build.
	flags   []string
	variant string
	// shared says that every instance means the same flags by variant, so that one build serves them all.
	shared bool
	// revision builds the sources as git has them, not as they are on disk.
	revision string

	// dump and eval ask for the dialogues of those names.
	dump, eval bool
	// options override the engine's own.
	options map[string]string
	// net replaces whatever the engine takes from the target net, or else is given as the option EvalFile.
	net string
}

// engine adds an engine's binary and files to the stage's inputs, and returns how to run it.
func (d *declaration) engine(use engineUse) engineio.Settings {
	use.role, use.name = cmp.Or(use.role, "engine"), cmp.Or(use.name, squireName)
	if name, revision, ok := strings.Cut(use.name, "@"); ok && !strings.ContainsAny(name, `/\`) && !d.exists(use.name) {
		use.name, use.revision = cmp.Or(name, squireName), revision
	}
	e, err := d.findRevision(use.name, use.revision)
	if err != nil {
		if !d.config.sets(enginesTable, use.name) || use.revision != "" {
			err = d.keyError(cmp.Or(use.key, use.role), err)
		}
		d.fail(err)
		return engineio.Settings{Name: use.name, Role: use.role}
	}
	d.engines = append(d.engines, use.name)
	binary := artifacts.Input{Role: use.role, Name: path.Base(e.Path), Path: e.Path}
	if e.Path == "" {
		binary = artifacts.Input{Role: use.role, Name: path.Base(e.Binary), Stage: d.engineBuild(e, use)}
	}
	settings, files := d.engineSupply(e, use).running()
	d.stage.Inputs = append(append(d.stage.Inputs, binary), files...)
	return settings
}

// bundledRevision of Squire is the one that Kingmaker embeds, whatever has become of the user's copy.
const bundledRevision = "bundled"

// findRevision finds an engine that has the revision, which may be empty.
func (p *plan) findRevision(name, revision string) (foundEngine, error) {
	e, err := p.findEngine(name)
	switch {
	case err != nil || revision == "":
	case revision == bundledRevision && name == squireName:
		e.Path, e.Dir, e.Binary, e.Build, e.Sources = "", "", squireName, squireBuild, nil
	case !p.inGit(e):
		err = fmt.Errorf("%s has no revision %s, since it is not built from a dir in a git repository", name, revision)
	}
	return e, err
}

func (p *plan) inGit(e foundEngine) bool {
	return e.Dir != "" && sourcetree.InRepository(p.workspace.Abs(e.Dir))
}

// engineBuild declares the build that a use calls for, and returns its stage's name.
func (d *declaration) engineBuild(e foundEngine, use engineUse) string {
	use.flags = slices.DeleteFunc(slices.Clone(use.flags), func(flag string) bool { return slices.Contains(e.Flags, flag) })
	switch embedsNet := use.net != "" && slices.ContainsFunc(e.Files, func(f engineFile) bool { return e.builtIn(f) && isNet(f.From) }); {
	case embedsNet:
		use.variant = cmp.Or(use.variant, safeName(use.net))
	case len(use.flags) > 0:
		use.variant, use.net = cmp.Or(use.variant, safeName(strings.Join(use.flags, " "))), ""
	default:
		use.variant, use.net, use.dump = "", "", false
	}
	name := qualified("engine", e.name)
	if use.revision != "" {
		name += "@" + use.revision
	}
	if use.variant != "" {
		if d.instance != "" && !use.shared { // Another instance may mean other flags by the same word.
			use.variant += "-" + safeName(d.instance)
		}
		name += ":" + use.variant
	}
	return d.sub(name, func(build *declaration) error { return build.declareBuild(e, use) })
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_.+@~^-]+`)

// safeName makes text fit to be part of a file's name on any system.
func safeName(text string) string { return unsafeInName.ReplaceAllString(text, "-") }
