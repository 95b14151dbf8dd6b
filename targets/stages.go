package targets

// This file declares users' own stages, from [stages.NAME] and from Go.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/recipe"
	userprogram "github.com/kingmaker/kingmaker/recipes/command"
)

// A Stage is a step of your own, written in Go and cached like any other. Its
// code enters its key as the digest of the running program.
type Stage struct {
	// Name is the target's name.
	Name string
	// Inputs are targets, files, folders or globs.
	Inputs []string
	// Outputs are paths in the workspace. A folder ends in a slash.
	Outputs []string
	// Params holds whatever else the result depends on.
	Params map[string]string
	// Run reads the job's inputs and writes its outputs.
	Run func(ctx context.Context, job Job) error
}

// A Job is one run of a Stage. Its files lie in a scratch folder, and the outputs become visible only if Run returns nil.
type Job struct {
	// Inputs and Outputs are absolute paths, in the order declared, with targets and globs expanded.
	Inputs, Outputs []string
	Params          map[string]string
	report          recipe.Reporter
}

// Count adds n to a count in the stage's summary and manifest.
func (j Job) Count(name string, n int64) { j.report.Count(name, n) }

type stageSettings struct {
	Inputs  []string           `key:"inputs" help:"The targets, files, folders or globs that the program reads."`
	Outputs []string           `key:"outputs" help:"The files that it writes, as paths in the workspace; a folder ends in a slash."`
	Program userprogram.Params `key:",inline"`
}

var stagesTable = namedTables[stageSettings]("stages")

// ownStages names the user's stages.
func (p *plan) ownStages() []string {
	names := p.config.instances(stagesTable)
	for _, stage := range p.call.goStages {
		names = append(names, stage.Name)
	}
	return names
}

// ownStage returns the declaration of the user's stage of that name, or nil.
func (p *plan) ownStage(name string) func(*declaration) error {
	s, given := p.ownSettings(name)
	if !given {
		return nil
	}
	return func(d *declaration) error { return d.declareOwn(s) }
}

func (p *plan) ownSettings(name string) (stageSettings, bool) {
	for _, stage := range p.call.goStages {
		if stage.Name == name {
			return stageSettings{stage.Inputs, stage.Outputs, userprogram.Params{Params: stage.Params, Func: stage.adapt()}}, true
		}
	}
	return stagesTable.named(p.config, name)
}

func (s Stage) adapt() func(context.Context, string, []string, []string, recipe.Reporter) error {
	if s.Run == nil {
		return nil
	}
	return func(ctx context.Context, dir string, inputs, outputs []string, report recipe.Reporter) error {
		absolute := func(names []string) (paths []string) {
			for _, name := range names {
				paths = append(paths, filepath.Join(dir, name))
			}
			return paths
		}
		return s.Run(ctx, Job{absolute(inputs), absolute(outputs), s.Params, report})
	}
}

// checkOwnStages refuses names and outputs that clash, whichever target is asked for.
func (p *plan) checkOwnStages() error {
	names, writers := p.ownStages(), map[string]string{}
	for i, name := range names {
		if a, _ := findArtifact(name); a != nil || knownCommands[name] != nil || slices.Contains(names[:i], name) || !instanceName.MatchString(name) {
			return p.ownError(name, "", errors.New("that name is taken, or is not a plain word; choose another"))
		}
		s, _ := p.ownSettings(name)
		for _, output := range s.Outputs {
			if other, taken := writers[p.relative(output)]; taken {
				return p.ownError(name, "outputs", fmt.Errorf("stages %s and %s both write %s; give one of them another output", other, name, output))
			}
			writers[p.relative(output)] = name
		}
	}
	return nil
}

func (p *plan) ownError(name, key string, err error) error {
	if where := p.config.where("stages", name, key); where != "" {
		return fmt.Errorf("%s: stage %s: %w", where, name, err)
	} else if key != "" {
		return p.ownError(name, "", err)
	}
	return fmt.Errorf("stage %s: %w", name, err)
}

func (d *declaration) declareOwn(s stageSettings) error {
	name := d.stage.Name
	if len(s.Program.Cmd) == 0 && s.Program.Func == nil {
		return d.ownError(name, "cmd", errors.New(`it has nothing to run; give cmd, such as ["python3", "plot.py"]`))
	}
	var err error
	if s.Program.Paths, err = d.ownOutputs(s.Outputs); err != nil {
		return d.ownError(name, "outputs", err)
	}
	for _, ref := range s.Inputs {
		if err := d.ownInput("input", ref); err != nil {
			return d.ownError(name, "inputs", err)
		}
	}
	if err := d.ownProgram(s.Program); err != nil {
		return d.ownError(name, "cmd", err)
	}
	d.stage.Verbatim = true
	d.recipe(userprogram.Recipe.With("stages."+name, s.Program))
	return nil
}

func (d *declaration) ownOutputs(outputs []string) (paths []string, err error) {
	if len(outputs) == 0 {
		return nil, errors.New("it has no outputs; list the files that it writes")
	}
	for _, output := range outputs {
		file, isFolder := d.relative(output), strings.HasSuffix(filepath.ToSlash(output), "/")
		if !filepath.IsLocal(file) || file == "." {
			return nil, fmt.Errorf("the output %s is not inside the workspace", output)
		}
		if maker := d.builtInMaker(file); maker.Stage != "" {
			return nil, fmt.Errorf("stages %s and %s both write %s; choose another output", maker.Stage, d.stage.Name, output)
		}
		d.stage.Outputs = append(d.stage.Outputs, artifacts.Output{Name: file, Path: file, Folder: isFolder})
		if paths = append(paths, file); isFolder {
			paths[len(paths)-1] += "/"
		}
	}
	return paths, nil
}

// makerIn returns the input that reads a file from the stage among outputs that writes it.
func makerIn(stage string, outputs []artifacts.Output, file string) artifacts.Input {
	for _, out := range outputs {
		if inner, inside := strings.CutPrefix(file+"/", out.Path+"/"); out.Path != "" && inside && (out.Folder || inner == "") {
			return artifacts.Input{Stage: stage, Output: path.Join(out.Name, inner)}
		}
	}
	return artifacts.Input{}
}

func (p *plan) builtInMaker(file string) artifacts.Input {
	if strings.HasPrefix(file, outFolder+"/") {
		for _, other := range p.everything().order {
			if maker := makerIn(other.stage.Name, other.stage.Outputs, file); maker.Stage != "" && other.target != nil {
				return maker
			}
		}
	}
	return artifacts.Input{}
}

// ownMaker returns the input that reads a file from the user's stage that writes it, if there is one.
func (p *plan) ownMaker(file string) artifacts.Input {
	for _, name := range p.ownStages() {
		s, _ := p.ownSettings(name)
		var outputs []artifacts.Output
		for _, output := range s.Outputs {
			outputs = append(outputs, artifacts.Output{Name: p.relative(output), Path: p.relative(output), Folder: strings.HasSuffix(output, "/")})
		}
		if maker := makerIn(name, outputs, file); maker.Stage != "" {
			return maker
		}
	}
	return artifacts.Input{}
}

// ownInput adds inputs named by their paths in the scratch folder, which are
// those in the workspace. The path of a stage's output stands for that stage.
func (d *declaration) ownInput(role, ref string) error {
	inputs, err := d.ownInputs(ref)
	for _, in := range inputs {
		if in.Role, in.Name = role, d.pathOf(in); !filepath.IsLocal(in.Name) {
			in.Name = fmt.Sprintf("outside/%d/%s", len(d.stage.Inputs)+1, path.Base(in.Name))
		}
		d.stage.Inputs = append(d.stage.Inputs, in)
	}
	return err
}

func (d *declaration) ownInputs(ref string) (inputs []artifacts.Input, _ error) {
	if a, instance := findArtifact(ref); a != nil && !strings.HasPrefix(ref, a.name+":") && !strings.Contains(ref, "#") && (ref == a.name || !d.exists(ref)) {
		ref = qualified(a.name, instance)
	}
	if target, output, ok := d.targetOf(ref); ok {
		for _, in := range d.stageInputs(target) {
			for _, out := range d.declared[in.Stage].stage.Outputs {
				if output == "" && out.Path != "" {
					inputs = append(inputs, artifacts.Input{Stage: in.Stage, Output: out.Name})
				}
			}
			if in.Output = output; output != "" {
				inputs = append(inputs, in)
			}
		}
		return inputs, nil
	}
	if maker := d.maker(d.relative(ref)); maker.Stage != "" {
		return []artifacts.Input{maker}, nil
	}
	files, err := d.files(ref)
	for _, file := range files {
		switch maker := d.maker(file); maker.Stage {
		case "":
			inputs = append(inputs, artifacts.Input{Path: file})
		case d.stage.Name: // A glob does not match what its own stage writes.
		default:
			inputs = append(inputs, maker)
		}
	}
	return inputs, err
}

// maker declares the stage that writes a file, if there is one.
func (d *declaration) maker(file string) artifacts.Input {
	maker := d.ownMaker(file)
	if maker.Stage == "" {
		maker = d.builtInMaker(file)
	}
	if maker.Stage != "" {
		d.use(maker.Stage)
	}
	return maker
}

// ownProgram makes the program, and each file that an argument names, an input.
func (d *declaration) ownProgram(p userprogram.Params) error {
	if p.Func != nil {
		program, err := os.Executable()
		d.stage.Inputs = append(d.stage.Inputs, artifacts.Input{Role: "program", Path: program})
		return err
	}
	for i, arg := range p.Cmd {
		file := d.relative(arg)
		listed := slices.ContainsFunc(d.stage.Inputs, func(in artifacts.Input) bool { return in.Name == file })
		info, err := os.Stat(d.workspace.Abs(file))
		isFile := err == nil && info.Mode().IsRegular() && d.ownMaker(file).Stage != d.stage.Name
		switch {
		case i == 0 && !strings.ContainsAny(arg, `/\{`):
			program, err := exec.LookPath(arg)
			if err != nil {
				return fmt.Errorf("there is no program %s on PATH; write ./%[1]s for one in the workspace", arg)
			}
			d.stage.Inputs = append(d.stage.Inputs, artifacts.Input{Role: "program", Path: program})
		case listed:
		case i == 0 && !filepath.IsLocal(file):
			d.stage.Inputs = append(d.stage.Inputs, artifacts.Input{Role: "program", Path: file})
		case isFile || i == 0 && !strings.Contains(arg, "{"):
			if err := d.ownInput("argument", asPath(file)); err != nil {
				return err
			}
		}
	}
	return nil
}

// asPath writes a file's name so that it cannot be taken for a target's.
func asPath(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return "./" + file
}
