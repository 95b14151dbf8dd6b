package collect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/manifest"
)

// This file finds the manifests that stand beside outputs.

// ManifestFiles lists the manifests under out/, and those that builds have put elsewhere.
// With an error, it lists those that it could find.
func ManifestFiles(dir *workspace.Dir) ([]string, error) {
	var files []string
	var errs []error
	out := dir.Abs(manifest.OutFolder)
	_ = fs.WalkDir(os.DirFS(out), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, fmt.Errorf("in %s: %w", out, err))
		} else if strings.HasSuffix(name, manifest.Suffix) {
			files = append(files, filepath.Join(out, filepath.FromSlash(name)))
		}
		return nil
	})
	declared, err := record.EverDeclared(dir.Store)
	for _, d := range declared {
		files = append(files, manifestsOf(dir, d)...)
	}
	slices.Sort(files)
	files = slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		_, err := os.Lstat(file)
		return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	})
	return files, errors.Join(append(errs, err)...)
}

// manifestsOf lists the manifest files that may belong to a declared output.
func manifestsOf(dir *workspace.Dir, d manifest.Declared) []string {
	if d.Path == "" {
		return nil
	}
	files := []string{dir.Abs(d.Path) + manifest.Suffix}
	if d.Folder {
		inside, _ := fs.Glob(os.DirFS(dir.Abs(d.Path)), "*"+manifest.Suffix) // The pattern is valid.
		for _, name := range inside {
			files = append(files, filepath.Join(dir.Abs(d.Path), name))
		}
		// Where tools share a folder, each but the first has FOLDER.STAGE.manifest.json.
		parent, folder := filepath.Split(dir.Abs(d.Path))
		beside, _ := fs.Glob(os.DirFS(parent), "*.*"+manifest.Suffix) // The pattern is valid.
		for _, name := range beside {
			if strings.HasPrefix(name, folder+".tool-") {
				files = append(files, filepath.Join(parent, name))
			}
		}
	}
	return files
}

// currentManifests returns the manifests that stand beside outputs, and those of the stages that they read.
func currentManifests(dir *workspace.Dir) ([]*manifest.Manifest, error) {
	files, err := ManifestFiles(dir)
	if err != nil {
		return nil, err
	}
	var all []*manifest.Manifest
	stages := map[string]bool{"": true}
	for _, file := range files {
		m, err := manifest.Read(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue // A running build is replacing it.
		} else if err != nil {
			return nil, err
		}
		all, stages[m.Stage] = append(all, m), true
	}
	// A stage with no file of its own is current for as long as one that reads it is.
	for i := 0; i < len(all); i++ {
		for _, in := range all[i].Inputs {
			if stages[in.Stage] {
				continue
			}
			if maker := record.Maker(dir.Store, in); maker != nil && maker.Stage == in.Stage {
				all, stages[in.Stage] = append(all, maker), true
			}
		}
	}
	return all, nil
}
