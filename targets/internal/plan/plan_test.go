package plan_test

// These tests plan a small catalog of their own, since plan knows no particular target.

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type stepSettings struct {
	Data   []string `key:"data"`
	Output string   `key:"output"`
	Lacks  string   `key:"lacks"`
}

var idle = recipe.New("plantest", func(context.Context, recipe.Job, struct{}) error { return nil })

// step is a target that reads its key data, and writes out/NAME/NAME.txt or its key output.
func step(name string) *plan.Artifact {
	table := plan.NewTable[stepSettings](name)
	return &plan.Artifact{
		Name: name, Aliases: []string{name + ".txt"}, Table: table,
		InAll: func(d *plan.Declaration) bool {
			if lacks := table.Of(d).Lacks; lacks != "" {
				return d.LeaveOut(lacks)
			}
			return plan.Configured(d)
		},
		Declare: func(d *plan.Declaration) error {
			s := table.Of(d)
			d.Input("data", s.Data...)
			if s.Output != "" {
				d.OutputAt("rows", s.Output)
			} else {
				d.Output("rows", name+"/"+name+".txt")
			}
			d.SetRecipe(idle.With(d.Section(), struct{}{}))
			return nil
		},
	}
}

var catalog = &plan.Catalog{Artifacts: []*plan.Artifact{step("mine"), step("sift")}, Commands: []string{"status"}}

// planned describes each stage that a word leads to, with its inputs, or else gives the error.
func planned(t *testing.T, config, word string, files ...string) string {
	t.Helper()
	w := &artifacts.Workspace{Root: t.TempDir()}
	for _, name := range append(files, plan.ConfigName) {
		if err := os.MkdirAll(filepath.Dir(w.Abs(name)), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(w.Abs(name), []byte(config), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := plan.LoadConfig(w, catalog, nil)
	if err != nil {
		return err.Error()
	}
	p, err := plan.New(w, catalog, cfg, nil)
	if err != nil {
		return err.Error()
	}
	if err := p.Want(word, true); err != nil {
		return err.Error()
	}
	graph, err := p.Graph()
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, stage := range graph.Stages() {
		var inputs []string
		for _, in := range stage.Inputs {
			inputs = append(inputs, in.Stage+in.Path)
		}
		parts = append(parts, stage.Name+"("+strings.Join(inputs, " ")+")")
	}
	for _, l := range p.LeftOut {
		parts = append(parts, "without "+l.Target+": "+l.Reason)
	}
	return strings.Join(parts, " ")
}

func TestNamesLeadToStages(t *testing.T) {
	for name, c := range map[string]struct {
		config, word, want string
		files              []string
	}{
		"a file's name":             {"", "sift.txt", "sift()", nil},
		"a target as an input":      {"sift.data = 'mine'", "sift", "mine() sift(mine)", []string{"mine"}},
		"a file of a target's name": {"sift.data = './mine'", "sift", "sift(mine)", []string{"mine"}},
		"a path under out":          {"sift.data = 'out/mine/mine.txt'", "sift", "mine() sift(mine)", nil},
		"a path that a key gives":   {"mine.output = 'a/b.txt'\nsift.data = 'a/*.txt'", "sift", "mine() sift(a/a.txt mine)", []string{"a/a.txt"}},
		"a glob over its own work":  {"sift.data = '*.txt'\nsift.output = 'b.txt'", "sift", "sift(a.txt)", []string{"a.txt"}},
		"an instance":               {"sift.data = 'mine'\nsift.fine.data = 'a'", "sift:fine", "sift:fine(a)", []string{"a"}},
		"all":                       {"sift.fine.data = 'a'", "all", "sift:fine(a)", []string{"a"}},
		"all, as listed":            {"targets = ['mine']\nsift.data = 'a'", "all", "mine()", []string{"a"}},
		"all, without one":          {"mine.lacks = 'no ore'\nsift.data = 'a'", "all", "sift(a) without mine: no ore", []string{"a"}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := planned(t, c.config, c.word, c.files...); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestWrongPlansNameTheCause(t *testing.T) {
	const stage = "cmd = ['true']\noutputs = ['a']\n"
	for name, c := range map[string]struct {
		config, word string
		says         []string
	}{
		"a misspelt target":  {"", "sitf", []string{`unknown target "sitf"`, "sift"}},
		"a misspelt key":     {"\nsift.dada = 'a'", "sift", []string{"kingmaker.toml:2", "data"}},
		"a missing file":     {"sift.data = 'gone'", "sift", []string{"kingmaker.toml:1", "sift.data", "gone"}},
		"a cycle":            {"sift.data = 'mine'\nmine.data = 'sift'", "sift", []string{"sift", "mine"}},
		"its own input":      {"sift.data = 'rows'\nsift.output = 'rows'", "sift", []string{"write over", "rows"}},
		"a command's name":   {"[stages.status]\n" + stage, "sift", []string{"rename the stage"}},
		"two with one file":  {"[stages.a]\n" + stage + "[stages.b]\n" + stage, "sift", []string{"both write a"}},
		"a target or a file": {"sift.data = 'mine'\nmine.data = 'gone'", "sift", []string{"write ./mine"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := planned(t, c.config, c.word, "rows", "mine")
			if strings.Contains(got, "()") || slices.ContainsFunc(c.says, func(part string) bool { return !strings.Contains(got, part) }) {
				t.Errorf("got %q, want an error with %q", got, c.says)
			}
		})
	}
}
