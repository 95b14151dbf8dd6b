// The stages and their results, as the sections look them up.

package report

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/lineage"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

type stage struct {
	Stage
	// ID names its provenance on the page, as a stage's own name may hold any letter.
	ID      string
	Lineage lineage.Record
}

// kind is the name of the recipe that built the stage.
func (s *stage) kind() string { return path.Base(s.Manifest.Code.Package) }

// instance is what follows the target's name, such as "twic" in model:twic.
func (s *stage) instance() string {
	_, instance, _ := strings.Cut(s.Name, ":")
	return instance
}

// isTarget is false for a part of another target, such as one generation's match.
func (s *stage) isTarget() bool {
	target, instance, _ := strings.Cut(s.Name, ":")
	return target == s.kind() && !strings.Contains(instance, ":")
}

func (s *stage) input(role string) (manifest.Input, bool) {
	i := slices.IndexFunc(s.Manifest.Inputs, func(in manifest.Input) bool { return in.Role == role })
	if i < 0 {
		return manifest.Input{}, false
	}
	return s.Manifest.Inputs[i], true
}

// result returns the first JSON file that the stage wrote.
func (s *stage) result() manifest.File {
	for _, out := range s.Manifest.Outputs {
		if path.Ext(out.Path) == ".json" {
			return out.File
		}
	}
	return manifest.File{Path: "the result of " + s.Name}
}

type workspace struct {
	inputs   recipe.Files
	stages   []*stage
	files    []recipe.File
	problems []string
}

func readWorkspace(inputs recipe.Files) (*workspace, error) {
	w := &workspace{inputs: inputs, files: inputs.Inputs("result")}
	lineages := inputs.Inputs("lineage")
	for i, file := range inputs.Inputs("stage") {
		s := &stage{}
		err := jsonfile.Read(file, &s.Stage)
		if err == nil && i < len(lineages) {
			err = jsonfile.Read(lineages[i], &s.Lineage)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the state of %s: %w", file.Name(), err)
		}
		w.stages = append(w.stages, s)
		if s.Manifest != nil {
			s.ID = buildID(s.Manifest)
		}
	}
	return w, nil
}

func (w *workspace) built() []*stage {
	return slices.DeleteFunc(slices.Clone(w.stages), func(s *stage) bool { return s.Manifest == nil })
}

// targets lists the built instances of the given targets.
func (w *workspace) targets(kinds ...string) []*stage {
	return slices.DeleteFunc(w.built(), func(s *stage) bool { return !s.isTarget() || !slices.Contains(kinds, s.kind()) })
}

// maker returns the stage that made an input, or nil if none did or it has made something else since.
func (w *workspace) maker(in manifest.Input) *stage {
	for _, s := range w.stages {
		if s.Name == in.Stage && s.Manifest != nil && lineage.Made(s.Manifest, in) {
			return s
		}
	}
	return nil
}

// use passes read the file with the content that a manifest states, and reports
// whether all went well. Trouble with one file costs only what is drawn from it.
func (w *workspace) use(want manifest.File, read func(recipe.File) error) bool {
	var err error
	if i := slices.IndexFunc(w.files, func(f recipe.File) bool { return f.Digest() == want.Digest }); i >= 0 {
		err = read(w.files[i])
	} else {
		err = w.lacking(want)
	}
	if problem := fmt.Sprintf("%s is not shown: %v", want.Path, err); err != nil && !slices.Contains(w.problems, problem) {
		w.problems = append(w.problems, problem)
	}
	return err == nil
}

// lacking says why a file is not as its manifest states, and how to mend that.
func (w *workspace) lacking(want manifest.File) error {
	for _, s := range w.built() {
		if s.outdated() && s.Lineage.Command != "" && slices.ContainsFunc(s.Manifest.Outputs, func(out manifest.Output) bool { return out.File == want }) {
			return fmt.Errorf("it is missing or has changed, and %s is %s (%s); run `%s`", s.Name, s.State, s.Reason, s.Lineage.Command)
		}
	}
	return errors.New("it is missing, or has changed since it was recorded; build it again")
}

// load decodes a stage's result, which has to be in the given version of its format.
func (w *workspace) load(s *stage, version int, value any) bool {
	return w.use(s.result(), func(file recipe.File) error {
		var header struct{ Version int }
		if err := jsonfile.Read(file, &header); err != nil {
			return err
		} else if header.Version != version {
			return fmt.Errorf("it has format version %d, not %d; build it again", header.Version, version)
		}
		return jsonfile.Read(file, value)
	})
}
