// Starting an engine with any values, whether that takes a build or not.

package tunable

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/engine/build"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

// SourcesRole is the input that holds all that the engine is built from, each under SourcesRole and its path in the tree.
const SourcesRole = "sources"

// An Engine is a params.Engine as a task's argument.
type Engine struct {
	params.Engine
	// Rebuild is set if each list of values takes a build. It is here, and not only in the set, so that its secrets reach a cluster's workers.
	Rebuild *build.Rebuild `json:",omitempty"`
}

// EngineFor returns the engine that takes values for the set.
func EngineFor(set *params.Set, e params.Engine) (Engine, error) {
	engine := Engine{Engine: e}
	if !set.Rebuilt {
		return engine, nil
	}
	return engine, json.Unmarshal(set.Build, &engine.Rebuild)
}

// RunIn makes the engine one that the batch's shards start.
func (e Engine) RunIn(batch *recipe.Batch, jobs int) {
	e.Settings.RunIn(batch, jobs, engineio.Limit{})
	if e.Rebuild != nil {
		batch.Uses = append(batch.Uses, SourcesRole)
	}
}

// Start returns a session with these values, which must be closed.
func (e Engine) Start(ctx context.Context, w recipe.Worker, set *params.Set, values []float64) (*params.Session, error) {
	files := w.Files()
	if e.Rebuild != nil {
		rebuilder, err := recipe.Keep(w, "rebuilder", func() (*build.Rebuilder, error) { return NewRebuilder(*e.Rebuild, files, w.Scratch) })
		if err != nil {
			return nil, err
		}
		program, err := rebuilder.Build(ctx, ChangedTexts(set, values))
		if err != nil {
			return nil, err
		}
		files = withProgram{files, program}
	}
	dir, err := recipe.Keep(w, "engines' folder", w.Scratch)
	if err != nil {
		return nil, err
	}
	return set.Start(e.Engine, files, dir, values), nil
}

// NewRebuilder returns one for the input SourcesRole.
func NewRebuilder(r build.Rebuild, files recipe.Files, scratch func() (string, error)) (*build.Rebuilder, error) {
	var sources []recipe.File
	for _, file := range files.Inputs(SourcesRole) {
		sources = append(sources, recipe.Renamed(file, strings.TrimPrefix(file.Name(), SourcesRole+"/")))
	}
	return build.NewRebuilder(r, sources, scratch)
}

// ChangedTexts returns the set's texts with these values, by name.
func ChangedTexts(set *params.Set, values []float64) map[string]string {
	texts := map[string]string{}
	for name := range set.Texts {
		texts[name] = set.Text(name, values)
	}
	return texts
}

// withProgram puts another build in the place of an engine's binary and of the files beside it.
type withProgram struct {
	recipe.Files
	program []recipe.File
}

func (w withProgram) Inputs(role string) []recipe.File {
	given := w.Files.Inputs(role)
	files := []recipe.File{recipe.Renamed(w.program[0], given[0].Name())}
	for _, file := range w.program[1:] {
		files = append(files, recipe.Renamed(file, engineio.BuiltDir+"/"+file.Name()))
	}
	isBuilt := func(file recipe.File) bool { return strings.HasPrefix(file.Name(), engineio.BuiltDir+"/") }
	return append(files, slices.DeleteFunc(slices.Clone(given[1:]), isBuilt)...)
}
