package elo

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// The expected values in the next two tests are those that fastchess publishes.
func TestPublishedElo(t *testing.T) {
	e := Pairs{34, 54, 63, 64, 75}.Estimate()
	near(t, "Elo", *e.Elo, 55.58, 0.005)
	near(t, "its error", *e.EloError, 27.65, 0.005)
	near(t, "nElo", *e.NElo, 57.94, 0.005)

	e = Pairs{332, 433, 498, 333, 334}.Estimate()
	near(t, "Elo", *e.Elo, -8.64, 0.005)
	near(t, "its error", *e.EloError, 10.33, 0.005)
	near(t, "nElo", *e.NElo, -9.17, 0.005)
	near(t, "LOS", *e.LOS, 0.0505, 0.00005)
}

func TestPublishedLLR(t *testing.T) {
	for _, c := range []struct {
		pairs           Pairs
		model           string
		elo0, elo1      float64
		want, tolerance float64
		decision        Decision
	}{
		{Pairs{365, 16618, 36229, 16974, 390}, "normalised", 0, 2, 2.25, 0.005, Undecided},
		{Pairs{127, 4883, 10712, 5150, 104}, "normalised", -1.75, 0.25, 3.01, 0.005, Accepted},
		{Pairs{0, 0, 0, 0, 5550}, "normalised", 0, 5, 111.8, 0.05, Accepted},
		{Pairs{223, 9863, 21279, 10037, 246}, "logistic", 0.5, 2.5, -3.07, 0.005, Rejected},
		{Pairs{871, 26175, 55983, 26678, 821}, "logistic", 0, 2, -4.98, 0.005, Rejected},
	} {
		trial := SPRT{c.elo0, c.elo1, 0.05, 0.05, c.model}.Try(c.pairs)
		near(t, "LLR", trial.LLR, c.want, c.tolerance)
		if trial.Decision != c.decision {
			t.Errorf("%v is %s, want %s", c.pairs, trial.Decision, c.decision)
		}
	}
	trial := SPRT{0, 5, 0.05, 0.1, "logistic"}.Try(Pairs{1, 1, 1, 1, 1})
	near(t, "the lower bound", trial.Lower, -2.251, 0.001)
	near(t, "the upper bound", trial.Upper, 2.890, 0.001)
}

func matchOf(pairs Pairs, test SPRT) Match {
	m := Match{Version: Version}
	for halves, count := range pairs {
		for range count {
			m.Add(halves/2, halves-halves/2, test)
		}
	}
	return m
}

func TestVerdicts(t *testing.T) {
	nonRegression := SPRT{-50, 0, 0.05, 0.05, "logistic"}
	for _, c := range []struct {
		pairs  Pairs
		test   SPRT
		passed bool
		reason string
		hasElo bool
	}{
		{Pairs{34, 54, 63, 64, 75}, SPRT{}, true, "under 0.1% of the time", true},
		{Pairs{10, 20, 30, 22, 12}, SPRT{}, false, "about 1300 more pairs would show it", true},
		{Pairs{12, 22, 30, 20, 10}, SPRT{}, false, "about 1300 more pairs would show it to be worse", true},
		{Pairs{10, 20, 30, 20, 10}, SPRT{}, false, "about 270 more pairs would show a difference of 20.8 Elo", true},
		{Pairs{0, 0, 0, 0, 6}, SPRT{}, true, "1.6% of the time", false},
		{Pairs{0, 0, 0, 6, 0}, SPRT{}, true, "1.6% of the time", false},
		{Pairs{0, 0, 0, 0, 5}, SPRT{}, false, "about 1 more pair would", false},
		{Pairs{0, 0, 1, 1, 2}, SPRT{}, false, "12.5% of the time", true},
		{Pairs{0, 1, 0, 0, 5}, SPRT{}, false, "3.1% of the time", true},
		{Pairs{0, 1, 2, 1, 0}, SPRT{}, false, "about 12 more pairs", true},
		{Pairs{0, 0, 50, 0, 0}, SPRT{}, false, "level", false},
		{Pairs{9, 0, 0, 0, 0}, SPRT{}, false, "it is worse", false},
		{Pairs{10, 20, 60, 20, 10}, nonRegression, true, "SPRT accepted", true},
		{Pairs{1, 2, 3, 2, 1}, nonRegression, false, "has not decided", true},
		{Pairs{34, 54, 63, 64, 75}, SPRT{0, 5, 0.05, 0.05, "normalised"}, false, "needs about 370 more pairs", true},
		{Pairs{0, 0, 0, 0, 4}, SPRT{0, 200, 0.49, 0.49, "logistic"}, false, "needs about 2 more pairs", false},
	} {
		m := matchOf(c.pairs, c.test)
		if m.Passed != c.passed || !strings.Contains(m.Reason, c.reason) || (m.Elo != nil) != c.hasElo {
			t.Errorf("%v: passed %v, %s; %s", c.pairs, m.Passed, m.Reason, m.Standing())
		}
	}
}

// Wald's expected length of a test of [0, 5] is 0.9 × 2.94 / (0.02035² / 2), or 12,800 pairs, and of [0, 1] 25 times that.
func TestAnSPRTThatHasJustBegunExpectsWaldsLength(t *testing.T) {
	for elo1, want := range map[float64]float64{5: 12_800, 1: 320_000} {
		for _, pairs := range []Pairs{{2, 3, 4, 3, 1}, {1, 3, 4, 3, 2}, {10, 20, 30, 20, 10}} {
			m := matchOf(pairs, SPRT{0, elo1, 0.05, 0.05, "normalised"})
			if math.Abs(float64(m.MorePairs)/want-1) > 0.04 {
				t.Errorf("%v under [0, %g] expects %d more pairs, want about %g", pairs, elo1, m.MorePairs, want)
			}
		}
	}
}

// Small and lopsided matches are where infinities would come from, and JSON has none.
func TestEveryMatchCanBeWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var pairs, mirrored Pairs
		for i, n := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 0, 0, 1, 2, 7, 4000}), 5, 5).Draw(t, "pairs") {
			pairs[i], mirrored[4-i] = n, n
		}
		elo0 := float64(rapid.IntRange(-200, 199).Draw(t, "elo0"))
		elo1 := float64(rapid.IntRange(int(elo0)+1, 200).Draw(t, "elo1"))
		model := rapid.SampledFrom([]string{"logistic", "normalised"}).Draw(t, "model")
		m := Match{Version: Version, Pairs: pairs}
		m.Add(1, 1, SPRT{elo0, elo1, 0.05, 0.05, model})
		mirrored[2]++

		data, err := json.Marshal(m)
		if err != nil {
			t.Fatal(err)
		}
		if back, err := ReadMatch(data); err != nil || !reflect.DeepEqual(back, m) {
			t.Fatalf("read back as %+v, %v", back, err)
		}
		if other := (SPRT{-elo1, -elo0, 0.05, 0.05, model}).Try(mirrored); math.Abs(other.LLR+m.SPRT.LLR) > 0.01 {
			t.Fatalf("LLR is %v, but %v from the other side", m.SPRT.LLR, other.LLR)
		}
	})
}

func TestBadBounds(t *testing.T) {
	for _, s := range []SPRT{{5, 0, 0.05, 0.05, ""}, {5, 5, 0.05, 0.05, ""}, {0, 5, 0, 0.05, ""}, {0, 5, 0.05, 0.7, ""}} {
		if s.Validate() == nil {
			t.Errorf("%+v is accepted", s)
		}
	}
}
