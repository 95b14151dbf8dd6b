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

	"github.com/kingmaker/kingmaker/internal/pack"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/forms"
)

// Params say which step to take.
type Params struct {
	To           string `from:"form"` // "preprocessed", "static" or "training"
	forms.Window `key:",inline"`
}

// Recipe converts.
var Recipe = recipe.Sharded(run, forms.Shard)

var before = map[forms.Form]forms.Form{forms.Preprocessed: forms.FENs, forms.Static: forms.Preprocessed, forms.Training: forms.Static}

func run(ctx context.Context, job recipe.Job, p Params) error {
	to := forms.Form(p.To)
	step := forms.NewStep(before[to], to, p.Window)
	files, sources := job.Inputs("files"), map[string]string{}
	byPack := map[pack.Format][]recipe.File{} // A batch compresses in one way.
	for _, file := range files {
		name := outputName(file)
		if other, taken := sources[name]; taken {
			return fmt.Errorf("%s and %s would both be written to %s; rename one", other, file.Name(), name)
		}
		sources[name] = file.Name()
		byPack[pack.ForName(name)] = append(byPack[pack.ForName(name)], file)
	}
	job.Count("files", int64(len(files)))
	for _, format := range []pack.Format{pack.None, pack.Zstd, pack.Gzip} {
		if err := convert(ctx, job, step, byPack[format], format); err != nil {
			return err
		}
	}
	forms.Explain(job)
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

func convert(ctx context.Context, job recipe.Job, step forms.Step, files []recipe.File, format pack.Format) error {
	if len(files) == 0 {
		return nil
	}
	var out recipe.Output
	current := -1
	args := func(int) any { return step }
	return forms.Files(job, step.From, files).Map(ctx, args, format, func(file int, result recipe.Result) (err error) {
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
