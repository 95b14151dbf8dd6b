package artifacts

// This file keeps the list of each stage's builds.

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/manifest"
)

// A PastBuild is one time that a stage's outputs were put in place.
type PastBuild = record.Build

func (s *session) history(stage string) iter.Seq[PastBuild] { return record.History(s.store, stage) }

// History returns a stage's builds, latest first.
func (w *Workspace) History(stage string) []PastBuild {
	return slices.Collect(w.newSession(true).history(stage))
}

// ReadStored returns a small output of any build whose result the store still holds.
func (w *Workspace) ReadStored(m *manifest.Manifest, output string) ([]byte, error) {
	s := w.newSession(true)
	result := s.stageResult(m.Key)
	if result == nil {
		return nil, fmt.Errorf("%s: %w", m.Stage, ErrNotStored)
	}
	out, ok := m.Output(output)
	if !ok {
		return nil, fmt.Errorf("%s has no output named %s", m.Stage, output)
	}
	f, err := s.storedOutput(result, out)
	if err != nil {
		return nil, err
	}
	return f.read()
}

// ReadObject returns the stored content that an output names by its digest.
func (w *Workspace) ReadObject(sum manifest.Digest) ([]byte, error) {
	return w.newSession(true).store.Object(sum, nil)
}

// Maker returns the manifest of a stored build that made an input's content, or nil.
func (w *Workspace) Maker(in manifest.Input) *manifest.Manifest {
	return record.Maker(w.newSession(true).store, in)
}

// ReadInput returns the bytes of an input that a stage made, if the store holds them.
func (w *Workspace) ReadInput(in manifest.Input) ([]byte, error) {
	f, err := w.newSession(true).storedInput(in)
	if err != nil {
		return nil, err
	}
	return f.read()
}

func (s *session) storedInput(in manifest.Input) (*inputFile, error) {
	if maker := record.Maker(s.store, in); maker != nil {
		if result := s.stageResult(maker.Key); result != nil {
			for _, out := range result.Manifest.Outputs {
				if out.Content() == in.Content() {
					f, err := s.storedOutput(result, out)
					f.Input = in
					return f, err
				}
			}
		}
	}
	return nil, fmt.Errorf("%w: it lacks what %s gave", ErrNotStored, in.Label())
}

// storedOutput opens the store's copy of an output, or where there is none, the file in place if it is unchanged.
func (s *session) storedOutput(result *stageResult, out manifest.Output) (*inputFile, error) {
	f := &inputFile{store: s.store, pieces: result.Pieces[out.Name], executable: out.Executable}
	if result.Uncopied && out.Path != "" {
		var err error
		f.onDisk = s.workspace.Abs(out.Path)
		f.seen, err = filehash.New(nil).Hash(context.Background(), f.onDisk)
		if err != nil || f.seen.Digest != out.Digest {
			return f, fmt.Errorf("%s has changed, and %w", out.Path, ErrNotStored)
		}
	}
	return f, nil
}

// ErrNotStored means that the store does not hold a build, as after gc or in a copy of the outputs.
var ErrNotStored = errors.New("the store does not hold that build")
