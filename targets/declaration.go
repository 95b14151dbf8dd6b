package targets

// This file is the vocabulary in which a target describes its stage.

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

const outFolder = manifest.OutFolder

// A declaration is one stage being described. Its methods keep the first error,
// which fails the declaration, so that callers need not check each.
type declaration struct {
	*plan
	// target is nil for a user's own stage.
	target   *artifact
	instance string
	// owner is the declaration that this one is a part of.
	owner *declaration
	// stage may be set directly, for what the methods do not cover.
	stage *artifacts.Stage
	// outDir, if set, replaces out/ and the instance's suffix in the paths of outputs.
	outDir string
	// last makes the stage wait for the rest of any build that it is part of.
	last bool

	included []string
	err      error
}

func (d *declaration) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// section returns the name of the instance's table, such as "training" or "training.twic".
func (d *declaration) section() string {
	if d.target == nil || d.target.table == nil {
		return d.stage.Name
	}
	return d.target.table.info().section(d.instance)
}

// keyError says that a key of the instance's table is wrong, and where it was given.
func (d *declaration) keyError(key string, err error) error {
	if where := d.config.where(strings.Split(d.section()+"."+key, ".")...); where != "" {
		return fmt.Errorf("%s: %s.%s: %w", where, d.section(), key, err)
	}
	return fmt.Errorf("%s.%s: %w", d.section(), key, err)
}

func (d *declaration) recipe(bound recipe.Bound) { d.stage.Recipe = bound }

func (d *declaration) isStage() bool { return d.stage.Recipe.Run != nil }

// stages names what is built when the target is asked for.
func (d *declaration) stages() []string {
	if d.isStage() {
		return append(slices.Clone(d.included), d.stage.Name)
	}
	return d.included
}

// include makes asking for this target build another too, without its being an input.
func (d *declaration) include(target string) {
	if other := d.use(target); other != nil {
		d.included = append(d.included, other.stages()...)
	}
}

// use declares another target. If that fails, it fails this one and returns nil.
func (d *declaration) use(target string) *declaration {
	other, err := d.need(target)
	if err != nil {
		d.fail(err)
		return nil
	}
	return other
}

// sub declares a further stage under its full name, once, and returns that name.
// It starts with this one's target, instance and outDir, which declare may change.
func (d *declaration) sub(name string, declare func(*declaration) error) string {
	if other := d.declared[name]; other != nil {
		d.fail(other.err)
	} else {
		d.fail(d.add(&declaration{plan: d.plan, target: d.target, instance: d.instance, owner: d, outDir: d.outDir}, name, declare))
	}
	return name
}

// outPath returns where "training/training.txt" goes: under out/training/, or out/training-NAME/ for an instance.
func (d *declaration) outPath(name string) string {
	if d.outDir != "" {
		return path.Join(d.outDir, name)
	}
	if folder, rest, _ := strings.Cut(name, "/"); d.instance != "" {
		name = path.Join(folder+"-"+d.instance, rest)
	}
	return path.Join(outFolder, name)
}

// output declares a file under out/. The first output is the one that other stages read by default.
func (d *declaration) output(name, file string) { d.outputAt(name, d.outPath(file)) }

// outputFolder declares a folder under out/, whose files the recipe chooses.
func (d *declaration) outputFolder(name, folder string) {
	d.stage.Outputs = append(d.stage.Outputs, artifacts.Output{Name: name, Path: d.outPath(folder), Folder: true})
}

// outputAt declares a file at a path that the user named.
func (d *declaration) outputAt(name, file string) {
	d.stage.Outputs = append(d.stage.Outputs, artifacts.Output{Name: name, Path: cleanPath(file)})
}

// outputFolderAt declares a folder that the user named. Its manifest goes inside, and other files there are left alone.
func (d *declaration) outputFolderAt(name, folder string) {
	out := artifacts.Output{Name: name, Path: cleanPath(folder), Folder: true}
	out.Manifest = manifestInside(out.Path, d.stage.Name)
	d.stage.Outputs = append(d.stage.Outputs, out)
}

func manifestInside(folder, stage string) string {
	return path.Join(folder, strings.ReplaceAll(stage, ":", "-")+manifestSuffix)
}

// storedOutput declares an output that stays in the store.
func (d *declaration) storedOutput(name string) {
	d.stage.Outputs = append(d.stage.Outputs, artifacts.Output{Name: name})
}

// games makes a set of games, by default the unnamed one, the input with the role "games".
func (d *declaration) games(set string) {
	name := strings.TrimPrefix(set, "games:")
	if set == "games" {
		name = ""
	}
	if stage, ok := d.playedGames(name); ok {
		d.stageInput("games", stage, "index")
		return
	}
	if _, err := d.need(qualified("games", name)); errors.Is(err, errUnknownTarget) {
		d.fail(d.keyError("games", fmt.Errorf("there is no set of games named %q; define [games.%s]", name, name)))
	}
	d.stageInput("games", qualified("games", name), "index")
}

// stageInput makes an output of another target an input. An empty output means its first.
func (d *declaration) stageInput(role, target, output string) {
	for _, in := range d.stageInputs(target) {
		in.Role, in.Output = role, output
		d.stage.Inputs = append(d.stage.Inputs, in)
	}
}

func (d *declaration) stageInputs(target string) []artifacts.Input {
	other := d.use(target)
	switch {
	case other == nil:
		return nil
	case other.isStage() || len(other.included) == 0: // It is still being declared if there is a cycle.
		return []artifacts.Input{{Stage: other.stage.Name}}
	}
	var inputs []artifacts.Input
	for _, stage := range other.included {
		inputs = append(inputs, artifacts.Input{Stage: stage})
	}
	return inputs
}

// input adds inputs under a role. Each reference is a target, or else a file,
// folder or glob, which is marked as imported. The recipe does not learn their names.
func (d *declaration) input(role string, refs ...string) {
	for _, in := range d.resolve(role, refs) {
		in.Role, in.Imported = role, in.Stage == ""
		d.stage.Inputs = append(d.stage.Inputs, in)
	}
}

// namedInput is input for a recipe that writes its inputs' names, which therefore enter its key.
// Files are sources in their own right, and are not marked as imported.
func (d *declaration) namedInput(role string, refs ...string) {
	for _, in := range d.resolve(role, refs) {
		if in.Role, in.Name = role, in.Path; in.Stage != "" {
			in.Name = d.pathOf(in)
		}
		d.stage.Inputs = append(d.stage.Inputs, in)
	}
}

// embeddedInput adds bytes from memory. label says where they came from, and stays out of the key.
func (d *declaration) embeddedInput(role, name, label string, data []byte) {
	if data == nil {
		data = []byte{}
	}
	d.stage.Inputs = append(d.stage.Inputs, artifacts.Input{Role: role, Name: name, Path: label, Data: data})
}

// resolve turns references into inputs with no role. key is the setting that errors blame.
func (d *declaration) resolve(key string, refs []string) []artifacts.Input {
	var inputs []artifacts.Input
	for _, ref := range refs {
		if target, output, ok := d.targetOf(ref); ok {
			for _, in := range d.stageInputs(target) {
				in.Output = output
				inputs = append(inputs, in)
			}
			continue
		}
		if maker := d.ownMaker(d.relative(ref)); maker.Stage != "" && d.use(maker.Stage) != nil {
			inputs = append(inputs, maker)
			continue
		}
		files, err := d.files(ref)
		if err != nil {
			d.fail(d.refError(key, ref, err))
		}
		for _, file := range files {
			inputs = append(inputs, artifacts.Input{Path: file})
		}
	}
	return inputs
}

// refError blames the key that holds ref, since a role need not be named as its key is.
func (d *declaration) refError(key, ref string, err error) error {
	if found := d.config.tree.Get(strings.Split(d.section(), ".")...).Find(ref); found != "" {
		return d.keyError(found, err)
	}
	return fmt.Errorf("%s of %s: %w", key, d.stage.Name, err)
}

// targetOf splits a reference of the form TARGET or TARGET#OUTPUT. A target wins
// over a file of the same name, which can be written ./NAME, but no stage means itself.
func (d *declaration) targetOf(ref string) (target, output string, ok bool) {
	target, output, _ = strings.Cut(ref, "#")
	name, _, _ := strings.Cut(target, ":")
	known := knownArtifacts[name] != nil || d.ownStage(target) != nil || d.declared[target] != nil
	pending := d.declared[target] != nil && !slices.Contains(d.order, d.declared[target])
	return target, output, known && (!pending || !d.exists(ref))
}

// pathOf returns the path of an input: its own, or that of the stage's output.
func (d *declaration) pathOf(in artifacts.Input) string {
	if maker := d.declared[in.Stage]; maker != nil {
		for _, out := range maker.stage.Outputs {
			if in.Output == "" || in.Output == out.Name {
				return out.Path
			}
			if file, inside := strings.CutPrefix(in.Output, out.Name+"/"); inside {
				return path.Join(out.Path, file)
			}
		}
	}
	return in.Path
}
