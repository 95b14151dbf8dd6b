package migrate

import (
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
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
		if m := Manifest(&c.old); (m.EngineSeconds > 0) != c.engineTime || m.Training != c.training {
			t.Errorf("%s has %v s of engine time, and is a training: %v", name, m.EngineSeconds, m.Training)
		}
	}
}

func TestOnlyObservedFilesThatBothBuildsHaveAreCompared(t *testing.T) {
	file := func(name, content string, observed bool) manifest.Input {
		in := manifest.Input{Role: "engine", Name: name, Observed: observed}
		in.Digest = digest.OfString(content)
		return in
	}
	program, weights := file("mine", "1", false), file(".observed/weights", "1", true)
	for name, c := range map[string]struct {
		now  []manifest.Input
		same bool
	}{
		"more is observed now":   {[]manifest.Input{program, weights, file(".observed/libm.so", "1", true)}, true},
		"less is observed now":   {[]manifest.Input{program}, true},
		"other weights":          {[]manifest.Input{program, file(".observed/weights", "2", true)}, false},
		"another program":        {[]manifest.Input{file("mine", "2", false), weights}, false},
		"one more declared file": {[]manifest.Input{program, file("net", "1", false), weights}, false},
	} {
		if got := sameFiles([]manifest.Input{program, weights}, c.now, "engine"); got != c.same {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
