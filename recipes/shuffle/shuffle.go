// Package shuffle joins the files of a dataset, with their rows in a seeded random order.
//
// It reads the input "data" and writes the output "shuffle".
package shuffle

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/dataset"
)

// Params are the settings of a shuffle.
type Params struct{ dataset.Mix }

// Recipe shuffles.
var Recipe = recipe.New("shuffle", func(ctx context.Context, job recipe.Job, p Params) error {
	return p.Shuffle(ctx, job, nil, 1, func(int) string { return "shuffle" })
}).Having(recipe.Traits{Remake: recipe.Cheap, HashedLate: dataset.Role})
