package engineconfig

// This file gives an engine the values that a tuner found: in its sources, its options or a file.

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A tuning is a stage whose output params.TunedFolder holds an engine's changed files, or for a probe the one that finds its parameters.
type tuning struct {
	plan.Tunable
	stage string
	probe bool
}

// IsTuned reports whether a name stands for the result of a tuner. A user's engine or program of that name comes first.
func IsTuned(p *plan.Plan, name string) bool {
	if _, _, ok := p.Tuning(name); !ok || p.Config.Sets(Table, name) {
		return false
	}
	a, instance := p.Catalog.Find(name)
	if p.Config.Sets(a.Table, instance) {
		return true
	}
	_, err := findProgram(p, name, ".")
	return err != nil
}

// findTuned follows a tuner to its engine, which may be another's result. after lists those on the way.
func findTuned(p *plan.Plan, name string, after []string) (e Engine, err error) {
	if slices.Contains(after, name) {
		return e, fmt.Errorf("%s would tune its own result; set its engine to another", name)
	}
	what, stage, _ := p.Tuning(name)
	what.Engine, err = OrOwn(p, what.Engine)
	if err != nil {
		return e, fmt.Errorf("%s has no engine: %w", name, err)
	}
	if IsTuned(p, what.Engine) {
		e, err = findTuned(p, what.Engine, append(after, name))
	} else {
		e, err = Find(p, what.Engine)
	}
	e.label, e.tunings = name, append(e.tunings, tuning{Tunable: what, stage: stage})
	return e, err
}

// untuned returns the name of the engine that a tuned one started as, or else the name itself.
func untuned(p *plan.Plan, name string) string {
	if !IsTuned(p, name) {
		return name
	}
	if e, err := findTuned(p, name, nil); err == nil {
		return e.tunings[0].Engine
	}
	return name
}

// withTunings declares the stages whose values the engine has, and adds those that the use asks for.
func withTunings(d *plan.Declaration, e Engine, use Use) Engine {
	if use.Tuned != "" {
		e.tunings = append(e.tunings, tuning{Tunable: use.Tunable, stage: use.Tuned})
	}
	if use.probe != "" {
		e.tunings = append(e.tunings, tuning{Tunable: use.Tunable, stage: use.probe, probe: true})
	}
	for _, t := range e.tunings {
		_, err := d.Plan.Need(t.stage)
		d.Fail(err)
	}
	return e
}

func (e Engine) tuningsOf(kind params.Kind) []tuning {
	return slices.DeleteFunc(slices.Clone(e.tunings), func(t tuning) bool { return t.Choice.Kind() != kind })
}

// rewrittenBy is the end of the name of a build from rewritten sources.
func (e Engine) rewrittenBy() string {
	rewrites := e.tuningsOf(params.Tables)
	if len(rewrites) == 0 {
		return ""
	}
	last := rewrites[len(rewrites)-1]
	if last.probe {
		return ":" + SafeName(strings.TrimSuffix(last.stage, parametersPart)) + ":probe"
	}
	return ":" + SafeName(last.stage)
}

// rewriteSources makes a stage that reads the engine's sources take each from the last tuning that has it.
// A build for a tuner becomes its probe build.
func (e Engine) rewriteSources(d *plan.Declaration) {
	rewrites := e.tuningsOf(params.Tables)
	if len(rewrites) == 0 || d.Stage.Resolve == nil {
		return
	}
	if last := rewrites[len(rewrites)-1]; last.probe {
		rewrites = rewrites[:len(rewrites)-1]
		defer declareProbe(d, last.stage)
	}
	for _, t := range rewrites {
		d.Stage.After = append(d.Stage.After, t.stage)
	}
	d.AfterResolve(func(stage *artifacts.Stage, r *artifacts.Resolver) {
		for _, t := range rewrites {
			for _, out := range r.Manifest(t.stage).Outputs {
				name, changed := strings.CutPrefix(out.Name, params.TunedFolder+"/")
				if i := slices.IndexFunc(stage.Inputs, func(in artifacts.Input) bool { return in.Role == "sources" && in.Name == name }); changed && i >= 0 {
					stage.Inputs[i] = artifacts.Input{Role: "sources", Name: name, Stage: t.stage, Output: out.Name}
				}
			}
		}
	})
}

// tunedFiles returns the files of a running engine, with those that its tunings change or add.
func (e Engine) tunedFiles(d *plan.Declaration, role string, files []artifacts.Input) []artifacts.Input {
	for n, t := range e.tunings {
		switch t.Choice.Kind() {
		case params.Tables:
		case params.File:
			dir, name := e.PatchPlace(d.Plan, t.Choice)
			for i, in := range files {
				if isFile(d.Plan, in, dir, name) {
					files[i].Stage, files[i].Output = t.stage, params.TunedFolder+"/"+name
				}
			}
		default:
			files = append(files, artifacts.Input{
				Role: role, Name: fmt.Sprint(engineio.TunedOptions, "-", n+1), Stage: t.stage, Output: params.TunedFolder + "/" + params.OptionsFile,
			})
		}
	}
	return files
}

func isFile(p *plan.Plan, in artifacts.Input, dir, name string) bool {
	return in.Path != "" && p.Workspace.Abs(in.Path) == p.Workspace.Abs(path.Join(dir, name))
}

// PatchPlace returns the folder in which a patch of the choice applies: the engine's, unless
// a tuned file lies outside it. For such a file it also returns its name in that folder.
func (e Engine) PatchPlace(p *plan.Plan, c params.Choice) (dir, name string) {
	if c.Kind() != params.File {
		return e.Dir, ""
	}
	file := p.Relative(c.File)
	if beside := path.Join(path.Dir(e.Path), file); !p.Exists(file) && e.Path != "" {
		file = beside
	} else if !p.Exists(file) {
		file = path.Join(e.Dir, file)
	}
	for _, dir := range []string{e.Dir, "."} {
		if inner, ok := fspath.Inside(p.Workspace.Abs(dir), p.Workspace.Abs(file)); ok && dir != "" {
			return dir, inner
		}
	}
	return path.Dir(file), path.Base(file)
}
