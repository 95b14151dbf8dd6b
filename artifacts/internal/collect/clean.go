package collect

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

// This file removes outputs, and nothing that Kingmaker did not write or could not give back.

// A Cleaning lists the files that Clean removed, and the outputs that it left because they were edited.
type Cleaning struct {
	Removed []string `json:"removed"`
	Left    []string `json:"left"`
	// Busy lists the outputs that it left because another run is using them.
	Busy []string `json:"busy,omitempty"`
	// Irreplaceable lists those that it left because they are costly, and the store cannot take them.
	Irreplaceable []string `json:"irreplaceable,omitempty"`
}

// Clean removes the outputs and manifests of the stages that chosen accepts.
func Clean(ctx context.Context, dir *workspace.Dir, chosen func(*manifest.Manifest) bool) (Cleaning, error) {
	c := cleaner{dir: dir, seen: map[string]bool{}, secured: map[manifest.Digest]bool{}, result: Cleaning{Removed: []string{}, Left: []string{}}}
	files, _ := ManifestFiles(dir) // What cannot be read is left.
	for _, file := range files {
		m, err := manifest.Read(file)
		if err != nil || !chosen(m) {
			continue
		}
		if err := c.clean(ctx, m, file); err != nil {
			return c.result, err
		}
	}
	return c.result, nil
}

type cleaner struct {
	dir *workspace.Dir
	// seen holds the outputs that have been dealt with, and secured the keys of the builds that the store can give back.
	seen    map[string]bool
	secured map[manifest.Digest]bool
	result  Cleaning
}

// clean removes a manifest file, and the outputs that it belongs to.
func (c *cleaner) clean(ctx context.Context, m *manifest.Manifest, file string) (err error) {
	// A user's copy of a manifest belongs to none, and is not ours to act on.
	declared := slices.DeleteFunc(slices.Clone(m.Declared), func(d manifest.Declared) bool { return !slices.Contains(manifestsOf(c.dir, d), file) })
	outputs := slices.DeleteFunc(slices.Clone(m.Outputs), func(out manifest.Output) bool {
		path, ours := workspace.PathOf(out.Name, declared...)
		return !ours || path != out.Path
	})
	if len(outputs) == 0 {
		return nil
	}
	for _, d := range declared {
		if c.dir.Store.ReadOnly {
			break
		}
		release, err := c.dir.Store.TryHold(c.dir.OutputClaim(d.Path, false))
		if release == nil {
			c.result.Busy = append(c.result.Busy, d.Path)
			return err
		}
		defer release()
	}
	doomed := c.unedited(ctx, outputs)
	if len(doomed) > 0 && !c.secured[m.Key] {
		c.secured[m.Key], err = Secure(ctx, c.dir, m)
		if !c.secured[m.Key] {
			c.result.Irreplaceable = append(c.result.Irreplaceable, doomed...)
			return err
		}
	}
	// The manifest goes last, so that after a crash what remains is still known as ours.
	for _, path := range append(doomed, c.dir.Label(file)) {
		if err := c.remove(ctx, c.dir.Abs(path)); err != nil {
			return err
		}
		c.result.Removed = append(c.result.Removed, c.dir.Label(c.dir.Abs(path)))
	}
	return nil
}

// unedited returns the paths of the outputs that are as they were written, and notes the others.
func (c *cleaner) unedited(ctx context.Context, outputs []manifest.Output) (paths []string) {
	for _, out := range outputs {
		if c.seen[out.Path] || !fspath.Taken(c.dir.Abs(out.Path)) {
			continue
		}
		c.seen[out.Path] = true
		if c.dir.Holds(ctx, out) {
			paths = append(paths, out.Path)
		} else {
			c.result.Left = append(c.result.Left, out.Path)
		}
	}
	return paths
}

// remove deletes a file, and the folders under out/ that it leaves empty.
func (c *cleaner) remove(ctx context.Context, path string) error {
	if err := ctx.Err(); err != nil || c.dir.Store.ReadOnly {
		return err
	}
	if err := workspace.Remove(path); err != nil {
		return err
	}
	for dir := filepath.Dir(path); fspath.Within(dir, c.dir.Abs(manifest.OutFolder)); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || os.Remove(dir) != nil {
			break // It is not empty, or is the user's link to another disk.
		}
	}
	return nil
}
