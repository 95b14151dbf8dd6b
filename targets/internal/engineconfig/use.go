package engineconfig

// This file makes an engine an input of a stage.

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/engine/build"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/sourcetree"
	"github.com/kingmaker/kingmaker/internal/sys/word"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A Use says which engine a stage wants, and in what form.
type Use struct {
	// Name is an [engines.NAME], by default the workspace's own, or else an EngineBattle file or a program. NAME@REVISION sets Revision.
	Name string
	// Role is that of the inputs, by default "engine". Key is the setting that errors blame, by default the role.
	Role, Key string

	// Flags are added to the build's own, and Variant names that build.
	Flags   []string
	Variant string
	// Shared says that every instance means the same flags by Variant, so that one build serves them all.
	Shared bool
	// Revision builds the sources as git has them, not as they are on disk.
	Revision string

	// Dump and Eval ask for the dialogues of those names.
	Dump, Eval bool
	// NeverSearches marks a stage that wants only static scores, or only the list of options.
	NeverSearches bool
	// Limit, if set, is one that it is sure to search with, and Inexact is why the stage fails if it has
	// no quiescence score. They let a stage fail before those that lead to it have run.
	Limit   engineio.Limit
	Inexact error
	// NoNet, if set, is why it fails with an engine that a later stage could not give a net.
	NoNet error
	// Options override the engine's own.
	Options map[string]string
	// Net replaces whatever the engine takes from the target net, or else is given as the option EvalFile.
	Net string
	// Tuned is a tuner's stage whose values the engine is to have, as when it is named by its target.
	Tuned string
	// Tunable is what that stage tunes.
	Tunable plan.Tunable

	// MayNotBuild gives an empty binary in place of a compiler's error.
	MayNotBuild bool
	// TrustFiles marks a stage that compares the engine with its net itself.
	TrustFiles bool

	// probe is the stage whose rewritten sources make it a probe build.
	probe string
	// onlyMoves marks a stage that keeps none of its scores as data.
	onlyMoves bool
}

// Add adds an engine's binary and files to the stage's inputs, and returns how to run it.
func Add(d *plan.Declaration, use Use) engineio.Settings {
	use.Role = cmp.Or(use.Role, "engine")
	var err error
	if use.Name, err = OrOwn(d.Plan, use.Name); err != nil {
		d.Fail(d.KeyError(cmp.Or(use.Key, use.Role), err))
		return engineio.Settings{Role: use.Role}
	}
	if name, revision := splitRevision(d.Plan, use.Name); name != use.Name {
		use.Name, use.Revision = name, revision
	}
	e, err := FindRevision(d.Plan, use.Name, use.Revision)
	if err != nil {
		if !d.Plan.Config.Sets(Table, use.Name) || use.Revision != "" {
			err = d.KeyError(cmp.Or(use.Key, use.Role), err)
		}
		d.Fail(err)
		return engineio.Settings{Name: use.Name, Role: use.Role}
	}
	d.Plan.Engines, e = append(d.Plan.Engines, cmp.Or(e.netless, untuned(d.Plan, use.Name))), withTunings(d, e, use)
	if use.Net == "" && e.net != "" {
		use.Net, use.Shared = e.net, use.Shared || len(use.Flags) == 0
	}
	binary := artifacts.Input{Role: use.Role, Name: path.Base(e.Path), Path: e.Path}
	if e.Path == "" {
		binary = artifacts.Input{Role: use.Role, Name: build.ProgramName(e.Binary), Stage: buildFor(d, e, use)}
	}
	d.Engines = append(d.Engines, describeUse(d, e, use, binary.Stage))
	supply := newSupply(d, e, use)
	settings, files := supply.running()
	files = append(files, e.besideInputs(binary.Stage, use.Role)...)
	trial := engineio.Trial{
		Settings: settings, Dump: use.Dump, Eval: use.Eval, NeverSearches: use.NeverSearches,
		Limit: use.Limit, Inexact: use.Inexact, Net: supply.knownNet(settings), TrustFiles: e.TrustFiles || use.TrustFiles,
	}
	if e.takesNetAsEvalFile() {
		trial.NoEvalFile = use.NoNet
	}
	binary.Probe = trial.Probe(e.Watching.Ignore, e.Watching.Secret)
	binary.Probe.Programs, binary.Probe.Variables = e.programs(d.Plan), slices.Collect(maps.Keys(settings.Env))
	d.Stage.Inputs = append(append(d.Stage.Inputs, binary), e.tunedFiles(d, use.Role, files)...)
	return settings
}

// bundledRevision of Squire is the one that Kingmaker embeds, whatever has become of the user's copy.
const bundledRevision = "bundled"

// FindRevision finds an engine that has the revision, which may be empty.
func FindRevision(p *plan.Plan, name, revision string) (Engine, error) {
	e, err := Find(p, name)
	switch {
	case err != nil || revision == "":
	case len(e.tunings) > 0:
		err = fmt.Errorf("%s has no revision %s; it is the engine %s as it is now, with other values", name, revision, e.name)
	case revision == bundledRevision && name == Squire:
		e.Path, e.Dir, e.Binary, e.Build, e.Sources = "", "", Squire, squireBuild, nil
	case !inGit(p, e):
		err = fmt.Errorf("%s has no revision %s, since it is not built from a dir in a git repository", name, revision)
	}
	return e, err
}

func inGit(p *plan.Plan, e Engine) bool {
	return e.Dir != "" && sourcetree.InRepository(p.Workspace.Abs(e.Dir))
}

// buildFor declares the build that a use calls for, and returns its stage's name.
func buildFor(d *plan.Declaration, e Engine, use Use) string {
	use.Flags = slices.DeleteFunc(slices.Clone(use.Flags), func(flag string) bool { return slices.Contains(e.Flags, flag) })
	switch embedsNet := use.Net != "" && e.embedsNet(); {
	case embedsNet:
		use.Variant = cmp.Or(use.Variant, SafeName(use.Net))
	case len(use.Flags) > 0:
		use.Variant, use.Net = cmp.Or(use.Variant, SafeName(strings.Join(use.Flags, " "))), ""
	default:
		use.Variant, use.Net, use.Dump = "", "", false
	}
	name := plan.Qualified("engine", e.name)
	if use.Revision != "" {
		name += "@" + use.Revision
	}
	if use.MayNotBuild {
		use.Variant, use.Shared = strings.TrimPrefix(use.Variant+"-tried", "-"), true
	}
	if use.Variant != "" {
		if d.Instance != "" && !use.Shared { // Another instance may mean other flags by the same word.
			use.Variant += "-" + SafeName(d.Instance)
		}
		name += ":" + use.Variant
	}
	return d.Sub(name+e.rewrittenBy(), func(build *plan.Declaration) error {
		DeclareBuild(build, e, use)
		e.rewriteSources(build)
		if use.MayNotBuild {
			tolerateFailure(build)
		}
		return nil
	})
}

// SafeName makes text fit to be part of a file's name on any system.
func SafeName(text string) string { return word.Plain(text, "_.+@~^-", "-") }
