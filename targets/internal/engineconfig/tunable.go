package engineconfig

// This file gives a tuner's stage its parameters, and an engine that takes any values for them.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/engine/build"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/parameters"
	"github.com/kingmaker/kingmaker/recipes/probebuild"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// parametersPart ends the name of the stage that finds a tuner's parameters.
const parametersPart = ":parameters"

// FindTunable fills in the default engine, and returns it.
func FindTunable(p *plan.Plan, t *plan.Tunable) (e Engine, err error) {
	t.Engine, err = OrOwn(p, t.Engine)
	if err != nil {
		return e, err
	}
	return Find(p, t.Engine)
}

// AddTunable adds the inputs "parameters", "sources" and, as use says but for its name, the engine. Stages that give the
// same owner share the search for the parameters and the probe build. It is d's name unless there are several.
func AddTunable(d *plan.Declaration, owner string, t plan.Tunable, purpose params.Purpose, use Use) params.Engine {
	e, err := FindTunable(d.Plan, &t)
	switch {
	case err != nil:
		d.Fail(d.KeyError("engine", err))
	case !t.Choice.Named() && e.Path != "":
		d.Fail(d.TableError(fmt.Errorf(`%s is a ready-made program, so say what to tune: options = ["NAME"] or file = "PATH"; or give its sources as dir`, t.Engine)))
	case t.Choice.Kind() == params.Tables && e.Path != "":
		d.Fail(d.KeyError("tables", fmt.Errorf("%s is a ready-made program; give its sources as dir, or tune its options or a file", t.Engine)))
	}
	if d.Err != nil {
		return params.Engine{}
	}
	var file artifacts.Input
	if t.Choice.Kind() == params.File {
		file = tunedFile(d, e, t)
	}
	finder := d.Sub(owner+parametersPart, func(sub *plan.Declaration) error { return declareParameters(sub, e, t, purpose, file) })
	use.Name, use.onlyMoves = t.Engine, true
	if t.Choice.Kind() != params.Tables {
		d.StageInput("parameters", finder, "")
		return params.Engine{Settings: Add(d, use), File: file.Name}
	}
	use.probe, use.Tunable = finder, t
	first := len(d.Stage.Inputs)
	engine := params.Engine{Settings: Add(d, use)}
	if d.Err == nil {
		probe := d.Stage.Inputs[first].Stage
		d.Stage.Inputs = append(d.Stage.Inputs, artifacts.Input{Role: "parameters", Stage: probe, Output: "parameters"},
			artifacts.Input{Role: "sources", Name: "sources", Stage: probe, Output: "sources"})
	}
	return engine
}

// declareProbe turns the declaration of an engine's build into that of its probe build, for the parameters that a stage finds.
func declareProbe(d *plan.Declaration, finder string) {
	d.StageInput("parameters", finder, "")
	d.StoredOutput("parameters")
	d.Stage.Outputs = append(d.Stage.Outputs, artifacts.Output{Name: "sources", Folder: true})
	asProbe := func(own recipe.Bound) recipe.Bound {
		return probebuild.Recipe.With(own.Section, probebuild.Params{Build: own.Params.(build.Params), Secret: d.Stage.Secret})
	}
	d.SetRecipe(asProbe(d.Stage.Recipe))
	d.AfterResolve(func(stage *artifacts.Stage, _ *artifacts.Resolver) {
		stage.Recipe = asProbe(stage.Recipe)
	})
}

// tunedFile returns the one of the engine's files that the choice names.
func tunedFile(d *plan.Declaration, e Engine, t plan.Tunable) artifacts.Input {
	dir, name := e.PatchPlace(d.Plan, t.Choice)
	_, files := newSupply(d, e, Use{}).running()
	files = e.tunedFiles(d, "", files)
	if i := slices.IndexFunc(files, func(in artifacts.Input) bool { return isFile(d.Plan, in, dir, name) }); i >= 0 {
		return files[i]
	}
	if file := path.Join(dir, name); d.Plan.Exists(file) {
		d.Fail(d.KeyError("file", fmt.Errorf(`the engine is not given %s when it runs; in [engines.%s], name it in options, args or startup, `+
			`or add files = [{ from = %[1]q, at = "run" }]`, file, e.name)))
	} else {
		d.Fail(d.KeyError("file", fmt.Errorf("%s does not exist, in the workspace or in the engine's folder", t.Choice.File)))
	}
	return artifacts.Input{}
}

func declareParameters(d *plan.Declaration, e Engine, t plan.Tunable, purpose params.Purpose, file artifacts.Input) error {
	p := parameters.Params{Choice: t.Choice, Purpose: purpose}
	d.StoredOutput("parameters")
	e = withTunings(d, e, Use{})
	switch t.Choice.Kind() {
	case params.Options:
		p.Engine = Add(d, Use{Name: t.Engine, NeverSearches: true})
	case params.File:
		_, file.Name = e.PatchPlace(d.Plan, t.Choice)
		file.Role = "file"
		d.Stage.Inputs = append(d.Stage.Inputs, file)
	case params.Tables:
		d.Stage.Resolve = func(ctx context.Context, stage *artifacts.Stage, r *artifacts.Resolver) error {
			sources, err := e.sourceInputs(ctx, d.Plan, r)
			stage.Inputs = append(stage.Inputs, sources...)
			return err
		}
		e.rewriteSources(d)
	}
	d.SetRecipe(parameters.Recipe.With(d.Section(), p))
	return nil
}

// TunedOutputs declares what tunable.Write writes. stem, such as "tune/tune", is the path under out/ of
// the patch without its ".patch", or of the options' values without ".txt".
func TunedOutputs(d *plan.Declaration, c params.Choice, stem string) {
	if kind := c.Kind(); kind == params.Tables || kind == params.File {
		d.Output(params.PatchOutput, stem+".patch")
	} else {
		d.Output(params.ValuesOutput, stem+".txt")
	}
	d.Stage.Outputs = append(d.Stage.Outputs, artifacts.Output{Name: params.TunedFolder, Folder: true})
}

func (e Engine) sourceInputs(ctx context.Context, p *plan.Plan, cache toolchain.Cache) (inputs []artifacts.Input, _ error) {
	listing, err := e.list(ctx, p.Workspace, "", cache)
	for _, file := range listing.Files {
		if lexer.LanguageOf(file.Name) != nil {
			inputs = append(inputs, artifacts.Input{Role: "sources", Name: file.Name, Path: path.Join(cmp.Or(e.Dir, Squire), file.Name), Data: file.Data})
		}
	}
	return inputs, err
}

// ReadSources reads the engine's files that are in a known language.
func (e Engine) ReadSources(ctx context.Context, p *plan.Plan) ([]lexer.File, error) {
	inputs, err := e.sourceInputs(ctx, p, toolchain.NoCache{})
	if err != nil {
		return nil, err
	}
	var files []lexer.File
	for _, in := range inputs {
		if in.Data == nil {
			if in.Data, err = os.ReadFile(p.Workspace.Abs(in.Path)); err != nil {
				return nil, err
			}
		}
		files = append(files, lexer.File{Name: in.Name, Text: string(in.Data)})
	}
	return files, nil
}
