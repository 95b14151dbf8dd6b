package programs

// This file is the part of migration 3 that moves results whose keys held secrets in an earlier form.

import (
	"context"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/migrate"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/manifest"
)

// WithEarlierSecrets returns the draft under the key that it had then, or nil if that is its present one.
func (s *Stage) WithEarlierSecrets(draft *manifest.Manifest) *manifest.Manifest {
	if s == nil {
		return nil
	}
	if then := migrate.WithEarlierSecrets(draft, s.Secret); then.Key != draft.Key {
		return then
	}
	return nil
}

// RekeySecrets returns the result under that key, moved to the draft's. It may be in the store, in the shared cache, or only in place.
func (s *Stage) RekeySecrets(ctx context.Context, draft *manifest.Manifest) *record.Stage {
	then := s.WithEarlierSecrets(draft)
	if then == nil {
		return nil
	}
	old := s.Find(ctx, then)
	isLost := func(out manifest.Output) bool { return out.Path != "" && !s.Dir.Holds(ctx, out) }
	if old == nil && s.Previous != nil && s.Previous.Key == then.Key && !slices.ContainsFunc(s.Previous.Outputs, isLost) {
		old = &record.Stage{Manifest: s.Previous, Uncopied: true}
	}
	if old == nil {
		return nil
	}
	result := *old
	result.Version, result.Manifest = record.StageVersion, record.WithResults(draft, migrate.WithCosts(old.Manifest))
	if observed := result.Manifest.Observed; observed != nil && draft.Observed != nil {
		result.Manifest.Observed = new(*observed)
		result.Manifest.Observed.Variables = draft.Observed.Variables
	}
	if !s.LookOnly && s.Dir.Store.PutRecord(store.Name(store.Stages, draft.Key), result) == nil {
		s.Dir.Store.Remove(store.Name(store.Stages, then.Key))
	}
	return &result
}
