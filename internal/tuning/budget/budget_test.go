package budget_test

import (
	"slices"
	"testing"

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
			if share := budget.New(costs, minutes).Seconds / 60 / minutes; share < 0.8 || share > 1 {
				t.Errorf("the plan of %g minutes for the engine %q takes %.2f of them", minutes, name, share)
			}
		}
	}
}

func TestMoreMinutesLeaveTheEarlierRounds(t *testing.T) {
	for name, costs := range engines {
		short, long := budget.New(costs, 20).Rounds, budget.New(costs, 60).Rounds
		last := len(short) - 1
		if last < 2 || len(long) <= len(short) || !slices.Equal(short[:last], long[:last]) {
			t.Errorf("%s: %v became %v", name, short, long)
		}
	}
}

func TestDearBuildsAreRationed(t *testing.T) {
	quick, dear := budget.New(engines["quick"], 20).Rounds[0], budget.New(engines["dear builds"], 20).Rounds[0]
	if quick.ProbeParameters != 0 || dear.ProbeParameters == 0 || dear.ProbeParameters > 100 {
		t.Errorf("the first rounds are %+v and %+v", quick, dear)
	}
}

func TestLaterRoundsFollowTheGamesThatWerePlayed(t *testing.T) {
	costs := engines["quick"]
	planned, slowed := budget.New(costs, 20), budget.New(costs, 20, 2*costs.Game)
	if slowed.Rounds[0] != planned.Rounds[0] || slowed.Pairs != planned.Pairs/2 || 2*slowed.Rounds[1].Games > planned.Rounds[1].Games+planned.Rounds[1].Games/10 {
		t.Errorf("with games twice as slow, %+v became %+v", planned, slowed)
	}
}
