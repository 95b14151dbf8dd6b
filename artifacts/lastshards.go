package artifacts

// This file finds the shards of a stage's last build, whatever their keys.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

func (j *job) LastShards() (shards []recipe.StoredShard, _ error) {
	last := j.node.outcome.Previous
	if last == nil || j.node.stage.Force || last.Code.Package != j.manifest.Code.Package {
		return nil, nil
	}
	if result := record.LoadStage(j.session.Store, last.Key); result != nil {
		for _, key := range result.Shards {
			shard := j.node.walk.storedShard(key)
			if shard == nil {
				continue
			}
			shard, err := j.node.migrations().Shard(result, shard)
			if err != nil {
				return nil, err
			}
			shards = append(shards, recipe.StoredShard{Key: shard.Work.Key, Args: shard.Work.Args, Engine: shard.Work.Engine})
		}
	}
	if len(shards) < last.Shards && (last.NotRepeatable != "" || !sameEngine(last, j.manifest)) {
		return nil, fmt.Errorf("the store has lost %d of the %d shards of the last build, which cannot be made again and would drop out of the output; "+
			"copy the output elsewhere to keep it, and then run with --force", last.Shards-len(shards), last.Shards)
	}
	return shards, nil
}

// sameEngine compares the inputs of two builds, and the settings of their engine.
func sameEngine(a, b *manifest.Manifest) bool {
	settings := func(m *manifest.Manifest) map[string]manifest.Value {
		params := maps.Clone(m.Params)
		maps.DeleteFunc(params, func(name string, _ manifest.Value) bool { return !strings.HasPrefix(name, "engine.") })
		return params
	}
	sameFile := func(x, y manifest.Input) bool { return x.Content() == y.Content() }
	return maps.Equal(settings(a), settings(b)) && slices.EqualFunc(a.Inputs, b.Inputs, sameFile)
}
