package artifacts

// This file decides which results a workspace takes from the shared cache, and which it sends.

import (
	"context"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/migrate"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/sharedcache"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// cache returns the shared cache if the stage may use it, or nil.
func (n *node) cache() *sharedcache.Cache {
	if n.stage.Private {
		return nil
	}
	return n.session.cache
}

// mayFetch reports whether what is known of the stage may come from the shared cache.
func (n *node) mayFetch() bool {
	return !n.lookOnly() && (n.stage.Engine == nil || n.session.workspace.Cache.Engines) && n.cache().Usable()
}

// fetchStage returns the shared cache's result for a draft, with all that it needs now in the store, or nil.
func (n *node) fetchStage(ctx context.Context, draft *manifest.Manifest) *record.Stage {
	if !n.mayFetch() {
		return nil
	}
	result := n.session.cache.FetchStage(ctx, n.stage.Name, draft)
	if result == nil || n.migrations().Superseded(result) {
		return nil
	}
	n.outcome.Reason += "; from the shared cache"
	return result
}

// Pushed says what Push did.
type Pushed = sharedcache.Pushed

// Push uploads what the cache lacks of the graph's present results, or with a
// nil graph of every result in the store. With verify it also downloads what the
// cache has of them, and replaces what is damaged.
func (w *Workspace) Push(ctx context.Context, g *Graph, verify bool) (Pushed, error) {
	s, err := w.join(ctx)
	if err != nil {
		return Pushed{}, err
	}
	defer s.close()
	var keys []digest.Digest
	var outcomes []Outcome
	if g == nil {
		keys = record.StageKeys(s.Store)
	} else if outcomes, err = w.Status(ctx, g); err != nil {
		return Pushed{}, err
	}
	var unbuilt []string
	for _, o := range outcomes {
		if o.Manifest == nil || record.LoadStage(s.Store, o.Manifest.Key) == nil {
			unbuilt = append(unbuilt, o.Name+": the store has no result for its present inputs; build it first")
		} else {
			keys = append(keys, o.Manifest.Key)
		}
	}
	pushed, err := sharedcache.New(ctx, s.Dir, w.Cache, s.observer).Push(ctx, keys, migrate.Secrets(w.Secret), verify)
	pushed.Skipped = slices.Sorted(slices.Values(append(pushed.Skipped, unbuilt...)))
	return pushed, err
}
