// Package preprocessed writes positions with their result and their place in the game.
//
// It reads the input "games" or "fens", and writes the output "preprocessed".
package preprocessed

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
var Recipe = recipe.Sharded("preprocessed", func(ctx context.Context, job recipe.Job, p Params) error {
	return shallowguess.Write(ctx, job, shallowguess.Preprocessed, p.Window, nil)
}, shallowguess.Shard)
