package artifacts

// This file is where a stage turns to the migrations.

import (
	"context"

	"github.com/kingmaker/kingmaker/artifacts/internal/migrate/earlier"
	"github.com/kingmaker/kingmaker/artifacts/internal/migrate/enginetime"
	"github.com/kingmaker/kingmaker/artifacts/internal/migrate/programs"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

// earlierSource returns where the stage may look for what earlier releases stored.
func (n *node) earlierSource() earlier.Source {
	source := earlier.Source{Survey: &n.session.survey, Store: n.session.Store, Stage: n.stage.Name}
	if !n.stage.Private && n.session.cache.Usable() {
		source.Cache = n.session.cache
	}
	return source
}

// earlierProgram is nil unless the stage runs a user's program. Other stages' keys hold Kingmaker's code.
func (n *node) earlierProgram() *programs.Stage {
	if !n.stage.Recipe.Traits.UserProgram {
		return nil
	}
	return &programs.Stage{
		Dir: n.session.Dir, Source: n.earlierSource(), Params: n.stage.Recipe.Params, Secret: n.stage.Secret,
		Previous: n.outcome.Previous, LookOnly: n.lookOnly(),
		Find: func(ctx context.Context, draft *manifest.Manifest) *record.Stage {
			if result := n.walk.stored(draft.Key); result != nil {
				return result
			}
			return n.fetchStage(ctx, draft)
		},
	}
}

// convertEngineTime puts what earlier releases stored for the stage's engines under the present keys.
func (j *job) convertEngineTime(ctx context.Context) error {
	n := j.node
	if j.replay != nil || n.stage.Force || j.session.Aside != "" {
		return nil
	}
	j.earlier = enginetime.NewStage(enginetime.Host{
		Draft: j.manifest, Params: n.stage.Recipe.Params, Files: n.files, Source: n.earlierSource(), Memos: j.memos,
		Describe: j.describeTask, Stored: j.packer.Add,
	})
	return j.earlier.ConvertBuilds(ctx)
}

// describeTask returns the record, as yet without a result, of a task of some recipe or service.
func (j *job) describeTask(id string, task recipe.Task) (*record.Shard, error) {
	b := j.newBatch(recipe.Batch{Uses: task.Uses, EngineTime: &recipe.EngineTime{Service: recipe.Service(id)}})
	work, err := b.workOf(task, b.keyOf(task))
	return &record.Shard{Work: work, Reads: b.Used.Engines().Reads()}, err
}
