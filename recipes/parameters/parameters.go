// Package parameters finds the numbers that a tuner is to change.
//
// It reads the role "sources", "file" or "engine", as the choice needs. It writes a params.Set as the
// output "parameters", and for tables the sources of the probe build as the folder params.TunedFolder.
package parameters

import (
	"context"
	"errors"
	"io"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/csource"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Params say which numbers are meant.
type Params struct {
	Choice params.Choice `key:",inline"`
	// Engine is asked for its options.
	Engine engineio.Settings `from:"engine"`
}

// Recipe writes the parameters.
var Recipe = recipe.New("parameters", run)

func run(ctx context.Context, job recipe.Job, p Params) (err error) {
	var set *params.Set
	switch p.Choice.Kind() {
	case params.Tables:
		set, err = fromTables(job, p.Choice)
	case params.Options:
		set, err = fromOptions(ctx, job, p)
	default:
		file := job.Inputs("file")[0]
		var text []byte
		text, err = read(file)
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

func fromTables(job recipe.Job, c params.Choice) (*params.Set, error) {
	var sources []csource.File
	for _, file := range job.Inputs("sources") {
		text, err := read(file)
		if err != nil {
			return nil, err
		}
		sources = append(sources, csource.File{Name: file.Name(), Text: string(text)})
	}
	if len(sources) == 0 {
		return nil, errors.New("tables: the engine has no C or C++ files; tune its options, or a file that it loads")
	}
	set, probe, err := params.FromTables(c, sources)
	if err != nil {
		return nil, err
	}
	for _, file := range probe {
		out, err := job.Create(params.TunedFolder + "/" + file.Name)
		if err != nil {
			return nil, err
		}
		if _, err := io.WriteString(out, file.Text); err != nil {
			return nil, err
		}
	}
	return set, nil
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
	return params.FromOptions(p.Choice, engineio.NumberOptions(about.Declarations), p.Engine.Options, tuned)
}

func read(file recipe.File) ([]byte, error) {
	r, err := file.Open()
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(r)
	return text, errors.Join(err, r.Close())
}
