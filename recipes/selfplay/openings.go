package selfplay

// This file varies the openings beyond what package play draws.

import (
	"context"
	"encoding/json"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
)

// plyCounts are the numbers of random plies that games take in turn.
type plyCounts []int

// MarshalJSON writes a single number as it is configured, without brackets.
func (p plyCounts) MarshalJSON() ([]byte, error) {
	if len(p) == 1 {
		return json.Marshal(p[0])
	}
	return json.Marshal(append([]int{}, p...))
}

// genfens is the kind of opening that the engine itself makes.
const genfens = "genfens"

// fensPerRun is fixed, since an engine's nth opening may depend on how many were asked for.
const fensPerRun = 32

// A fenRun is the openings of the last run of genfens, which a worker keeps for its next games.
type fenRun struct {
	seed     uint32
	openings []chess.Position
}

// generated returns the engine's own opening for the game of that number.
func generated(ctx context.Context, w recipe.Worker, session *engineio.Session, seed uint64, number int) (play.Opening, error) {
	last, err := recipe.Keep(w, genfens, func() (*fenRun, error) { return &fenRun{}, nil })
	if err != nil {
		return play.Opening{}, err
	}
	// As in OpenBench, seeds are as far apart as the openings that they start. Some engines read them into a signed int.
	runSeed := (play.Random(genfens, seed, 0).Uint32() + uint32((number-1)/fensPerRun*fensPerRun)) & (1<<31 - 1)
	if last.openings == nil || last.seed != runSeed {
		var book recipe.File
		if books := w.Files().Inputs("book"); len(books) > 0 {
			book = books[0]
		}
		if last.openings, err = session.GenFens(ctx, fensPerRun, runSeed, book); err != nil {
			return play.Opening{}, err
		}
		last.seed = runSeed
	}
	return play.Opening{FEN: last.openings[(number-1)%fensPerRun%len(last.openings)].FEN()}, nil
}
