// Package fens lists the tags and every position of each game, as pgn-extract -Wfen does.
//
// It reads the input "games", and writes the output "fens".
package fens

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/shallowguess"
)

// Params is empty: every position is written.
type Params struct{}

// Recipe writes the text.
var Recipe = recipe.Sharded("fens", func(ctx context.Context, job recipe.Job, _ Params) error {
	return shallowguess.Write(ctx, job, shallowguess.FENs, shallowguess.Window{}, nil)
}, shallowguess.Shard)
