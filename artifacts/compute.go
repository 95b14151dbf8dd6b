package artifacts

// This file runs a stage that nothing stored can stand in for.

import (
	"context"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/manifest"
)

func (n *node) compute(ctx context.Context, draft *manifest.Manifest) error {
	if n.stage.Recipe.Traits.UserProgram && n.mustAsk() {
		if err := n.ask(ctx); err != nil {
			return err
		}
	}
	select {
	case n.walk.running <- struct{}{}:
		defer func() { <-n.walk.running }()
	case <-ctx.Done():
		return ctx.Err()
	}
	n.began = time.Now()
	n.session.observer.Started(n.stage.Name, n.outcome.Reason)
	return n.runJob(ctx, draft)
}

// runJob runs the recipe once. If it is forced, the next push overwrites what the shared cache has of the result.
func (n *node) runJob(ctx context.Context, draft *manifest.Manifest) error {
	j := n.newJob(draft)
	defer j.cleanUp()
	result, err := j.run(ctx)
	n.outcome.Findings, n.outcome.Shards = j.findings, j.shards
	if err != nil {
		return j.keepWorkDir(err)
	}
	// The result is stored first, so that a crash from here on costs no computing.
	n.result = result
	if !n.stage.Volatile {
		name := store.Name(store.Stages, result.Manifest.Key)
		if err := n.session.store.PutRecord(name, result); err != nil {
			return j.keepWorkDir(err)
		}
		if n.stage.Recipe.Traits.UserProgram {
			_ = n.session.store.WriteFile(watchedName(draft)) // The store has just taken a larger file.
		}
		n.session.store.Remove(store.Name(store.Checkpoints, draft.Key))
		if n.stage.Force {
			n.session.spoil(name)
		}
	}
	return n.publish(ctx, Built, result.Manifest, j.temps())
}
