package budget_test

import (
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/results/improveresult"
	"github.com/kingmaker/kingmaker/internal/tuning/budget"
)

var engines = map[string]improveresult.Costs{
	"quick":       {Workers: 2, Game: 0.08, Score: 1e-5, Trial: 0.005, Build: 3, Setup: 15, Explained: 768, Probed: 300, Evaluations: 80},
	"dear builds": {Workers: 2, Game: 0.2, Score: 2e-4, Trial: 2, Build: 4, Setup: 200, Explained: 768, Probed: 400, Curved: 80, Evaluations: 90},
	"slow":        {Workers: 2, Game: 2, Score: 0.01, Trial: 0.1, Setup: 90, Explained: 384, Probed: 6, Evaluations: 5},
}

func TestAPlanFillsItsTimeAndNoMore(t *testing.T) {
	for name, costs := range engines {
		for _, minutes := range []float64{10, 20, 47, 600} {
			if share := budget.New(costs, minutes, budget.Played{}).Seconds / 60 / minutes; share < 0.8 || share > 1 {
				t.Errorf("the plan of %g minutes for the engine %q takes %.2f of them", minutes, name, share)
			}
		}
	}
}

func TestMoreMinutesLeaveTheEarlierRounds(t *testing.T) {
	for name, costs := range engines {
		short, long := budget.New(costs, 20, budget.Played{}).Rounds, budget.New(costs, 60, budget.Played{}).Rounds
		last := len(short) - 1
		if last < 2 || len(long) <= len(short) || !slices.Equal(short[:last], long[:last]) {
			t.Errorf("%s: %v became %v", name, short, long)
		}
	}
}

func TestDearBuildsAreRationed(t *testing.T) {
	quick, dear := budget.New(engines["quick"], 20, budget.Played{}).Rounds[0], budget.New(engines["dear builds"], 20, budget.Played{}).Rounds[0]
	if quick.ProbeParameters != 0 || dear.ProbeParameters == 0 || dear.ProbeParameters > 100 {
		t.Errorf("the first rounds are %+v and %+v", quick, dear)
	}
}

func TestLaterRoundsFollowTheGamesThatWerePlayed(t *testing.T) {
	costs := engines["quick"]
	planned, slowed := budget.New(costs, 20, budget.Played{}), budget.New(costs, 20, budget.Played{Selfplay: []float64{2 * costs.Game}})
	if slowed.Rounds[0] != planned.Rounds[0] || slowed.Pairs != planned.Pairs/2 || 2*slowed.Rounds[1].Games > planned.Rounds[1].Games+planned.Rounds[1].Games/10 {
		t.Errorf("with games twice as slow, %+v became %+v", planned, slowed)
	}
}

func TestTheLastMatchIsNeverShallowAndAsDeepAsItsTimeAllows(t *testing.T) {
	costs := engines["quick"]
	costs.Limit = engineio.Limit{Nodes: 500}
	for i := range 5 {
		costs.Deeper = append(costs.Deeper, improveresult.Game{Limit: engineio.Limit{Nodes: 1000 << i}, Seconds: 0.15 * float64(int(1)<<i)})
	}
	for _, want := range []struct {
		minutes, matchGame float64
		nodes              int64
		pairs              int
	}{{0.5, 0, 4000, 30}, {3, 0, 4000, 57}, {20, 0, 4000, 380}, {60, 0, 8000, 570}, {60, 0.16, 4000, 570}, {600, 0, 16000, 2850}} {
		plan := budget.New(costs, want.minutes, budget.Played{Match: want.matchGame})
		if plan.Limit.Nodes != want.nodes || plan.Pairs < want.pairs-1 || plan.Pairs > want.pairs {
			t.Errorf("%+v: the last match is %d pairs at %s", want, plan.Pairs, plan.Limit)
		}
	}
}

// The costs are those of Typhoon, whose `eval` takes 60 ms.
func TestASlowScoreDoesNotOverrunTheTime(t *testing.T) {
	costs := improveresult.Costs{Workers: 2, Game: 2, Score: 0.06, Trial: 0.4, Build: 1, Setup: 116, Probed: 202, Curved: 160, Evaluations: 42}
	for _, minutes := range []float64{8, 20} {
		if share := budget.New(costs, minutes, budget.Played{}).Seconds / 60 / minutes; share > 1.25 {
			t.Errorf("the plan of %g minutes takes %.2f of them", minutes, share)
		}
	}
}
