// Package training writes the quiet positions of games as ShallowGuess's run-length text.
//
// It reads the input "games", "fens", "preprocessed" or "static", less the games
// that the optional input "held" lists, and writes the output "training".
package training

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/forms"
)

// Params choose the positions of each game.
type Params struct {
	forms.Window `key:",inline"`
}

// Recipe writes the text.
var Recipe = recipe.Sharded(func(ctx context.Context, job recipe.Job, p Params) error {
	held, err := forms.LoadHeld(job)
	if err != nil {
		return err
	}
	return forms.Write(ctx, job, forms.Training, p.Window, held)
}, forms.Shard)
