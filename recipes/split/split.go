// Package split cuts a dataset, in order, into parts of so many rows.
//
// It reads the input "data", and writes numbered files in the folder output "parts".
package split

import (
	"context"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/dataset"
)

// Params are the settings of a split.
type Params struct {
	dataset.Layout
	Rows   int64  `key:"rows" default:"1000000" min:"1" help:"How many rows each part but the last has."`
	Prefix string `from:"prefix"` // precedes the number in each name
	Suffix string `from:"suffix"` // follows the number in each name; .zst or .gz compresses
}

// Recipe splits.
var Recipe = recipe.New("split", run).Having(recipe.Traits{Remake: recipe.Cheap, HashedLate: dataset.Role})

// maxParts stops a mistyped size from filling a folder with millions of files.
const maxParts = 10000

func run(ctx context.Context, job recipe.Job, p Params) error {
	set, rows := dataset.Of(job, p.Layout), int64(0)
	dealer := &dataset.Dealer{Set: set, Part: func(i int) (string, int64) {
		return fmt.Sprint("parts/", p.Prefix, i+1, p.Suffix), p.Rows
	}}
	err := set.Each(ctx, func(row []byte) error {
		if rows/p.Rows == maxParts {
			return fmt.Errorf("%d rows a part would make more than %d files; allow more rows", p.Rows, maxParts)
		}
		rows++
		return dealer.Write(row)
	})
	if err != nil {
		return err
	}
	if rows == 0 {
		job.Warn("there are no rows, so the only part is empty")
	}
	job.Count("rows", rows)
	job.Count("parts", int64(max(dealer.Parts, 1)))
	return dealer.Finish(1)
}
