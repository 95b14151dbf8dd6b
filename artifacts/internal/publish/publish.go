// Package publish makes outputs and manifests visible, without harming any file that is not ours or is costly to make again.
package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Stage is the places that one stage writes to.
type Stage struct {
	*workspace.Dir
	Name string
	// Outputs are those that have a path.
	Outputs     []workspace.Output
	Contradicts []Contradiction
	// Force replaces the result under the same key, and UserProgram leaves the outputs that are no longer declared.
	Force, UserProgram bool
	// Config, which may be nil, gives the tables that the manifests quote.
	Config func() []string
	// ReadManifest returns the manifest that stands beside an output.
	ReadManifest func(workspace.Output) (*manifest.Manifest, error)
	Notice       func(text string)
}

// Publish moves temporary files, listed by output name, into place. The order
// of its steps makes a crash at any point harmless:
//
//  1. The history lists the new files before they exist, so they are known as ours.
//  2. The old manifests go before any file changes, so none vouches for a mixture.
//  3. The new manifests come last.
func (s *Stage) Publish(ctx context.Context, state string, m *manifest.Manifest, temps map[string]string) error {
	ctx = context.WithoutCancel(ctx) // The rest is quick, and better finished.
	ours := s.ownFiles()
	var changed []manifest.Output
	for _, out := range m.Outputs {
		if temps[out.Name] == "" || s.Holds(ctx, out) {
			continue
		}
		// Syncing is what a full disk makes fail, so it comes before anything is touched.
		if err := syncFile(temps[out.Name], out.Executable); err != nil {
			return err
		}
		changed = append(changed, out)
	}
	dropped := ours.dropped(m)
	obsolete := append(ours.obsolete(m), dropped...)
	replaced := slices.Clone(obsolete)
	for _, out := range changed {
		replaced = append(replaced, out.Path)
	}
	reasonsToKeep, err := ours.reasonsToKeep(ctx, replaced, m)
	if err != nil {
		return err
	}
	if err := record.AddBuild(s.Store, state, m); err != nil {
		return err
	}
	if len(changed)+len(obsolete) > 0 {
		if err := s.removeManifests(); err != nil {
			return err
		}
	}
	if err := s.moveContradictionsAside(); err != nil {
		return err
	}
	for _, path := range dropped {
		if err := workspace.Remove(s.OutputPath(path + manifest.Suffix)); err != nil {
			return err
		}
	}
	for _, path := range obsolete {
		if err := s.moveAside(path, reasonsToKeep[path]); err != nil {
			return err
		}
		if err := workspace.Remove(s.OutputPath(path)); err != nil {
			return err
		}
	}
	for _, out := range changed {
		if err := s.moveAside(out.Path, reasonsToKeep[out.Path]); err != nil {
			return err
		}
		if err := s.install(temps[out.Name], out); err != nil {
			return err
		}
	}
	return s.WriteManifests(m)
}

// moveAside keeps what stands at an output's path, if there is a reason to.
func (s *Stage) moveAside(path, reason string) error {
	from := s.OutputPath(path)
	info, err := os.Lstat(from)
	if err != nil || reason == "" {
		return nil // Nothing is there; any other trouble shows when the output is written.
	}
	if info.IsDir() {
		return fmt.Errorf("%s is a folder, where a file has to go; move it away", path)
	}
	if !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
		return fmt.Errorf("%s is a device or pipe, and an output has to be a file; name another", path)
	}
	stamp := time.Now().UTC().Format("20060102-150405.000000")
	to := s.Store.Path(store.Edited + "/" + stamp + "/" + filepath.Base(from))
	err = os.MkdirAll(filepath.Dir(to), 0o777)
	if err == nil {
		err = busyfile.Rename(from, to)
	}
	if err != nil { // The store may be on another file system.
		to = from + ".edited-" + stamp
		if err := os.Rename(from, to); err != nil {
			return err
		}
	}
	s.Notice(fmt.Sprintf("%s %s, so it was moved aside to %s", path, reason, s.Label(to)))
	return nil
}

func (s *Stage) install(temp string, out manifest.Output) error {
	modified, err := filehash.Backdate(temp)
	if err != nil {
		return err
	}
	if err := workspace.Move(temp, s.OutputPath(out.Path)); err != nil {
		return err
	}
	s.Hashes.Wrote(s.OutputPath(out.Path), modified, out.Size, out.Digest)
	return nil
}

func (s *Stage) removeManifests() error {
	for _, out := range s.Outputs {
		if err := workspace.Remove(s.OutputPath(out.ManifestPath())); err != nil {
			return err
		}
	}
	return nil
}

// WriteManifests puts a manifest beside each output.
func (s *Stage) WriteManifests(m *manifest.Manifest) error {
	written := *m
	if m.Config == nil && s.Config != nil {
		written.Config = s.Config()
	}
	text, err := written.Encode()
	if err != nil {
		return err
	}
	for _, out := range m.Outputs {
		if mark := workspace.EmptyFolderPath(m.Declared, out.Name); mark != "" {
			if err := os.MkdirAll(filepath.Dir(s.OutputPath(mark)), 0o777); err != nil {
				return err
			}
		}
	}
	for _, out := range s.Outputs {
		if out.Folder {
			if err := os.MkdirAll(s.OutputPath(out.Path), 0o777); err != nil {
				return err
			}
		}
		file, err := s.Store.CreateTemp()
		if err != nil {
			return err
		}
		_, err = file.Write(text)
		err = errors.Join(err, file.Sync(), file.Close())
		if err == nil {
			err = workspace.Move(file.Name(), s.OutputPath(out.ManifestPath()))
		}
		if err != nil {
			_ = os.Remove(file.Name())
			return err
		}
	}
	return nil
}

func syncFile(path string, executable bool) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if info, statErr := file.Stat(); executable && statErr == nil {
		err = os.Chmod(path, info.Mode()|info.Mode()&0o444>>2) // Whoever may read it may run it.
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// A Contradiction is the path of an output, and a phrase that says what is wrong with it.
type Contradiction struct{ Path, Reason string }
