// Package training writes games in ShallowGuess's four forms of text: "fens", "preprocessed",
// "static" and "training".
//
// Each recipe reads the input "games", or one that is named for an earlier form, and
// writes the output that is named for its own.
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

// NoParams is empty: every position is written.
type NoParams struct{}

// FENs lists the tags and every position of each game, as pgn-extract -Wfen does.
var FENs = recipe.Sharded("fens", func(ctx context.Context, job recipe.Job, _ NoParams) error {
	return shallowguess.Write(ctx, job, shallowguess.FENs, shallowguess.Window{}, nil)
}, shallowguess.Shard)

// Preprocessed writes positions with their result and their place in the game.
var Preprocessed = recipe.Sharded("preprocessed", func(ctx context.Context, job recipe.Job, p Params) error {
	return shallowguess.Write(ctx, job, shallowguess.Preprocessed, p.Window, nil)
}, shallowguess.Shard)

// Static writes the quiet positions, each with a label.
var Static = recipe.Sharded("static", func(ctx context.Context, job recipe.Job, p Params) error {
	return shallowguess.Write(ctx, job, shallowguess.Static, p.Window, nil)
}, shallowguess.Shard)

// Recipe writes the quiet positions as run-length text, less the games that the optional input "held" lists.
var Recipe = recipe.Sharded("training", func(ctx context.Context, job recipe.Job, p Params) error {
	held, err := shallowguess.LoadHeld(job)
	if err != nil {
		return err
	}
	return shallowguess.Write(ctx, job, shallowguess.Training, p.Window, held)
}, shallowguess.Shard)
