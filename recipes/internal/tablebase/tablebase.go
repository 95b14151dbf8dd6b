// Package tablebase opens the Syzygy tables among a stage's inputs.
//
// A recipe calls Check before its work, passes its batch's Uses through Uses, and calls Open in its shards.
package tablebase

import (
	"path"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess/syzygy"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// Role is the input that holds the tables, each under its file's name.
const Role = "syzygy"

// Uses adds Role to the roles that a batch uses, if the stage has tables.
func Uses(job recipe.Files, roles ...string) []string {
	if len(job.Inputs(Role)) > 0 {
		return append(roles, Role)
	}
	return roles
}

// Check fails on a table that could not be probed, and warns of the gaps in the set.
func Check(job recipe.Job) error {
	tables, err := Load(job)
	if err != nil {
		return err
	}
	const listed = 4
	if missing := tables.Missing(); len(missing) > listed {
		job.Warn("%d Syzygy tables are missing, so their endings are not probed: %s and others", len(missing), strings.Join(missing[:listed], ", "))
	} else if len(missing) > 0 {
		job.Warn("these Syzygy tables are missing, so their endings are not probed: %s", strings.Join(missing, ", "))
	}
	return tables.Close()
}

// Open returns the worker's tables, which the worker closes. They are nil if the stage has none.
func Open(w recipe.Worker) (*syzygy.Tables, error) {
	if len(w.Files().Inputs(Role)) == 0 {
		return nil, nil
	}
	return recipe.Keep(w, Role, func() (*syzygy.Tables, error) { return Load(w.Files()) })
}

// Load opens the tables outside a shard. The caller closes them.
func Load(inputs recipe.Files) (*syzygy.Tables, error) {
	var files []syzygy.File
	for _, input := range inputs.Inputs(Role) {
		location, err := input.Path()
		if err != nil {
			return nil, err
		}
		files = append(files, syzygy.File{Name: path.Base(input.Name()), Path: location})
	}
	return syzygy.Open(files)
}
