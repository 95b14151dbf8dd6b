package bisection

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/kingmaker/kingmaker/internal/results/elo"
)

const (
	commits   = 32
	mostPairs = 10_000
)

// simulate searches builds of the given strengths. A fifth of their games are draws, as between weak engines at a few nodes.
func simulate(random *rand.Rand, strength func(build int) float64) (s *Search, played int) {
	s = NewSearch(commits + 1)
	for ; s.Verdict() == Undecided && played < mostPairs; played += 16 {
		span := s.Next()
		score := 1 / (1 + math.Pow(10, (strength(span.Older)-strength(span.Newer))/400))
		draws := 0.4 * min(score, 1-score)
		var pairs elo.Pairs
		for range 16 {
			halves := 0
			for range 2 {
				if luck := random.Float64(); luck < score-draws/2 {
					halves += 2
				} else if luck < score+draws/2 {
					halves++
				}
			}
			pairs[halves]++
		}
		s.Add(span, pairs)
	}
	return s, played
}

func TestALossOf30EloIsFound(t *testing.T) {
	const searches = 96
	random := rand.New(rand.NewPCG(1, 1))
	found, pairs := 0, 0
	for i := range searches {
		culprit := 1 + i%commits
		s, played := simulate(random, func(build int) float64 { return -30 * float64(min(build/culprit, 1)) })
		pairs += played
		if s.Verdict() == Found && s.Likeliest() == culprit {
			found++
		}
	}
	t.Logf("found %d of %d, in %d pairs on average", found, searches, pairs/searches)
	// A gate of the usual 200 pairs for every commit would miss such a loss half of the time.
	if found < searches*19/20 || pairs/searches > commits*200/2 {
		t.Errorf("found %d of %d, in %d pairs on average", found, searches, pairs/searches)
	}
}

func TestNoCommitIsBlamedWithoutCause(t *testing.T) {
	const searches = 40
	for name, c := range map[string]struct {
		strength func(build int) float64
		want     Verdict
	}{
		"level":  {func(int) float64 { return 0 }, NotWorse},
		"gains":  {func(build int) float64 { return 2 * float64(build) }, NotWorse},
		"spread": {func(build int) float64 { return -4 * float64(build) }, SpreadOut},
	} {
		random := rand.New(rand.NewPCG(2, 2))
		verdicts, pairs := map[Verdict]int{}, 0
		for range searches {
			s, played := simulate(random, c.strength)
			verdicts[s.Verdict()]++
			pairs += played
		}
		t.Logf("%s: %v, in %d pairs on average", name, verdicts, pairs/searches)
		if verdicts[Found] > searches/20 || verdicts[c.want] < searches*8/10 {
			t.Errorf("%s: the verdicts are %v", name, verdicts)
		}
	}
}

func TestALossAmongGainsIsFound(t *testing.T) {
	const searches, culprit = 40, 20
	random := rand.New(rand.NewPCG(3, 3))
	found := 0
	for range searches {
		s, _ := simulate(random, func(build int) float64 { return 1.5*float64(build) - 100*float64(build/culprit) })
		if s.Verdict() == Found && s.Likeliest() == culprit {
			found++
		}
	}
	if found < searches*19/20 {
		t.Errorf("found %d of %d", found, searches)
	}
}
