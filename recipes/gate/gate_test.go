package gate

import (
	"maps"
	"testing"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
)

// An engine that runs out of time forfeits, so a match that was lost that way
// must not be restored once the engine is given longer.
func TestTimeoutsEnterTheKeyOfAMatch(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Params)
		counts bool
	}{
		"candidate's search_timeout": {func(p *Params) { p.Candidate.SearchTimeout = 5 }, true},
		"baseline's timeout":         {func(p *Params) { p.Baseline.Timeout = 5 }, true},
		"max_processes":              {func(p *Params) { p.Candidate.MaxProcesses = 5 }, false},
	} {
		var before, after Params
		c.change(&after)
		if differ := !maps.Equal(settings.Flatten("", before), settings.Flatten("", after)); differ != c.counts {
			t.Errorf("%s changes the key of a match: %t, want %t", name, differ, c.counts)
		}
	}
}

func TestTheBlockIsOpenBenchs(t *testing.T) {
	p := Params{Conditions: play.Conditions{Limit: engineio.Limit{Clock: "8+0.08"}}, SPRT: elo.SPRT{Elo1: 5, Alpha: 0.05, Beta: 0.1, Model: "normalised"}}
	p.Candidate.Options = map[string]string{"hash": "16", "Threads": "1", "Other": "2"}
	m := &elo.Match{Pairs: elo.Pairs{34, 54, 63, 64, 74}, Wins: 212, Draws: 244, Losses: 122}
	m.Add(2, 2, p.SPRT)
	want := `Elo   | 55.58 +- 27.65 (95%)
SPRT  | 8+0.08s Threads=1 Hash=16MB
LLR   | 1.30 (-2.25, 2.89) [0.00, 5.00]
Games | N: 580 W: 214 L: 122 D: 244
Penta | [34, 54, 63, 64, 75]
`
	if got := block(m, [2]play.Side{{Engine: p.Candidate, Limit: p.Conditions.Limit}, {Limit: p.Conditions.Limit}}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
