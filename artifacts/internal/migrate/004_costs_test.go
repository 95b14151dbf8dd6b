package migrate

import (
	"testing"

	"github.com/kingmaker/kingmaker/manifest"
)

func TestTheCostsOfEarlierBuildsAreInferred(t *testing.T) {
	engine := []manifest.Input{{Role: "engine"}}
	for name, c := range map[string]struct {
		recipe               string
		old                  manifest.Manifest
		engineTime, training bool
	}{
		"games played":     {"selfplay", manifest.Manifest{Seconds: 5}, true, false},
		"rescoring":        {"positions", manifest.Manifest{Inputs: engine}, true, false},
		"plain positions":  {"positions", manifest.Manifest{Seconds: 5000}, false, false},
		"a net":            {"net", manifest.Manifest{}, false, true},
		"a quick command":  {"command", manifest.Manifest{Seconds: 1}, false, false},
		"a longer command": {"command", manifest.Manifest{Seconds: 3600}, false, true},
	} {
		c.old.Code.Package = "recipes/" + c.recipe
		if m := WithCosts(&c.old); (m.EngineSeconds > 0) != c.engineTime || m.Training != c.training {
			t.Errorf("%s has %v s of engine time, and is a training: %v", name, m.EngineSeconds, m.Training)
		}
	}
}
