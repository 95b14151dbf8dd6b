package plan

// This file holds the keys that every table of a user's program has.

import (
	"context"
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// Watching says what of the machine a program may depend on. A table inlines it.
type Watching struct {
	Observe bool     `key:"observe" default:"true" help:"Watch which files the program opens. If false, only the files that are named count."`
	Ignore  []string `key:"ignore" help:"Globs of files that it opens and that do not matter."`
	PassEnv []string `key:"pass_env" help:"More of your environment variables to pass to it, and to key; a final * stands for anything."`
	Secret  []string `key:"secret" help:"Variables, options and flags whose values manifests hide, beyond those with names such as TOKEN."`
}

// Validate refuses a glob that could match nothing.
func (w Watching) Validate() error {
	for _, glob := range w.Ignore {
		if glob == "" || !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("ignore takes globs, and %q is not one", glob)
		}
	}
	return nil
}

// Control settles which of our variables a program gets, given its words and the scripts that direct it.
func (w Watching) Control(words []string, scripts []runner.Script) runner.Control {
	control := runner.Control{Unwatched: !w.Observe, Passed: runner.Wanted(w.PassEnv, words, scripts), Scripts: scripts}
	for name, value := range runner.SearchPaths() {
		if _, wanted := control.Passed[name]; !wanted {
			control.Passed[name], control.Unasked = value, append(control.Unasked, name)
		}
	}
	return control
}

// Watch returns what the graph needs to know of a program that is run under control.
func (w Watching) Watch(control runner.Control) *recipe.Watch {
	return &recipe.Watch{Ignore: w.Ignore, Off: !w.Observe, Variables: control.Passed, Unasked: control.Unasked}
}

// RunsProgram gives its recipe to a stage that runs a user's command with the variables in env.
// The scripts are read only when the stage's turn comes, since an earlier stage may write them.
func (d *Declaration) RunsProgram(w Watching, command []string, env map[string]string, bind func(runner.Control) recipe.Bound) {
	d.SetRecipe(bind(runner.Control{}))
	d.Stage.Secret = append(d.Stage.Secret, w.Secret...)
	words := slices.Concat(command, runner.Assignments(env))
	named := slices.Clone(words)
	for _, in := range d.Stage.Inputs {
		if file := d.PlaceOf(in); in.Role == "program" || runner.HasScriptName(file) {
			named = append(named, file)
		}
	}
	d.Stage.Resolve = func(ctx context.Context, stage *artifacts.Stage, r *artifacts.Resolver) error {
		root := d.Plan.Workspace.Root
		scripts := runner.FindScripts(root, named)
		control := w.Control(slices.Concat(words, r.Mentioned(ctx, runner.FindPrograms(root, named, scripts))), scripts)
		for name := range env {
			delete(control.Passed, name)
		}
		stage.Watch, stage.Recipe = w.Watch(control), bind(control)
		return nil
	}
}
