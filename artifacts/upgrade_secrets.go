package artifacts

// This file takes over the results of users' programs whose keys held secrets in an earlier form.

import (
	"context"

	"github.com/kingmaker/kingmaker/artifacts/internal/migrate"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/manifest"
)

// withEarlierSecrets returns the draft under the key that it had then, or nil if that is its present one. Other stages' keys hold Kingmaker's code.
func (n *node) withEarlierSecrets(draft *manifest.Manifest) *manifest.Manifest {
	if !n.stage.Recipe.Traits.UserProgram {
		return nil
	}
	if then := migrate.WithEarlierSecrets(draft, n.stage.Secret); then.Key != draft.Key {
		return then
	}
	return nil
}

// rekeySecrets returns the result under that key, moved to the draft's. It may be in the store, in the shared cache, or only in place.
func (n *node) rekeySecrets(ctx context.Context, draft *manifest.Manifest) *record.Stage {
	then := n.withEarlierSecrets(draft)
	if then == nil {
		return nil
	}
	old := n.walk.stored(then.Key)
	if previous := n.outcome.Previous; old == nil && previous != nil && previous.Key == then.Key && n.holdsAll(ctx, previous) {
		old = &record.Stage{Manifest: previous, Uncopied: true}
	}
	if old == nil && !n.lookOnly() {
		old = n.fetchStage(ctx, then)
	}
	if old == nil {
		return nil
	}
	result := *old
	result.Version, result.Manifest = record.StageVersion, withResults(draft, migrate.WithCosts(old.Manifest))
	if observed := result.Manifest.Observed; observed != nil && draft.Observed != nil {
		result.Manifest.Observed = new(*observed)
		result.Manifest.Observed.Variables = draft.Observed.Variables
	}
	if !n.lookOnly() && n.session.Store.PutRecord(store.Name(store.Stages, draft.Key), result) == nil {
		n.session.Store.Remove(store.Name(store.Stages, then.Key))
	}
	return &result
}
