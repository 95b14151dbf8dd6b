// Package install is the recipe that lays out an engine with its files, so that a user can run it.
package install

import (
	"context"
	"os"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/recipe/filecopy"
)

// Params are empty. The input "engine" is the program and then its files, each named by its path in the output "folder".
type Params struct{}

// Recipe writes the folder.
var Recipe = recipe.New("install", run)

func run(_ context.Context, job recipe.Job, _ Params) error {
	for _, file := range engineio.Placed(job.Inputs("engine")) {
		if err := install(job, file); err != nil {
			return err
		}
	}
	return nil
}

func install(job recipe.Job, file recipe.File) error {
	path, err := file.Path()
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return filecopy.ToOutput(job, "folder/"+file.Name(), file, info.Mode()&0o100 != 0)
}
