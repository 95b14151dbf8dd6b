package input

// This file opens the outputs of past builds.

import (
	"context"
	"errors"
	"fmt"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/manifest"
)

// Stored opens an input that a stage made, if the store holds it.
func Stored(dir *workspace.Dir, in manifest.Input) (*File, error) {
	if maker := record.Maker(dir.Store, in); maker != nil {
		if result := record.LoadStage(dir.Store, maker.Key); result != nil {
			for _, out := range result.Manifest.Outputs {
				if out.Content() == in.Content() {
					f, err := StoredOutput(dir, result, out)
					f.Input = in
					return f, err
				}
			}
		}
	}
	return nil, fmt.Errorf("%w: it lacks what %s gave", ErrNotStored, in.Label())
}

// StoredOutput opens the store's copy of an output, or where there is none, the file in place if it is unchanged.
func StoredOutput(dir *workspace.Dir, result *record.Stage, out manifest.Output) (*File, error) {
	f := &File{Store: dir.Store, Pieces: result.Pieces[out.Name], Executable: out.Executable}
	if result.Uncopied && out.Path != "" {
		var err error
		f.OnDisk = dir.Abs(out.Path)
		f.Seen, err = filehash.Load(nil).Hash(context.Background(), f.OnDisk)
		if err != nil || f.Seen.Digest != out.Digest {
			return f, fmt.Errorf("%s has changed, and %w", out.Path, ErrNotStored)
		}
	}
	return f, nil
}

// ErrNotStored means that the store does not hold a build, as after gc or in a copy of the outputs.
var ErrNotStored = errors.New("the store does not hold that build")
