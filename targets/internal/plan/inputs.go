package plan

// This file says what a stage reads.

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
)

// StageInput makes an output of another target an input. An empty output means its first.
func (d *Declaration) StageInput(role, target, output string) {
	if members := d.Plan.sweptTargets(target); members != nil {
		d.Fail(fmt.Errorf("%s of %s: %w", role, d.Stage.Name, SweepError(target, members)))
		return
	}
	for _, in := range d.stageInputs(target) {
		in.Role, in.Output = role, output
		d.Stage.Inputs = append(d.Stage.Inputs, in)
	}
}

func (d *Declaration) stageInputs(target string) []artifacts.Input {
	other := d.use(target)
	switch {
	case other == nil:
		return nil
	case other.isStage() || len(other.included) == 0: // It is still being declared if there is a cycle.
		return []artifacts.Input{{Stage: other.Stage.Name}}
	}
	var inputs []artifacts.Input
	for _, stage := range other.included {
		inputs = append(inputs, artifacts.Input{Stage: stage})
	}
	return inputs
}

// Input adds inputs under a role. Each reference is a target, or else a file,
// folder or glob, which is marked as imported. The recipe does not learn their names.
func (d *Declaration) Input(role string, refs ...string) {
	for _, in := range d.Resolve(role, refs) {
		in.Role, in.Imported = role, in.Stage == ""
		d.Stage.Inputs = append(d.Stage.Inputs, in)
	}
}

// NamedInput is input for a recipe that writes its inputs' names, which therefore enter its key.
// Files are sources in their own right, and are not marked as imported.
func (d *Declaration) NamedInput(role string, refs ...string) {
	for _, in := range d.Resolve(role, refs) {
		in.Role, in.Name = role, in.Path
		if in.Stage != "" {
			in.Name = d.PlaceOf(in)
		}
		d.Stage.Inputs = append(d.Stage.Inputs, in)
	}
}

// EmbeddedInput adds bytes from memory. label says where they came from, and stays out of the key.
func (d *Declaration) EmbeddedInput(role, name, label string, data []byte) {
	if data == nil {
		data = []byte{}
	}
	d.Stage.Inputs = append(d.Stage.Inputs, artifacts.Input{Role: role, Name: name, Path: label, Data: data})
}

// Resolve turns references into inputs with no role. key is the setting that errors blame.
func (d *Declaration) Resolve(key string, refs []string) []artifacts.Input {
	var inputs []artifacts.Input
	for _, ref := range refs {
		if target, output, ok := d.TargetOf(ref); ok {
			if _, err := d.Plan.Need(target); err != nil && d.Plan.Exists(ref) {
				d.Fail(fmt.Errorf("%s is a target; write ./%[1]s for your file or folder of that name. The target says: %w", ref, err))
			}
			for _, in := range d.stageInputs(target) {
				in.Output = output
				inputs = append(inputs, in)
			}
			continue
		}
		found, err := d.expand(ref)
		if err != nil {
			d.Fail(d.refError(key, ref, err))
		}
		inputs = append(inputs, found...)
	}
	return inputs
}

// refError blames the key that holds ref, since a role need not be named as its key is.
func (d *Declaration) refError(key, ref string, err error) error {
	if found := d.Plan.Config.tree.Get(strings.Split(d.Section(), ".")...).Find(ref); found != "" {
		return d.KeyError(found, err)
	}
	return fmt.Errorf("%s of %s: %w", key, d.Stage.Name, err)
}

// TargetOf splits a reference of the form TARGET or TARGET#OUTPUT. A target wins
// over a file of the same name, which can be written ./NAME. No stage means itself.
func (d *Declaration) TargetOf(ref string) (target, output string, ok bool) {
	target, output, _ = strings.Cut(ref, "#")
	name, _, _ := strings.Cut(target, ":")
	known := d.Plan.Catalog.Named(name) != nil || d.Plan.OwnStage(target) != nil || d.Plan.Declared[target] != nil
	pending := d.Plan.Declared[target] != nil && !slices.Contains(d.Plan.Order, d.Plan.Declared[target])
	return target, output, known && (!pending || !d.Plan.Exists(ref))
}

// PathOf is PlaceOf, but for a glob in a folder of outputs it ends as the files are expected to.
func (d *Declaration) PathOf(in artifacts.Input) string {
	maker := d.Plan.Declared[in.Stage]
	if in.Glob == "" || maker == nil {
		return d.PlaceOf(in)
	}
	suffix := maker.FolderSuffix
	if _, given, ok := strings.Cut(path.Base(in.Glob), "."); suffix == "" && ok && !strings.ContainsAny(given, globMarks) {
		suffix = "." + given
	} else if suffix == "" {
		if files, err := d.Plan.Files(in.Glob); err == nil {
			return files[0]
		}
	}
	return d.PlaceOf(in) + "/*" + suffix
}

// PlaceOf returns the path of an input: its own, or that of the stage's output.
func (d *Declaration) PlaceOf(in artifacts.Input) string {
	if maker := d.Plan.Declared[in.Stage]; maker != nil {
		for _, out := range maker.Stage.Outputs {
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
