// Package blend shuffles the files of a dataset together, into parts of equal size, perhaps by weight.
//
// It reads the input "data", or with weights "data_1", "data_2" and so on.
// It writes files named from 1 in the folder output "parts".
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
	Parts   int       `key:"parts" default:"2" min:"1" max:"10000" help:"How many files to write."`
	Weights []float64 `key:"weights" min:"0" help:"The share of the positions that each entry of data gives, such as [3, 1]."`
	Rows    int64     `key:"rows" min:"0" help:"How many rows to write in all, drawn at random; 0 means as many as the weights allow."`
	// Names has each weight's entry of data, for messages.
	Names  []string `hash:"-"`
	Suffix string   `from:"suffix"` // follows the number in each name; .zst or .gz compresses
}

// Recipe blends.
var Recipe = recipe.New("blend", func(ctx context.Context, job recipe.Job, p Params) error {
	job.Count("parts", int64(p.Parts))
	var sample *dataset.Sample
	if len(p.Weights) > 0 || p.Rows > 0 {
		var err error
		if sample, err = p.sampler(ctx, job); err != nil {
			return err
		}
	}
	return p.Shuffle(ctx, job, sample, p.Parts, func(i int) string { return fmt.Sprint("parts/", i+1, p.Suffix) })
}).Having(recipe.Traits{Remake: recipe.Cheap})
