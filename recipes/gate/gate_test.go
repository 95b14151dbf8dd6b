package gate

import (
	"maps"
	"testing"

	"github.com/kingmaker/kingmaker/internal/settings"
)

// An engine that runs out of time forfeits, so a match that was lost that way
// must not be restored once the engine is given longer.
func TestTimeoutsEnterTheKeysOfAMatchAndItsPairs(t *testing.T) {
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
		for key, values := range map[string][2]any{"match": {before, after}, "pair": {before.task(false), after.task(false)}} {
			if differ := !maps.Equal(settings.Flatten("", values[0]), settings.Flatten("", values[1])); differ != c.counts {
				t.Errorf("%s changes the key of a %s: %t, want %t", name, key, differ, c.counts)
			}
		}
	}
}
