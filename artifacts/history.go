package artifacts

// This file reads past builds.

import (
	"fmt"
	"iter"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/replay"
	"github.com/kingmaker/kingmaker/manifest"
)

// A PastBuild is one time that a stage's outputs were put in place.
type PastBuild = record.Build

func (s *session) history(stage string) iter.Seq[PastBuild] { return record.History(s.Store, stage) }

// History returns a stage's builds, latest first.
func (w *Workspace) History(stage string) []PastBuild {
	return slices.Collect(w.newSession(true).history(stage))
}

// ReadStored returns a small output of any build whose result the store still holds.
func (w *Workspace) ReadStored(m *manifest.Manifest, output string) ([]byte, error) {
	s := w.newSession(true)
	result := record.LoadStage(s.Store, m.Key)
	if result == nil {
		return nil, fmt.Errorf("%s: %w", m.Stage, ErrNotStored)
	}
	out, ok := m.Output(output)
	if !ok {
		return nil, fmt.Errorf("%s has no output named %s", m.Stage, output)
	}
	f, err := input.StoredOutput(s.Dir, result, out)
	if err != nil {
		return nil, err
	}
	return f.ReadAll()
}

// ReadObject returns the stored content that an output names by its digest.
func (w *Workspace) ReadObject(sum manifest.Digest) ([]byte, error) {
	return w.newSession(true).Store.Object(sum, nil)
}

// Maker returns the manifest of a stored build that made an input's content, or nil.
func (w *Workspace) Maker(in manifest.Input) *manifest.Manifest {
	return record.Maker(w.newSession(true).Store, in)
}

// ReadInput returns the bytes of an input that a stage made, if the store holds them.
func (w *Workspace) ReadInput(in manifest.Input) ([]byte, error) {
	f, err := input.Stored(w.newSession(true).Dir, in)
	if err != nil {
		return nil, err
	}
	return f.ReadAll()
}

// ErrNotStored means that the store does not hold a build, as after gc or in a copy of the outputs.
var ErrNotStored = input.ErrNotStored

// A Replayer traces the lines of one output to their games.
type Replayer = replay.Replayer

// NewReplayer opens the stored build of an output.
func (w *Workspace) NewReplayer(m *manifest.Manifest, output manifest.Output) (*Replayer, error) {
	s, err := w.inspect()
	if err != nil {
		return nil, err
	}
	return replay.New(s.Dir, m, output)
}
