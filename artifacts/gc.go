package artifacts

import (
	"context"
	"errors"
	"syscall"

	"github.com/kingmaker/kingmaker/artifacts/internal/collect"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

// This file opens the workspace for gc and clean.

// What Collect and Clean take and give.
type (
	Limits     = collect.Limits
	Collection = collect.Collection
	CostlyWork = collect.Work
	Cleaning   = collect.Cleaning
)

// Collect removes old results from the store, within the limits.
func (w *Workspace) Collect(ctx context.Context, limits Limits) (Collection, error) {
	if !fspath.Taken(w.paths().StoreDir()) {
		return Collection{Stages: []collect.Holding{}}, nil
	}
	s, err := w.open(ctx, limits.DryRun)
	if errors.Is(err, syscall.ENOSPC) { // This is when it is needed most.
		s, err = w.inspect()
		s.Store.ReadOnly = false
	}
	if err != nil {
		return Collection{}, err
	}
	defer s.close()
	return collect.GC(ctx, s.Dir, limits)
}

// Clean removes the outputs and manifests of the stages that chosen accepts.
func (w *Workspace) Clean(ctx context.Context, chosen func(*manifest.Manifest) bool, dryRun bool) (Cleaning, error) {
	s, err := w.open(ctx, dryRun)
	if err != nil {
		return Cleaning{}, err
	}
	defer s.close()
	return collect.Clean(ctx, s.Dir, chosen)
}

// open joins the workspace, unless nothing is to be changed.
func (w *Workspace) open(ctx context.Context, readOnly bool) (*session, error) {
	if readOnly {
		return w.inspect()
	}
	return w.join(ctx)
}

// Manifests returns the absolute paths of all the manifests that the workspace knows of.
func (w *Workspace) Manifests() []string {
	files, _ := collect.ManifestFiles(w.newSession(true).Dir) // The audit reports what it cannot read.
	return files
}
