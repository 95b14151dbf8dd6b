package elo

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"testing"

	"pgregory.net/rapid"
)

func TestChanceAgreesWithTryingEverySign(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := Pairs(rapid.SliceOfN(rapid.IntRange(0, 3), 5, 5).Draw(t, "pairs"))
		narrow, asGood := p[1]+p[3], 0
		for signs := range uint(1) << p.unlevel() {
			if won := bits.OnesCount(signs) + bits.OnesCount(signs>>narrow); won >= p[3]+2*p[4] {
				asGood++
			}
		}
		if want := float64(asGood) / float64(int(1)<<p.unlevel()); math.Abs(p.Chance()-want) > 1e-6 {
			t.Fatalf("the chance is %v, want %v", p.Chance(), want)
		}
	})
}

func TestLongMatchesAgreeWithTheNormalApproximation(t *testing.T) {
	p := Pairs{365, 16618, 36229, 16974, 390}
	near(t, "the chance", p.Chance(), 1-*p.Estimate().LOS, 0.0005)
}

func TestAPassHasItsWholeIntervalAhead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		most := rapid.SampledFrom([]int{3, 30, 3000}).Draw(t, "most")
		p := Pairs(rapid.SliceOfN(rapid.IntRange(0, most), 5, 5).Draw(t, "pairs"))
		for !p.Passes() { // The narrowest pass is the one that might not.
			p[3]++
		}
		if lower := p.Estimate().Lower95; lower != nil && *lower < 0.5 {
			t.Fatalf("%v passes with LOWER95 %v", p, *lower)
		}
	})
}

// pairsOf returns the distribution of pairs when White scores edge more than Black, and the
// candidate gain more than the baseline, in games that are not drawn.
func pairsOf(draws, edge, gain float64) (q shares) {
	game := func(lead float64) [3]float64 {
		return [3]float64{(1 - draws) * (1 - lead) / 2, draws, (1 - draws) * (1 + lead) / 2}
	}
	for i, white := range game(gain + edge) {
		for j, black := range game(gain - edge) {
			q[i+j] += white * black
		}
	}
	return q
}

func (q shares) draw(random *rand.Rand) int {
	lot := random.Float64()
	for outcome, share := range q {
		lot -= share
		if lot < 0 {
			return outcome
		}
	}
	return 2
}

// drawRates gives CI the time for all of them.
func drawRates(t *testing.T) []float64 {
	if os.Getenv("CI") == "true" && !testing.Short() {
		return []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}
	}
	t.Log("skipping seven of ten draw rates, which CI=true runs")
	return []float64{0, 0.5, 0.9}
}

func TestEqualEnginesSeldomPass(t *testing.T) {
	const matches, longest = 6000, 200
	random := rand.New(rand.NewPCG(1, 1))
	worst := 0
	for i, draws := range drawRates(t) {
		q := pairsOf(draws, 0.6*float64(i%2), 0)
		var passes [longest]int
		for range matches {
			var p Pairs
			for n := range passes {
				p[q.draw(random)]++
				if p.Passes() {
					passes[n]++
				}
			}
		}
		for n, passed := range passes {
			worst = max(worst, passed)
			if passed > matches*3/100 || n+1 < minPairs && passed > 0 {
				t.Errorf("with %g of games drawn, %d of %d matches of %d pairs pass", draws, passed, matches, n+1)
			}
		}
	}
	t.Logf("at worst %.2f%% pass", 100*float64(worst)/matches)
	if worst < matches*2/100 {
		t.Errorf("at most %d of %d pass, so the test is stricter than it says", worst, matches)
	}
}

// pairsAt returns the distribution for a candidate that gains exactly so much.
func pairsAt(draws, elo float64, model string) shares {
	low, high := -1.0, 1.0
	for range 50 {
		mean, variance := pairsOf(draws, 0, (low+high)/2).moments()
		gain := (mean - 0.5) / math.Sqrt(2*variance) * normalisedUnit
		if model == "logistic" {
			gain = ofScore(mean)
		}
		if gain < elo {
			low = (low + high) / 2
		} else {
			high = (low + high) / 2
		}
	}
	return pairsOf(draws, 0, low)
}

// Only an acceptance passes, so a match that is cut short takes no more risk than the whole test.
func TestSPRTKeepsItsRisks(t *testing.T) {
	const matches = 2000
	random := rand.New(rand.NewPCG(2, 2))
	for _, draws := range drawRates(t) {
		span := 150 * (1 - draws) // Draws bound what a candidate can gain.
		for _, test := range []SPRT{
			{0, 200 * math.Sqrt(1-draws), 0.05, 0.05, "normalised"}, {-70, 30, 0.05, 0.1, "normalised"},
			{0, span, 0.05, 0.05, "logistic"}, {-span, 0, 0.02, 0.1, "logistic"},
		} {
			known := map[Pairs]Decision{}
			often := func(elo float64, wrong Decision) (share float64) {
				q := pairsAt(draws, elo, test.Model)
				for range matches {
					var p Pairs
					for decision := Undecided; decision == Undecided; {
						p[q.draw(random)]++
						decision = known[p]
						if decision == "" {
							decision = test.Try(p).Decision
							known[p] = decision
						}
						if decision == wrong {
							share += 1.0 / matches
						}
					}
				}
				return share
			}
			alpha, beta := often(test.Elo0, Accepted), often(test.Elo1, Rejected)
			t.Logf("draws %g, %+v: alpha %.3f, beta %.3f", draws, test, alpha, beta)
			within := func(seen, stated float64) bool { return seen <= stated+2.5*math.Sqrt(stated*(1-stated)/matches) }
			if !within(alpha, test.Alpha) || !within(beta, test.Beta) {
				t.Errorf("with %g of games drawn, %+v wrongly accepts %.3f and rejects %.3f", draws, test, alpha, beta)
			}
		}
	}
}
