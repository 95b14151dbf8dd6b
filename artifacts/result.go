package artifacts

// This file finds the stored results that a walk can rely on.

import (
	"context"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// findResult returns a result that can stand in for a run, or nil. If its program read other
// files than the last one did, it changes the draft to match.
func (n *node) findResult(ctx context.Context, draft *manifest.Manifest) *record.Stage {
	defer func() { n.outcome.Key = draft.Key }()
	for candidate := range n.candidates(ctx, draft, draft) {
		if result := n.findStored(ctx, candidate); result != nil {
			*draft = *candidate
			return result
		}
	}
	result := n.migrations().Result(ctx, draft)
	if result != nil && len(result.Manifest.Adopted) > 0 && !n.lookOnly() {
		n.outcome.Reason = "adopted, and not run again"
	}
	return result
}

// findStored returns the result under the draft's key, from the store or the shared cache, or nil.
func (n *node) findStored(ctx context.Context, draft *manifest.Manifest) *record.Stage {
	result := n.walk.stored(draft.Key)
	if result == nil || n.migrations().Superseded(result) || !n.isRestorable(ctx, draft, result) {
		return n.fetchStage(ctx, draft)
	}
	return result
}

// isRestorable reports whether all of a stored result's outputs can be put in place.
func (n *node) isRestorable(ctx context.Context, draft *manifest.Manifest, result *record.Stage) bool {
	if !result.Uncopied || n.session.HoldsAll(ctx, record.WithResults(draft, result.Manifest)) {
		return true
	}
	return result.FromShards && !slices.ContainsFunc(result.Shards, func(key digest.Digest) bool { return n.walk.storedShard(key) == nil })
}

// stored returns a stage's result if it can be restored, or nil.
func (w *walk) stored(key digest.Digest) *record.Stage {
	if result := record.LoadStage(w.session.Store, key); result != nil && w.present(result.Objects()) {
		return result
	}
	return nil
}

// storeOnly is stored for the outputs that live only in the store. Looking for every
// object that they refer to would slow each run, so a gap there is found when it is read.
func (w *walk) storeOnly(key digest.Digest) *record.Stage {
	if w.thorough {
		return w.stored(key)
	}
	result := record.LoadStage(w.session.Store, key)
	isLost := func(out manifest.Output) bool { return out.Path == "" && !w.hasPieces(result, out) }
	if result == nil || slices.ContainsFunc(result.Manifest.Outputs, isLost) {
		return nil
	}
	return result
}

// hasPieces reports whether the store holds its copy of an output.
func (w *walk) hasPieces(result *record.Stage, out manifest.Output) bool {
	return result != nil && w.present(record.PieceObjects(result.Pieces[out.Name]))
}

// storedShard returns a shard's result if it can be used, or nil.
func (w *walk) storedShard(key digest.Digest) *record.Shard {
	if result := record.LoadShard(w.session.Store, key); result != nil && w.present(result.Objects()) {
		w.session.Store.Use(store.Name(store.Shards, key))
		return result
	}
	return nil
}

// present reports whether the store holds all the objects. A thorough walk reads them.
func (w *walk) present(objects []digest.Digest) bool {
	if w.thorough {
		return w.session.Store.CheckObjects(objects)
	}
	return !slices.ContainsFunc(objects, func(object digest.Digest) bool { return !w.session.Store.UseObject(object) })
}
