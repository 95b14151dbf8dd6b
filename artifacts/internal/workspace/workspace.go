// Package workspace knows where a workspace's files lie, and whether they are as a manifest says.
package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

// StoreName is the folder of a workspace that holds its store.
const StoreName = ".kingmaker"

// Paths turns the paths of declarations and manifests into those of files, and back.
type Paths struct {
	// Root is an absolute path.
	Root string
	// Aside, if set, is a folder that takes the place of the store and of every output.
	Aside string
}

// Abs returns the absolute form of a path that is relative to the workspace.
func (p Paths) Abs(path string) string { return fspath.Abs(p.Root, path) }

// Label returns an absolute path as messages and manifests give it.
func (p Paths) Label(path string) string { return fspath.Label(p.Root, path) }

// OutputPath returns where an output or manifest is written.
func (p Paths) OutputPath(path string) string {
	path = p.Abs(path)
	if p.Aside == "" {
		return path
	}
	return filepath.Join(p.Aside, "out", path[len(filepath.VolumeName(path)):])
}

// StoreDir returns the store's folder.
func (p Paths) StoreDir() string { return filepath.Join(cmp.Or(p.Aside, p.Root), StoreName) }

// OutputClaim goes by the workspace's own name for a path, since machines may mount it in different places.
func (p Paths) OutputClaim(path string, shared bool) store.Claim {
	return store.Claim{Name: "file " + p.Label(p.Abs(path)), Shared: shared}
}

// A Dir is a workspace that is open.
type Dir struct {
	Paths
	Store  *store.Store
	Hashes *filehash.Cache
}

// Holds reports whether an output is in place with the content that a manifest states.
func (d *Dir) Holds(ctx context.Context, out manifest.Output) bool {
	entry, err := d.Hashes.Hash(ctx, d.OutputPath(out.Path))
	return err == nil && entry.Digest == out.Digest
}

// HoldsAll reports whether it holds each of a manifest's outputs that has a path.
func (d *Dir) HoldsAll(ctx context.Context, m *manifest.Manifest) bool {
	return !slices.ContainsFunc(m.Outputs, func(out manifest.Output) bool { return out.Path != "" && !d.Holds(ctx, out) })
}

// Remove deletes a file, unless it is gone already.
func Remove(path string) error {
	if err := busyfile.Remove(path); err != nil && fspath.Taken(path) {
		return err
	}
	return nil
}
