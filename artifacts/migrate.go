package artifacts

// This file gives the migrations what they need to know of a stage.

import (
	"context"

	"github.com/kingmaker/kingmaker/artifacts/internal/migrate"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

func (n *node) migrations() *migrate.Stage {
	return &migrate.Stage{
		Dir: n.session.Dir, Survey: &n.session.survey, Cache: n.cache(), Name: n.stage.Name, Recipe: n.stage.Recipe, Secret: n.stage.Secret,
		Previous: n.outcome.Previous, LookOnly: n.lookOnly(), Find: n.findStored, Candidates: n.candidates,
	}
}

// migrate brings stored engine time under the keys that the job will ask for.
func (j *job) migrate(ctx context.Context) error {
	if j.replay != nil || j.node.stage.Force || j.session.Aside != "" {
		return nil
	}
	j.migration = &migrate.Job{
		Stage: j.node.migrations(), Draft: j.manifest, Files: j.node.files, Memos: j.memos, Describe: j.describeTask, Stored: j.packer.Add,
	}
	return j.migration.ConvertBuilds(ctx)
}

// describeTask returns the record, as yet without a result, of a task of some recipe or service.
func (j *job) describeTask(id string, task recipe.Task) (*record.Shard, error) {
	b := j.newBatch(recipe.Batch{Uses: task.Uses, EngineTime: &recipe.EngineTime{Service: recipe.Service(id)}})
	work, err := b.workOf(task, b.keyOf(task))
	return &record.Shard{Work: work, Reads: b.Used.Engines().Reads()}, err
}
