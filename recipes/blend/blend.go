// Package blend shuffles the files of a dataset together, into parts of equal size.
//
// It reads the input "data", and writes files named from 1 in the folder output "parts".
package blend

import (
	"context"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/dataset"
)

// Params are the settings of a blend.
type Params struct {
	dataset.Mix
	Parts  int    `key:"parts" default:"2" min:"1" max:"10000" help:"How many files to write."`
	Suffix string `from:"suffix"` // follows the number in each name; .zst or .gz compresses
}

// Recipe blends.
var Recipe = recipe.New(func(ctx context.Context, job recipe.Job, p Params) error {
	job.Count("parts", int64(p.Parts))
	return p.Shuffle(ctx, job, p.Parts, func(i int) string { return fmt.Sprint("parts/", i+1, p.Suffix) })
})
