package generations

import (
	"testing"

	"github.com/kingmaker/kingmaker/internal/results/elo"
)

func TestWhichRoundsAreKept(t *testing.T) {
	for _, c := range []struct {
		name             string
		won, level, lost int
		want             bool
	}{
		{"ahead", 6, 20, 4, true},
		{"behind by less than an error", 4, 20, 6, true},
		{"behind by more", 1, 20, 9, false},
		{"the same play", 0, 30, 0, false},
	} {
		var m elo.Match
		for halves, pairs := range map[[2]int]int{{2, 2}: c.won, {2, 0}: c.level, {0, 0}: c.lost} {
			for range pairs {
				m.Add(halves[0], halves[1], elo.SPRT{})
			}
		}
		if got := (Params{KeepUnlessBehind: true}).keeps(m); got != c.want {
			t.Errorf("%s: kept is %v", c.name, got)
		}
		if (Params{}).keeps(m) {
			t.Errorf("%s: it is kept where only a pass should be", c.name)
		}
	}
}
