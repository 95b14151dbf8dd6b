// Package static writes the quiet positions of games, each with a label.
//
// It reads the input "games", "fens" or "preprocessed", and writes the output "static".
package static

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/shallowguess"
)

// Params choose the positions of each game.
type Params struct {
	shallowguess.Window `key:",inline"`
}

// Recipe writes the text.
var Recipe = recipe.Sharded("static", func(ctx context.Context, job recipe.Job, p Params) error {
	return shallowguess.Write(ctx, job, shallowguess.Static, p.Window, nil)
}, shallowguess.Shard)
