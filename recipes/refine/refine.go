// Package refine takes each of some files from one of ShallowGuess's forms to the next.
//
// It reads the input "files", whose names must be plain file names, and writes
// a file of the same name for each in the folder output "refined".
package refine

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/recipes/internal/shallowguess"
)

// Params say which step to take.
type Params struct {
	To                  string `from:"form"` // "preprocessed", "static" or "training"
	shallowguess.Window `key:",inline"`
}

// Recipe converts.
var Recipe = recipe.Sharded("refine", run, shallowguess.Shard)

func run(ctx context.Context, job recipe.Job, p Params) error {
	before := map[shallowguess.Form]shallowguess.Form{shallowguess.Preprocessed: shallowguess.FENs, shallowguess.Static: shallowguess.Preprocessed, shallowguess.Training: shallowguess.Static}
	to := shallowguess.Form(p.To)
	step := shallowguess.NewStep(before[to], to, p.Window)
	step.KeepForfeits = true
	files, sources := job.Inputs("files"), map[string]string{}
	byPack := map[compression.Format][]recipe.File{} // A batch compresses in one way.
	for _, file := range files {
		name := outputName(file)
		if other, taken := sources[name]; taken {
			return fmt.Errorf("%s and %s would both be written to %s; rename one", other, file.Name(), name)
		}
		sources[name] = file.Name()
		byPack[compression.ForName(name)] = append(byPack[compression.ForName(name)], file)
	}
	job.Count("files", int64(len(files)))
	for _, format := range []compression.Format{compression.None, compression.Zstd, compression.Gzip} {
		if err := convert(ctx, job, step, byPack[format], format); err != nil {
			return err
		}
	}
	shallowguess.Explain(job)
	return nil
}

// outputName is the input's name, less the suffix of a compression that is read but not written.
func outputName(file recipe.File) string {
	name := path.Base(file.Name())
	for _, suffix := range []string{".bz2", ".zip", ".tar"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

func convert(ctx context.Context, job recipe.Job, step shallowguess.Step, files []recipe.File, format compression.Format) error {
	if len(files) == 0 {
		return nil
	}
	var out recipe.Output
	current := -1
	args := func(int) any { return step }
	return shallowguess.Files(job, step.From, files).Map(ctx, args, format, func(file int, result recipe.Result) (err error) {
		if file != current {
			if out != nil {
				if err := out.Close(); err != nil {
					return err
				}
			}
			if out, err = job.Create("refined/" + outputName(files[file])); err != nil {
				return err
			}
			current = file
		}
		return out.Append(result)
	})
}
