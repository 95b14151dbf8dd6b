package engineconfig

// This file declares the build of an engine: its sources, flags and compilers.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/engine"
	"github.com/kingmaker/kingmaker/engine/build"
	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/internal/sys/sourcetree"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A sourceBuild is what the configuration says of a build. The rest is learnt from the disk, just before its key is taken.
type sourceBuild struct {
	Engine
	workspace *artifacts.Workspace
	revision  string
	params    build.Params
	// made is what stages write among the sources.
	made []plan.Made
}

// DeclareBuild makes d the build of an engine.
func DeclareBuild(d *plan.Declaration, e Engine, use Use) {
	d.Target, d.Instance, d.OutDir = d.Plan.Catalog.Named("engine"), e.name, ""
	file := SafeName(strings.TrimPrefix(d.Stage.Name, "engine:"))
	if runtime.GOOS == "windows" {
		file += ".exe"
	}
	if e.discovered == nil {
		d.OutputAt("binary", path.Join(plan.OutFolder, "engines", file))
	}

	b := sourceBuild{Engine: e, workspace: d.Plan.Workspace, revision: use.Revision, params: build.Params{
		Build: e.Build, Binary: plan.CleanPath(e.Binary), Dir: cmp.Or(e.Dir, Squire), Env: toolchain.Environment(), Discovered: e.discovered,
		Outside: []string{d.Plan.Workspace.Root, d.Plan.Workspace.Abs(e.Dir)},
	}}
	b.params.Beside, b.params.BesideGiven = e.beside(), len(e.Beside) > 0
	if len(b.params.Beside) > 0 {
		d.Stage.Outputs = append(d.Stage.Outputs, artifacts.Output{Name: "beside", Folder: true})
	}
	maps.Copy(b.params.Env, e.Env)
	supply := newSupply(d, e, use)
	for _, f := range e.Files {
		if e.builtIn(f) {
			supply.place(f)
		}
	}
	for _, flag := range slices.Concat(e.Flags, use.Flags) {
		b.params.Flags = append(b.params.Flags, supply.expand("flags", flag))
	}
	supply.placeNet(&b.params)
	for _, setting := range b.settings() {
		if name, _, _ := strings.Cut(setting, "="); toolchain.IsAssignment(setting) && dataVariable.MatchString(name) {
			supply.noteFiles(setting)
		}
	}
	for _, in := range supply.inputs {
		in.Role = "files"
		if isNamed(in) {
			in.Role, in.Name = "named", ""
		}
		d.Stage.Inputs = append(d.Stage.Inputs, in)
	}
	b.addMade(d)
	d.Engines = append(d.Engines, describeUse(d, e, Use{Revision: use.Revision}, d.Stage.Name))
	d.Stage.Secret = append(d.Stage.Secret, e.Watching.Secret...)
	if use.Dump {
		b.params.Probe = dumpProbe(d, e, use)
	}
	d.Stage.Verbatim, d.Stage.Resolve = true, b.resolve
	d.SetRecipe(build.Recipe.With(Table.Section(e.name), b.params))
}

// DeclareDiscovery makes d a build whose program is not known. It keeps nothing, and tells found which is the engine.
func DeclareDiscovery(d *plan.Declaration, name, dir string, command, flags []string, found func(build.Found)) {
	e := Engine{name: name, label: name, discovered: found}
	settings.Defaults(&e.Settings)
	e.Dir, e.Build, e.Flags, e.Beside = dir, command, flags, []string{}
	d.Stage.Outputs = []artifacts.Output{{Name: "binary"}}
	DeclareBuild(d, e, Use{})
}

// beside returns the globs of what the build keeps with its binary. That of dotnet is only a launcher.
func (e Engine) beside() []string {
	if e.Beside == nil && slices.Contains(strings.Fields(strings.Join(e.Build, " ")), "dotnet") {
		return []string{"*.{dll,so,dylib}", "*.{deps,runtimeconfig}.json"}
	}
	return e.Beside
}

// addMade makes a source of what a stage writes into the engine's folder. A revision is as it was committed.
func (b *sourceBuild) addMade(d *plan.Declaration) {
	if b.Dir == "" || b.revision != "" {
		return
	}
	tree, own := b.tree(b.workspace), plan.Qualified("engine", b.name)
	b.made = d.MadeIn(b.Dir, tree.Keeps, func(stage string) bool { return strings.HasPrefix(stage+":", own+":") })
	for _, m := range b.made {
		name := strings.TrimPrefix(m.Output.Path, b.Dir+"/")
		placed := slices.ContainsFunc(d.Stage.Inputs, func(in artifacts.Input) bool { return in.Name == name })
		if !m.Later && !placed {
			d.Stage.Inputs = append(d.Stage.Inputs, artifacts.Input{Role: "sources", Name: name, Stage: m.Stage, Output: m.Output.Name})
		}
	}
}

func (b sourceBuild) isMade(name string) bool {
	return slices.ContainsFunc(b.made, func(m plan.Made) bool { return m.Holds(path.Join(b.Dir, name)) })
}

// watch settles the build's variables, and how it gets at files that are no sources.
func (b sourceBuild) watch(stage *artifacts.Stage, p *build.Params, scripts []runner.Script) {
	words := slices.Concat(b.settings(), p.Build[:min(1, len(p.Build))])
	outside := slices.DeleteFunc(runner.FindScripts(b.workspace.Abs(b.Dir), words), func(script runner.Script) bool {
		return fspath.Within(script.Path, b.workspace.Abs(b.Dir)) && b.Dir != ""
	})
	p.Control = b.Watching.Control(words, append(scripts, outside...))
	for _, setting := range append(b.settings(), "CARGO_TARGET_DIR=", "GIT_DIR=", "SOURCE_DATE_EPOCH=") {
		// These are overridden, or would send the build out of its private tree.
		if name, _, _ := strings.Cut(setting, "="); toolchain.IsAssignment(setting) {
			delete(p.Control.Passed, name)
		}
	}
	stage.Watch = b.Watching.Watch(p.Control)
	if b.Dir == "" {
		return
	}
	tree := b.tree(b.workspace)
	find := func(name string) (string, bool) {
		if b.isMade(name) {
			return "", false
		}
		file, chosen := tree.Unlisted(name)
		return file, chosen && b.revision == ""
	}
	p.Find, stage.Watch.InTree = find, func(name string) string {
		if file, copyable := find(name); copyable {
			return file
		}
		return ""
	}
}

// settings lists the build's variables and arguments, of which later ones win.
func (b sourceBuild) settings() []string {
	return slices.Concat(runner.Assignments(b.params.Env), b.params.Build[min(1, len(b.params.Build)):], b.params.Flags)
}

func (b sourceBuild) resolve(ctx context.Context, stage *artifacts.Stage, r *artifacts.Resolver) error {
	listing, err := b.list(ctx, b.workspace, b.revision, r)
	if err != nil {
		return err
	}
	p, survey := b.params, toolchain.Survey{Settings: b.settings()}
	var scripts []runner.Script
	for _, file := range listing.Files {
		if b.isMade(file.Name) || slices.ContainsFunc(stage.Inputs, func(in artifacts.Input) bool { return in.Role == "files" && in.Name == file.Name }) {
			continue
		}
		in := artifacts.Input{Role: "sources", Name: file.Name, Path: path.Join(p.Dir, file.Name), Data: file.Data}
		stage.Inputs = append(stage.Inputs, in)
		if file.Executable {
			p.Executable = append(p.Executable, file.Name)
		}
		read := func() []byte {
			if file.Data == nil {
				file.Data, _ = os.ReadFile(b.workspace.Abs(in.Path)) // Hashing the input reports the error.
			}
			return file.Data
		}
		survey.Add(file.Name, read)
		if text := toolchain.Directions(file.Name, file.Executable, read); text != "" {
			scripts = append(scripts, runner.Script{Text: text})
		}
	}
	p.Digest, p.Clean = r.Digest, stage.Force
	b.watch(stage, &p, scripts)
	survey.Settings = append(runner.Assignments(p.Control.Passed), survey.Settings...)
	p.CPU = survey.CPU()
	if p.CPU != "" {
		stage.Private = true
	}
	compilers, err := b.identifyTools(ctx, r, survey, &p)
	if err != nil {
		return err
	}
	for _, tool := range p.Missing {
		stage.Unknown = append(stage.Unknown, "tools."+tool)
		stage.UnknownNote = fmt.Sprintf("the compiler %s was not found, so a stored build of the same sources and flags is used", tool)
	}
	flags := secret.HideList("flags", p.Flags, stage.Secret...)
	command, env := secret.HideList("build", p.Build, stage.Secret...), secret.HideMap(p.Env, stage.Secret...)
	stage.Engine = &manifest.Engine{
		Name: b.name, Compiler: strings.Join(compilers, "; "), Commit: listing.Commit, Dirty: listing.Dirty,
		Flags: append([]string{}, flags...), FlagHash: digest.OfString(fmt.Sprintf("%q %q %q %q %q", command, flags, env, p.Tools, p.CPU)),
	}
	stage.Recipe = build.Recipe.With(stage.Recipe.Section, p)
	return nil
}

// tree returns the folder of the engine's sources, with the rules for what belongs.
func (e Engine) tree(w *artifacts.Workspace) sourcetree.Tree {
	tree := sourcetree.Tree{Dir: w.Abs(e.Dir), Sources: e.Sources, Exclude: e.Exclude, Skip: []string{w.Abs(plan.OutFolder)}}
	if len(e.Build) > 0 && e.Binary != "" { // A script is its own source.
		binary := filepath.Join(tree.Dir, plan.CleanPath(e.Binary))
		tree.Skip = append(tree.Skip, binary, binary+".exe")
	}
	return tree
}

// list returns the sources at a revision, or else as they are now.
func (e Engine) list(ctx context.Context, w *artifacts.Workspace, revision string, cache toolchain.Cache) (l sourcetree.Listing, err error) {
	switch {
	case e.Dir == "":
		l.Files, err = e.tree(w).Embedded(engine.Squire())
	case revision != "":
		l, err = e.tree(w).At(ctx, revision)
	default:
		l, err = e.tree(w).List(ctx, cache)
	}
	if err != nil {
		return l, fmt.Errorf("reading the sources in %s: %w", cmp.Or(e.Dir, Squire), err)
	}
	return l, nil
}

// identifyTools fills in the Tools and Missing of p, and returns the compilers' versions.
func (b sourceBuild) identifyTools(ctx context.Context, cache toolchain.Cache, survey toolchain.Survey, p *build.Params) (versions []string, _ error) {
	needed, possible := b.Tools, []string(nil)
	if needed == nil && len(p.Build) > 0 {
		needed, possible = survey.Tools()
	}
	p.Tools = map[string]string{}
	for _, tool := range slices.Concat(needed, possible) {
		id, err := toolchain.Identify(ctx, cache, tool, b.workspace.Abs(b.Dir), b.settings()[:len(p.Env)])
		switch {
		case err != nil:
			return nil, err
		case id != toolchain.Identity{}:
			p.Tools[secret.Hide("tools", tool, b.Watching.Secret...)] = id.String()
			if !strings.Contains(id.Version, " ") { // Zig and dotnet give a bare number.
				id.Version = tool + " " + id.Version
			}
			if !slices.Contains(versions, id.Version) {
				versions = append(versions, id.Version)
			}
		case slices.Contains(needed, tool):
			p.Missing = append(p.Missing, tool)
		}
	}
	return versions, nil
}

// dumpProbe returns a trial of a new binary's dump command. It is nil for an
// engine that needs files to start, whose command is tried by the stage that has them.
func dumpProbe(d *plan.Declaration, e Engine, use Use) func(context.Context, recipe.Files, func() (string, error)) error {
	s, files := newSupply(d, e, use).running()
	if len(files) > 0 {
		return nil
	}
	return func(ctx context.Context, binary recipe.Files, scratch func() (string, error)) error {
		session := engineio.New(s, binary, scratch)
		defer func() { _ = session.Close() }()
		// Any other trouble is no fault of the build, and the stage that uses the engine reports it.
		if _, err := session.Dumps(ctx, []engineio.King{{Position: chess.Start()}}); errors.Is(err, engineio.ErrNoCommand) {
			return fmt.Errorf("%w\nit was built with %s: see that this compiles its dump command in, or describe the command that it has in [engines.%s.dump]",
				err, strings.Join(use.Flags, " "), e.name)
		}
		return ctx.Err()
	}
}
