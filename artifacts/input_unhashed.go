package artifacts

// This file lets a stage that is sure to run begin before its large inputs are hashed. They are
// hashed as the recipe reads them, which saves reading them twice and leaves no core idle meanwhile.

import (
	"context"
	"slices"

	"github.com/kingmaker/kingmaker/manifest"
)

// leastUnhashed is the size from which hashing takes longer than looking through the stage's history.
const leastUnhashed = 1 << 20

// surelyNew reports whether no result can have the key that a file of this size will give. Until
// completeDraft, that key is made with an empty digest, and so finds nothing.
func (n *node) surelyNew(role string, size int64) bool {
	if role == "" || role != n.stage.Recipe.Traits.HashedLate || size < leastUnhashed || n.lookOnly() || n.isFrozen() || n.session.Aside != "" || n.session.cache.Usable() {
		return false
	}
	return !n.knownSizes()[size]
}

// sizesRead lists the sizes of the inputs of the stage's earlier builds.
func (n *node) sizesRead() map[int64]bool {
	sizes := map[int64]bool{}
	add := func(m *manifest.Manifest) {
		for _, in := range m.Inputs {
			sizes[in.Size] = true
		}
	}
	for _, m := range n.beside {
		add(m)
	}
	for build := range n.session.history(n.stage.Name) {
		add(build.Manifest)
	}
	return sizes
}

// completeDraft hashes what the recipe did not read whole, and gives the draft its real key.
func (n *node) completeDraft(ctx context.Context, draft *manifest.Manifest) error {
	if !slices.ContainsFunc(draft.Inputs, func(in manifest.Input) bool { return in.Digest == manifest.Digest{} }) {
		return nil
	}
	for i, f := range n.files {
		if err := f.Learn(ctx, nil); err != nil {
			return err
		}
		draft.Inputs[i] = f.Input
	}
	draft.Key = draft.ComputeKey()
	n.outcome.Key = draft.Key
	if n.outcome.Previous != nil {
		n.outcome.Changes = manifest.Changes(n.outcome.Previous, draft)
	}
	return nil
}
