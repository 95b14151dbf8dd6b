// Package tunable is what the recipes that tune share: reading their parameters, and writing the values that they found.
package tunable

import (
	"io"
	"maps"
	"slices"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Role is the input that holds the parameters. Shards get its Bare form as an input of their tasks.
const Role = "parameters"

// Load reads the parameters.
func Load(files recipe.Files) (*params.Set, error) {
	set := new(params.Set)
	return set, jsonfile.Read(files.Inputs(Role)[0], set)
}

// ReadSources reads those of the files that are in a known language.
func ReadSources(files []recipe.File) (sources []lexer.File, _ error) {
	for _, file := range files {
		if lexer.LanguageOf(file.Name()) == nil {
			continue
		}
		text, err := recipe.ReadAll(file)
		if err != nil {
			return nil, err
		}
		sources = append(sources, lexer.File{Name: file.Name(), Text: string(text)})
	}
	return sources, nil
}

// Write writes the outputs that give the engine these values: the patch or the options' lines, and the changed files.
func Write(job recipe.Job, set *params.Set, values []float64) error {
	outputs := map[string]string{}
	if set.Kind == params.Options {
		outputs[params.ValuesOutput] = set.Lines(values)
		outputs[params.TunedFolder+"/"+params.OptionsFile] = set.Lines(values)
	} else {
		outputs[params.PatchOutput] = set.Patch(values)
	}
	for name := range set.Texts {
		outputs[params.TunedFolder+"/"+name] = set.Text(name, values)
	}
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		out, err := job.Create(name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(out, outputs[name]); err != nil {
			return err
		}
	}
	return nil
}

// Changes describes each parameter with its new value.
func Changes(set *params.Set, values []float64) []tuneresult.Change {
	changes, written := make([]tuneresult.Change, len(values)), set.Written(values)
	for i, p := range set.Parameters {
		changes[i] = tuneresult.Change{Table: p.Table, Index: p.Index, File: p.File, Line: p.Line, Before: p.Value, After: written[i]}
	}
	return changes
}
