// Package parameters finds the numbers that a tuner is to change.
//
// It reads the role "sources", "file" or "engine", as the choice needs. It writes a params.Set as the
// output "parameters".
package parameters

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// Params say which numbers are meant.
type Params struct {
	Choice  params.Choice  `key:",inline"`
	Purpose params.Purpose `from:"purpose"`
	// Engine is asked for its options.
	Engine engineio.Settings `from:"engine"`
}

// Recipe writes the parameters.
var Recipe = recipe.New("parameters", run)

func run(ctx context.Context, job recipe.Job, p Params) (err error) {
	var set *params.Set
	switch p.Choice.Kind() {
	case params.Tables:
		set, err = fromTables(job, p)
	case params.Options:
		set, err = fromOptions(ctx, job, p)
	default:
		file := job.Inputs("file")[0]
		var text []byte
		text, err = recipe.ReadAll(file)
		if err == nil {
			set, err = params.FromFile(p.Choice, file.Name(), text)
		}
	}
	if err != nil {
		return err
	}
	job.Count("parameters", int64(len(set.Parameters)))
	return jsonfile.Write(job, "parameters", set, jsonfile.Style{})
}

func fromTables(job recipe.Job, p Params) (*params.Set, error) {
	sources, err := tunable.ReadSources(job.Inputs("sources"))
	if err != nil {
		return nil, err
	}
	return params.FromTables(p.Choice, p.Purpose, sources)
}

func fromOptions(ctx context.Context, job recipe.Job, p Params) (*params.Set, error) {
	engine := engineio.New(p.Engine, job, job.Scratch)
	defer func() { _ = engine.Close() }()
	about, err := engine.About(ctx)
	if err != nil {
		return nil, err
	}
	tuned, err := engineio.TunedValues(job.Inputs(p.Engine.Role))
	if err != nil {
		return nil, err
	}
	return params.FromOptions(p.Choice, about.NumberOptions(), p.Engine.Options, tuned)
}
