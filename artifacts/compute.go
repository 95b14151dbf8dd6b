package artifacts

// This file runs a stage that nothing stored can stand in for.

import (
	"context"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/publish"
	"github.com/kingmaker/kingmaker/artifacts/internal/sharedcache"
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
		if err := n.session.Store.PutRecord(name, result); err != nil {
			return j.keepWorkDir(err)
		}
		n.session.Store.Remove(store.Name(store.Checkpoints, draft.Key))
		if n.stage.Force {
			sharedcache.MarkCorrupt(n.session.Store, name)
		}
	}
	return n.publish(ctx, Built, result.Manifest, j.outputs.Temps())
}

func (n *node) places() *publish.Stage {
	return &publish.Stage{
		Dir: n.session.Dir, Name: n.stage.Name, Outputs: n.stage.placed(), Config: n.stage.Config, Contradicts: n.stage.Contradicts,
		Force: n.stage.Force, UserProgram: n.stage.Recipe.Traits.UserProgram, ReadManifest: n.readManifest,
		Notice: func(text string) { n.session.observer.Notice(n.stage.Name, text) },
	}
}

// publish puts temporary files, listed by output name, in place, and settles the stage.
func (n *node) publish(ctx context.Context, state State, m *manifest.Manifest, temps map[string]string) error {
	if err := n.places().Publish(ctx, string(state), m, temps); err != nil {
		return err
	}
	n.settle(state, m)
	return n.migrations().Published(m, n.stage.Outputs)
}
