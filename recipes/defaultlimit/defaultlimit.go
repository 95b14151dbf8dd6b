// Package defaultlimit chooses the search limit for an engine that was given none: one that the engine obeys.
//
// It reads the engine, and writes the limit as the output "limit".
package defaultlimit

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Params name the engine, and how much a search should cost.
type Params struct {
	Engine engineio.Settings `from:"engine"`
	Nodes  int64             `from:"nodes"`
}

// Recipe tries the engine.
var Recipe = recipe.New("defaultlimit", run)

func run(ctx context.Context, job recipe.Job, p Params) error {
	engine := engineio.New(p.Engine, job, job.Scratch)
	defer func() { _ = engine.Close() }()
	limit, err := engine.ObeyedLimit(ctx, p.Nodes)
	if err != nil {
		return err
	}
	job.Check("limit", recipe.Pass, "it obeys "+limit.String())
	return jsonfile.Write(job, "limit", limit, jsonfile.Style{})
}
