// Running the engine with other values.

package params

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/csource"
)

// An Engine can be started with any values. Declarations fill it in. For Tables it is the probe build.
type Engine struct {
	Settings engineio.Settings `json:"settings"`
	// File is the name, among the engine's files, of the one whose numbers are tuned.
	File string `json:"file,omitempty"`
}

// A Session is an engine with one list of values. It remembers no answers, and must be closed.
type Session struct {
	*engineio.Session
	home string
}

// Start returns a session with an engine that has these values, each rounded to one that its parameter can have.
// If the set is Rebuilt, the files must be those of a build with these values. It works in a new folder under dir, which Close removes.
func (s *Set) Start(e Engine, files recipe.Files, dir string, values []float64) *Session {
	settings := e.Settings
	switch s.Kind {
	case Tables:
		if !s.Rebuilt {
			settings.Env = s.variables(values)
			maps.Copy(settings.Env, e.Settings.Env)
		}
	case Options:
		files = withFile{files, recipe.MemoryFile(engineio.TunedOptions, []byte(s.Lines(values)))}
	case File:
		files = withFile{files, recipe.MemoryFile(e.File, []byte(s.Text(s.Parameters[0].File, values)))}
	}
	session := &Session{}
	session.Session = engineio.New(settings, files, func() (_ string, err error) {
		session.home, err = os.MkdirTemp(dir, "engine")
		return session.home, err
	})
	return session
}

// variables returns the environment from which a probe build reads the values.
func (s *Set) variables(values []float64) map[string]string {
	var changed []string
	for i, value := range s.Written(values) {
		if p := s.Parameters[i]; value != p.Value {
			changed = append(changed, fmt.Sprintf("%d=%.0f", i+p.Skipped, value/p.Unit()))
		}
	}
	return csource.Variables(changed)
}

// Bare returns what Start needs of the set. For a probe build it has no text, so that it stays the same when a comment changes.
func (s *Set) Bare() *Set {
	if s.Kind != Tables || s.Rebuilt {
		return s
	}
	bare := &Set{Version: s.Version, Kind: s.Kind, Parameters: slices.Clone(s.Parameters)}
	for i := range bare.Parameters {
		p := &bare.Parameters[i]
		p.File, p.Line, p.Start, p.End, p.Row, p.Size = "", 0, 0, 0, 0, 0
	}
	return bare
}

// Close stops the engine, and removes its folder.
func (s *Session) Close() error {
	if err := s.Session.Close(); err != nil || s.home == "" {
		return err
	}
	_ = os.RemoveAll(s.home) // What stays goes with the shard's folder.
	return nil
}

// withFile adds a file to an engine's, or replaces the one of its name.
type withFile struct {
	recipe.Files
	file recipe.File
}

func (w withFile) Inputs(role string) []recipe.File {
	files := slices.DeleteFunc(slices.Clone(w.Files.Inputs(role)), func(f recipe.File) bool { return f.Name() == w.file.Name() })
	return append(files, w.file)
}
