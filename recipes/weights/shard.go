// The engine's work.

package weights

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

type action string

const (
	// scoreBase answers with Evals, and with Yes if they treat the colours alike.
	scoreBase action = "score"
	// tryGroup answers Yes if all the tables are inert.
	tryGroup action = "group"
	examine  action = "examine"
	// findPairing looks for the first table's counterparts, in it and in the others.
	findPairing action = "pair"
)

// A task's input is the set of parameters.
type task struct {
	Engine  tunable.Engine
	Scoring engineio.Scoring
	Do      action
	Tables  []params.Table
	Step    float64
}

type answer struct {
	Yes     bool          `json:",omitempty"`
	Fault   string        `json:",omitempty"`
	Evals   []int32       `json:",omitempty"`
	Finding probe.Finding `json:",omitzero"`
	Pairing probe.Pairing `json:",omitempty"`
}

// A baseline is the engine's scores with its own values, which each worker takes once.
type baseline struct {
	scores engineio.Scores
	took   time.Duration
}

func shard(ctx context.Context, s *recipe.Shard, t task) error {
	set := new(params.Set)
	if err := json.Unmarshal(s.Inputs[0], set); err != nil {
		return err
	}
	a, err := t.answer(ctx, s, set)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil && (t.Do != scoreBase || !strings.Contains(err.Error(), engineio.ErrCrashed.Error())) {
		// Only a crash shows that the probe build is at fault; a time-out may be the machine's. An error while starting keeps no type.
		return err
	} else if err != nil {
		a.Fault = err.Error()
	}
	// The engine's name is not in the key.
	a.Finding.Fault = strings.TrimPrefix(a.Finding.Fault, "engine "+t.Engine.Settings.Name+": ")
	out, err := json.Marshal(a)
	s.Out = append(s.Out, out...)
	return err
}

func (t task) answer(ctx context.Context, s *recipe.Shard, set *params.Set) (a answer, _ error) {
	scorer := tunable.Scorer{Engine: t.Engine, Scoring: t.Scoring, Set: set, Shard: s}
	base, err := recipe.Keep(s, "baseline", func() (*baseline, error) { return takeBaseline(ctx, scorer) })
	if err != nil {
		return a, err
	}
	// A changed constant may well make the engine hang, and its usual time-outs would make each such one cost a minute.
	scorer.Limit = func(ctx context.Context) (context.Context, context.CancelFunc) {
		return context.WithTimeout(ctx, 3*time.Second+8*base.took)
	}
	examiner := probe.NewExaminer(scorer.In(ctx), set, t.Scoring, base.scores)
	switch t.Do {
	case scoreBase:
		a.Evals, a.Yes = base.scores.Evals, examiner.ColoursAreEqual()
	case tryGroup:
		a.Yes = examiner.AllInert(t.Tables)
	case examine:
		a.Finding = examiner.Examine(t.Tables[0])
	case findPairing:
		a.Pairing = examiner.FindPairing(t.Tables[0], t.Step, t.Tables[1:])
	}
	return a, nil
}

// takeBaseline counts nothing, since which shard does it depends on the number of jobs.
func takeBaseline(ctx context.Context, scorer tunable.Scorer) (*baseline, error) {
	var began time.Time
	scorer.Shard = &recipe.Shard{Worker: scorer.Shard.Worker}
	scorer.Limit = func(ctx context.Context) (context.Context, context.CancelFunc) {
		began = time.Now()
		return ctx, func() {}
	}
	positions, _ := probe.TrialPositions(scorer.Scoring)
	scores, err := scorer.In(ctx)(scorer.Set.Values(), positions)
	return &baseline{scores, time.Since(began)}, err
}
