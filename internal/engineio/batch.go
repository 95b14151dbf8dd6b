package engineio

// This file tells the graph what an engine needs of a batch.

import (
	"cmp"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// RunIn makes the engine one that the batch's shards run, on so many jobs and with that limit, which may be none.
func (s Settings) RunIn(batch *recipe.Batch, jobs int, limit Limit) {
	batch.Uses = append(batch.Uses, s.Role)
	batch.Limit = min(s.Processes(jobs), cmp.Or(batch.Limit, s.Processes(jobs)))
	batch.Cores = max(batch.Cores, s.Threads())
	batch.Timed = batch.Timed || limit.Timed()
}
