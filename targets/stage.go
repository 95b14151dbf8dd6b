package targets

// This file is how a user writes a stage in Go.

import (
	"context"
	"path/filepath"

	"github.com/kingmaker/kingmaker/internal/recipe"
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
