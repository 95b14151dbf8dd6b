package artifacts

// This file keeps out of the store the outputs that are big and cheap to make again.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"syscall"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// DefaultMaxCopy is Workspace.MaxCopy unless the user says otherwise.
const DefaultMaxCopy = 64_000_000

// A Copy is a user's choice of whether the store holds a copy of a stage's outputs.
type Copy int

// The choices.
const (
	CopyByRecipe Copy = iota
	CopyAlways
	CopyNever
)

// copyLimit returns the size of outputs above which the store holds no copy.
func (n *node) copyLimit() int64 {
	switch remake := n.stage.Recipe.Traits.Remake; {
	case n.stage.Copy == CopyAlways, n.stage.Copy == CopyByRecipe && remake == recipe.Dear:
		return math.MaxInt64
	case n.stage.Copy == CopyNever, remake == recipe.FromShards:
		return -1
	case n.session.workspace.MaxCopy != nil:
		return *n.session.workspace.MaxCopy
	}
	return DefaultMaxCopy
}

// forgetCopiedShards drops the records of the shards that only served a copy of the outputs, which is not kept after all.
// Their objects are left to gc, which alone can tell whether another result shares them.
func (j *job) forgetCopiedShards(result *record.Stage) {
	result.FromShards = j.node.stage.Recipe.Traits.Remake == recipe.FromShards
	needed, dropped := map[digest.Digest]bool{}, map[digest.Digest]bool{}
	for _, object := range result.Objects() {
		needed[object] = true
	}
	for _, key := range j.computedShards {
		if shard := record.LoadShard(j.session.Store, key); shard != nil && !needed[shard.Out.Digest] {
			dropped[key] = true
			j.session.Store.Remove(store.Name(store.Shards, key))
		}
	}
	result.Shards = slices.DeleteFunc(result.Shards, func(key digest.Digest) bool { return dropped[key] })
}

// remake restores outputs of which the store has no copy, by running the recipe, on the result's own shards if those hold them.
func (n *node) remake(ctx context.Context, m *manifest.Manifest) error {
	j := n.newJob(m)
	defer j.cleanUp()
	if n.result.FromShards {
		j.replay = append([]digest.Digest{}, n.result.Shards...)
	}
	again, err := j.run(ctx)
	switch {
	case ctx.Err() != nil || errors.Is(err, syscall.ENOSPC):
		return cmp.Or(ctx.Err(), err)
	case err != nil || !slices.Equal(again.Manifest.Outputs, m.Outputs):
		return fmt.Errorf("%w: what it holds does not give the outputs again", store.ErrDamaged)
	}
	return n.publish(ctx, Restored, m, j.outputs.Temps())
}
