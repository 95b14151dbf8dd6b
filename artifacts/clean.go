package artifacts

// This file removes outputs, and nothing that Kingmaker did not write.

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Cleaning lists the files that Clean removed, and the outputs that it left because they were edited.
type Cleaning struct {
	Removed []string `json:"removed"`
	Left    []string `json:"left"`
	// Busy lists the outputs that it left because another run is using them.
	Busy []string `json:"busy,omitempty"`
}

// Clean removes the outputs and manifests of the stages that chosen accepts.
func (w *Workspace) Clean(ctx context.Context, chosen func(*manifest.Manifest) bool, dryRun bool) (Cleaning, error) {
	result := Cleaning{Removed: []string{}, Left: []string{}}
	s, err := w.open(ctx, dryRun)
	if err != nil {
		return result, err
	}
	defer s.close()
	seen := map[string]bool{}
	for _, file := range s.manifestFiles() {
		m, err := manifest.Read(file)
		if err != nil || !chosen(m) || !s.standsAt(m, file) {
			continue
		}
		if err := s.cleanOne(ctx, m, file, seen, &result); err != nil {
			return result, err
		}
	}
	return result, nil
}

// cleanOne removes a manifest file, and the outputs that it belongs to.
func (s *session) cleanOne(ctx context.Context, m *manifest.Manifest, file string, seen map[string]bool, result *Cleaning) error {
	for _, declared := range m.Declared {
		if s.store.ReadOnly || !slices.Contains(s.manifestsOf(declared), file) {
			continue
		}
		release, err := s.store.TryHold(s.workspace.outputClaim(declared.Path, false))
		if release == nil {
			result.Busy = append(result.Busy, declared.Path)
			return err
		}
		defer release()
	}
	var doomed []string
	for _, out := range m.Outputs {
		if out.Path == "" || seen[out.Path] || !exists(s.workspace.Abs(out.Path)) || !s.belongs(m, out, file) {
			continue
		}
		seen[out.Path] = true
		if s.holds(ctx, out) {
			doomed = append(doomed, s.workspace.Abs(out.Path))
		} else {
			result.Left = append(result.Left, out.Path)
		}
	}
	// The manifest goes last, so that after a crash what remains is still known as ours.
	for _, path := range append(doomed, file) {
		if err := s.removeOutput(ctx, path); err != nil {
			return err
		}
		result.Removed = append(result.Removed, s.workspace.label(path))
	}
	return nil
}

// standsAt reports whether a manifest is where it was written. A user's copy of it is not ours to act on.
func (s *session) standsAt(m *manifest.Manifest, file string) bool {
	return slices.ContainsFunc(m.Outputs, func(out manifest.Output) bool { return s.belongs(m, out, file) })
}

// belongs reports whether the manifest file is the one that belongs to that output.
func (s *session) belongs(m *manifest.Manifest, out manifest.Output, file string) bool {
	return slices.ContainsFunc(m.Declared, func(d manifest.Declared) bool {
		path, ours := pathOf([]manifest.Declared{d}, out.Name)
		return ours && path == out.Path && slices.Contains(s.manifestsOf(d), file)
	})
}

func (s *session) removeOutput(ctx context.Context, path string) error {
	if err := ctx.Err(); err != nil || s.store.ReadOnly {
		return err
	}
	if err := removeIfThere(path); err != nil {
		return err
	}
	for dir := filepath.Dir(path); within(dir, s.workspace.Abs(manifest.OutFolder)); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
			break // It is not empty, or is the user's link to another disk.
		}
	}
	return nil
}

// manifestsOf lists the manifest files that may belong to a declared output.
func (s *session) manifestsOf(d manifest.Declared) []string {
	if d.Path == "" {
		return nil
	}
	files := []string{s.workspace.Abs(d.Path) + manifest.Suffix}
	if d.Folder {
		inside, _ := fs.Glob(os.DirFS(s.workspace.Abs(d.Path)), "*"+manifest.Suffix) // The pattern is valid.
		for _, name := range inside {
			files = append(files, filepath.Join(s.workspace.Abs(d.Path), name))
		}
		// Where tools share a folder, each but the first has FOLDER.STAGE.manifest.json.
		parent, folder := filepath.Split(s.workspace.Abs(d.Path))
		beside, _ := fs.Glob(os.DirFS(parent), "*.*"+manifest.Suffix) // The pattern is valid.
		for _, name := range beside {
			if strings.HasPrefix(name, folder+".tool-") {
				files = append(files, filepath.Join(parent, name))
			}
		}
	}
	return files
}

// manifestFiles lists the manifests under out/, and those that builds have put elsewhere.
func (s *session) manifestFiles() []string {
	var files []string
	out := s.workspace.Abs(manifest.OutFolder)
	_ = fs.WalkDir(os.DirFS(out), ".", func(name string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(name, manifest.Suffix) {
			files = append(files, filepath.Join(out, filepath.FromSlash(name)))
		}
		return nil
	})
	for _, folder := range s.store.List(store.History) {
		for build := range s.historyIn(folder) {
			for _, declared := range build.Manifest.Declared {
				files = append(files, s.manifestsOf(declared)...)
			}
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return !exists(file) })
}

// Manifests returns the absolute paths of all the manifests that the workspace knows of.
func (w *Workspace) Manifests() []string { return w.newSession(true).manifestFiles() }
