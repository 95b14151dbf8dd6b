// Package training writes the quiet positions of games as ShallowGuess's run-length text.
//
// It reads the input "games", "fens", "preprocessed" or "static", less the games
// that the optional input "held" lists, and writes the output "training".
package training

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
var Recipe = recipe.Sharded("training", func(ctx context.Context, job recipe.Job, p Params) error {
	held, err := shallowguess.LoadHeld(job)
	if err != nil {
		return err
	}
	return shallowguess.Write(ctx, job, shallowguess.Training, p.Window, held)
}, shallowguess.Shard)
