package bookresult

import "testing"

func TestAnOpeningFailsByTheFirstRuleThatItBreaks(t *testing.T) {
	for _, c := range []struct {
		minRule string
		answers []Answer
		want    string
	}{
		{"any", []Answer{{Score: 80}, {Score: 40}}, ""},
		{"any", []Answer{{Score: -100}, {Score: -90}}, ""},
		{"all", []Answer{{Score: 80}, {Score: 40}}, BelowMinEval},
		{"any", []Answer{{Score: 79}, {Score: 70}}, BelowMinEval},
		{"any", []Answer{{Score: -101}, {Score: 0}}, AboveMaxEval},
		{"any", []Answer{{Score: 90}, {Score: 3, Mate: true}}, AboveMaxEval},
		// The engines agree on the size, but not on who is ahead.
		{"any", []Answer{{Score: 90}, {Score: -90}}, AboveMaxDiff},
		{"any", []Answer{{Score: 500}, {NoScore: true}}, NoScore},
	} {
		rules := Rules{MinEval: 80, MaxEval: 100, MaxDiff: 40, MinRule: c.minRule}
		if got := rules.Judge(c.answers); got != c.want {
			t.Errorf("under %s, %+v gives %q, want %q", c.minRule, c.answers, got, c.want)
		}
	}
}
