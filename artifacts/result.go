package artifacts

// This file finds the stored results that a walk can rely on.

import (
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// stored returns a stage's result if it can be restored, or nil.
func (w *walk) stored(key digest.Digest) *record.Stage {
	if result := record.LoadStage(w.session.Store, key); result != nil && w.present(result.Objects()) {
		return result
	}
	return nil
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
