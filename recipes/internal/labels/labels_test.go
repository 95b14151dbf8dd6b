package labels

import (
	"testing"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A tally is a Reporter that keeps counts.
type tally struct {
	recipe.Reporter
	counts map[string]int64
}

func (r *tally) Count(name string, n int64) { r.counts[name] += n }

// censusOf counts won games: ten rows for each score beside 0, and so many with 0 itself.
func censusOf(zeros int) *Census {
	var c Census
	for score := int16(1); score <= nearZero; score++ {
		for range 10 {
			c.Add(score, 1, true)
			c.Add(-score, 0, true)
		}
	}
	for range zeros {
		c.Add(0, 1, true)
	}
	return &c
}

func TestAZeroIsNoScoreOnlyWhereItIsFarTooCommon(t *testing.T) {
	for zeros, want := range map[int]float64{12: 0.25, 100: 1} {
		r := &tally{counts: map[string]int64{}}
		mix, err := censusOf(zeros).Mix(r, "data", 0.25)
		if got := mix.ResultWeight(0, true); err != nil || got != want || mix.ResultWeight(5, true) != 0.25 {
			t.Errorf("among %d zeros, a zero's result weighs %v, want %v (%v)", zeros, got, want, err)
		}
		if r.counts["labelled_by_result_alone"] != mix.Unscored {
			t.Errorf("%d rows are unscored, and the counts are %v", mix.Unscored, r.counts)
		}
	}
}

func TestAMissingResultHasNoWeight(t *testing.T) {
	var c Census
	c.Add(30, 0, false)
	r := &tally{counts: map[string]int64{}}
	if mix, err := c.Mix(r, "data", 0.5); err != nil || mix.ResultWeight(30, false) != 0 || r.counts["labelled_by_score_alone"] != 1 {
		t.Errorf("got %+v, %v and %v", mix, err, r.counts)
	}
	if _, err := c.Mix(r, "data", 1); err == nil {
		t.Error("results alone were accepted as the labels of rows that have none")
	}
}
