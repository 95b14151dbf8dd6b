package plan

// This file declares users' own stages, from [stages.NAME] and from Go.

import (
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
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	userprogram "github.com/kingmaker/kingmaker/recipes/command"
)

// A GoStage is a user's stage that is written in Go.
type GoStage struct {
	Name            string
	Inputs, Outputs []string
	Program         userprogram.Params
}

type stageSettings struct {
	Inputs   []string           `key:"inputs" help:"The targets, files, folders or globs that the program reads."`
	Outputs  []string           `key:"outputs" help:"The files that it writes, as paths in the workspace; a folder ends in a slash."`
	Program  userprogram.Params `key:",inline"`
	Watching Watching           `key:",inline"`
}

var stagesTable = NamedTables[stageSettings]("stages")

// OwnStages names the user's stages: those in the configuration, and those written in Go.
func (p *Plan) OwnStages() []string {
	names := p.Config.Instances(stagesTable)
	for _, stage := range p.goStages {
		names = append(names, stage.Name)
	}
	return names
}

// OwnStage returns the declaration of the user's stage of that name, or nil.
func (p *Plan) OwnStage(name string) func(*Declaration) error {
	s, given := p.ownSettings(name)
	if !given {
		return nil
	}
	return func(d *Declaration) error { return d.declareOwn(s) }
}

func (p *Plan) ownSettings(name string) (stageSettings, bool) {
	for _, stage := range p.goStages {
		if stage.Name == name {
			return stageSettings{Inputs: stage.Inputs, Outputs: stage.Outputs, Program: stage.Program}, true
		}
	}
	return stagesTable.Named(p.Config, name)
}

// checkOwnStages refuses names and outputs that clash, whichever target is asked for.
func (p *Plan) checkOwnStages() error {
	taken, writers := map[string]bool{}, map[string]string{}
	for _, name := range p.OwnStages() {
		builtIn := p.Catalog.Named(name) != nil || slices.Contains(p.Catalog.Commands, name)
		if builtIn || taken[name] || !isInstanceName(name) {
			return p.ownError(name, "", errors.New("that name is taken, or is not a plain word; rename the stage, which keeps its results"))
		}
		taken[name] = true
		s, _ := p.ownSettings(name)
		for _, output := range s.Outputs {
			if other := writers[p.Relative(output)]; other != "" {
				return p.ownError(name, "outputs", fmt.Errorf("stages %s and %s both write %s; give one of them another output", other, name, output))
			}
			writers[p.Relative(output)] = name
		}
	}
	return nil
}

func (p *Plan) ownError(name, key string, err error) error {
	if where := p.Config.Where("stages", name, key); where != "" {
		return fmt.Errorf("%s: stage %s: %w", where, name, err)
	} else if key != "" {
		return p.ownError(name, "", err)
	}
	return fmt.Errorf("stage %s: %w", name, err)
}

func (d *Declaration) declareOwn(s stageSettings) error {
	name := d.Stage.Name
	if len(s.Program.Cmd) == 0 && s.Program.Func == nil {
		return d.Plan.ownError(name, "cmd", errors.New(`it has nothing to run; give cmd, such as ["python3", "plot.py"]`))
	}
	var err error
	if s.Program.Paths, err = d.ownOutputs(s.Outputs); err != nil {
		return d.Plan.ownError(name, "outputs", err)
	}
	for _, ref := range s.Inputs {
		if err := d.ownInput("input", ref); err != nil {
			return d.Plan.ownError(name, "inputs", err)
		}
	}
	if err := d.OwnProgram(s.Program); err != nil {
		return d.Plan.ownError(name, "cmd", err)
	}
	d.Stage.Verbatim = true
	bind := func(control runner.Control) recipe.Bound {
		program := s.Program
		program.Control = control
		return userprogram.Recipe.With("stages."+name, program)
	}
	if s.Program.Func != nil {
		d.SetRecipe(bind(runner.Control{})) // It runs within this process, which cannot watch itself.
	} else {
		d.RunsProgram(s.Watching, slices.Concat(s.Program.Cmd, runner.Assignments(s.Program.Params)), s.Program.Env, bind)
	}
	return nil
}

func (d *Declaration) ownOutputs(outputs []string) (paths []string, err error) {
	if len(outputs) == 0 {
		return nil, errors.New("it has no outputs; list the files that it writes")
	}
	for _, output := range outputs {
		file, isFolder := d.Plan.Relative(output), strings.HasSuffix(filepath.ToSlash(output), "/")
		if !filepath.IsLocal(file) || file == "." {
			return nil, fmt.Errorf("the output %s is not inside the workspace", output)
		}
		if maker := d.Plan.builtInMaker(file); maker.Stage != "" {
			return nil, fmt.Errorf("stages %s and %s both write %s; choose another output", maker.Stage, d.Stage.Name, output)
		}
		d.Stage.Outputs = append(d.Stage.Outputs, artifacts.Output{Name: file, Path: file, Folder: isFolder})
		paths = append(paths, file)
		if isFolder {
			paths[len(paths)-1] += "/"
		}
	}
	return paths, nil
}

// ownInput adds inputs named by their paths in the scratch folder, which are
// those in the workspace. The path of a stage's output stands for that stage.
func (d *Declaration) ownInput(role, ref string) error {
	inputs, err := d.OwnInputs(ref)
	for _, in := range inputs {
		in.Role, in.Name = role, d.PlaceOf(in)
		if !filepath.IsLocal(in.Name) {
			in.Name = fmt.Sprintf("outside/%d/%s", len(d.Stage.Inputs)+1, path.Base(in.Name))
		}
		d.Stage.Inputs = append(d.Stage.Inputs, in)
	}
	return err
}

func (d *Declaration) OwnInputs(ref string) (inputs []artifacts.Input, _ error) {
	if a, instance := d.Plan.Catalog.Find(ref); a != nil && !strings.HasPrefix(ref, a.Name+":") && !strings.Contains(ref, "#") && (ref == a.Name || !d.Plan.Exists(ref)) {
		ref = Qualified(a.Name, instance)
	}
	if target, output, ok := d.TargetOf(ref); ok {
		for _, in := range d.stageInputs(target) {
			for _, out := range d.Plan.Declared[in.Stage].Stage.Outputs {
				if output == "" && out.Path != "" {
					inputs = append(inputs, artifacts.Input{Stage: in.Stage, Output: out.Name})
				}
			}
			in.Output = output
			if output != "" {
				inputs = append(inputs, in)
			}
		}
		return inputs, nil
	}
	return d.expand(ref)
}

// OwnProgram makes the program, and each file that an argument names, an input.
func (d *Declaration) OwnProgram(p userprogram.Params) error {
	if p.Func != nil {
		program, err := os.Executable()
		d.Stage.Inputs = append(d.Stage.Inputs, artifacts.Input{Role: "program", Path: program})
		return err
	}
	for i, arg := range p.Cmd {
		file := d.Plan.Relative(arg)
		listed := slices.ContainsFunc(d.Stage.Inputs, func(in artifacts.Input) bool { return in.Name == file })
		isFile := d.Plan.IsFile(file) && d.Plan.ownMaker(file).Stage != d.Stage.Name
		switch {
		case i == 0 && !strings.ContainsAny(arg, `/\{`):
			program, err := exec.LookPath(arg)
			if err != nil {
				return fmt.Errorf("there is no program %s on PATH; write ./%[1]s for one in the workspace", arg)
			}
			d.Stage.Inputs = append(d.Stage.Inputs, artifacts.Input{Role: "program", Path: program})
		case listed:
		case i == 0 && !filepath.IsLocal(file):
			d.Stage.Inputs = append(d.Stage.Inputs, artifacts.Input{Role: "program", Path: file})
		case isFile || i == 0 && !strings.Contains(arg, "{"):
			if err := d.ownInput("argument", AsPath(file)); err != nil {
				return err
			}
		}
	}
	return nil
}
