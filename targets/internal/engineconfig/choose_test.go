package engineconfig_test

import (
	"os"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// planOf returns the plan of a workspace that has a folder src and a program named program.
func planOf(t *testing.T, config string) *plan.Plan {
	t.Helper()
	w := &artifacts.Workspace{Root: t.TempDir()}
	if err := os.Mkdir(w.Abs("src"), 0o777); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{plan.ConfigName: config, "program": "#!/bin/sh\n", "src/Makefile": ""} {
		if err := os.WriteFile(w.Abs(name), []byte(text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	catalog := &plan.Catalog{Artifacts: []*plan.Artifact{{Name: "engine", Table: engineconfig.Table}}}
	cfg, err := plan.LoadConfig(w, catalog, nil)
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.New(w, catalog, cfg, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const (
	built     = "engines.mine.dir = 'src'\n"
	readyMade = "engines.rival.path = './program'\n"
	another   = "engines.third.path = './program'\n"
)

func TestTheWorkspacesOwnEngine(t *testing.T) {
	for _, c := range []struct{ config, given, want string }{
		{"", "", "squire"},
		{readyMade, "", "rival"},
		{built + readyMade, "", "mine"},
		{built + readyMade, "@HEAD~2", "mine@HEAD~2"},
		{built, "squire", "squire"},
		{readyMade + another, "", "say which engine is meant, rival or third"},
		{"engine = 'third'\n" + built + another, "", "third"},
	} {
		got, err := engineconfig.OrOwn(planOf(t, c.config), c.given)
		if err != nil {
			got, _, _ = strings.Cut(err.Error(), ";")
		}
		if got != c.want {
			t.Errorf("%q in\n%sgives %q, want %q", c.given, c.config, got, c.want)
		}
	}
}

func TestTheSidesOfAMatch(t *testing.T) {
	options := map[string]string{"Hash": "1"}
	for _, c := range []struct {
		config string
		sides  engineconfig.Sides
		want   string
	}{
		{built + readyMade, engineconfig.Sides{Baseline: "rival"}, "mine against rival"},
		{readyMade + another, engineconfig.Sides{Baseline: "rival"}, "third against rival"},
		{readyMade, engineconfig.Sides{CandidateOptions: options}, "rival against rival"},
		{built, engineconfig.Sides{Baseline: "bundled"}, "mine against squire@bundled"},
		{readyMade, engineconfig.Sides{Baseline: "rival"}, "name the engine that is to meet rival"},
		{readyMade, engineconfig.Sides{}, "no earlier version to meet"},
		{readyMade, engineconfig.Sides{Baseline: "HEAD"}, "not built from a dir in a git repository"},
	} {
		d := &plan.Declaration{Plan: planOf(t, c.config), Stage: &artifacts.Stage{Name: "gate"}}
		candidate, baseline, err := engineconfig.ChooseSides(d, c.sides)
		got := strings.TrimSuffix(candidate.Name+" against "+baseline.Name+"@"+baseline.Revision, "@")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v in\n%sgives %q, want %q", c.sides, c.config, got, c.want)
		}
	}
}

func TestFindSaysWhatIsWrong(t *testing.T) {
	p := planOf(t, built+"engines.lost.dir = 'gone'\nengines.empty.timeout = 1\n")
	for name, want := range map[string]string{
		"lost":           "kingmaker.toml:2: engines.lost.dir: gone is not a folder",
		"empty":          "it needs path",
		"mien":           `did you mean "mine"`,
		"HEAD~1":         "is a git revision",
		"./src":          "is a folder",
		"./src/no-there": "does not exist",
	} {
		if _, err := engineconfig.Find(p, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", name, err, want)
		}
	}
}
