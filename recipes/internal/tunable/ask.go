// An engine's scores under any values, as shards ask for them.

package tunable

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

// The counts that a Scorer keeps.
const (
	EvaluationsCount = "evaluations"
	// TrialsCount counts the lists of values, each of which is a start of the engine and may be a build.
	TrialsCount = "trials"
)

// A Scorer starts the engine once for each list of values.
type Scorer struct {
	Engine  Engine
	Scoring engineio.Scoring
	Set     *params.Set
	Shard   *recipe.Shard
	// Limit, if set, bounds the time that the engine may take once it is built.
	Limit func(context.Context) (context.Context, context.CancelFunc)
}

// In returns the scorer as package probe takes it.
func (s Scorer) In(ctx context.Context) probe.Engine {
	return func(values []float64, positions []*chess.Position) (engineio.Scores, error) {
		s.Shard.Count(TrialsCount, 1)
		s.Shard.Count(EvaluationsCount, int64(len(positions)))
		session, err := s.Engine.Start(ctx, s.Shard, s.Set, values)
		if err != nil {
			return engineio.Scores{}, err
		}
		defer func() { _ = session.Close() }() // The worker removes its folder in any case.
		ctx := ctx
		if s.Limit != nil {
			var cancel context.CancelFunc
			ctx, cancel = s.Limit(ctx)
			defer cancel()
		}
		return session.Scores(ctx, s.Scoring, positions)
	}
}
