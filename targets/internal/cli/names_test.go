package cli_test

// These tests stand a later release, with a target, a command and a key of its own, on today's command line.

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/kingmaker/kingmaker/internal" // Code digests need the sources.
	"github.com/kingmaker/kingmaker/internal/recipe"
	_ "github.com/kingmaker/kingmaker/recipes" // And these.
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/cli"
	"github.com/kingmaker/kingmaker/targets/internal/commands"
	"github.com/kingmaker/kingmaker/targets/internal/declare"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type plotSettings struct {
	Title string `key:"title"`
	Wide  bool   `key:"wide"`
}

var plotTable = plan.NewTable[plotSettings]("plot")

var later = call.NewRegistry(
	[]call.Target{declare.Engine, declare.Features, declare.Selfplay, declare.Shuffle, {
		Name: "plot", Table: plotTable, InAll: plan.Configured, Flags: []call.Flag{{Name: "title", Key: "plot.title"}},
		Declare: func(d *plan.Declaration) error {
			title := plotTable.Of(d).Title
			d.Output("plot", "plot/plot.txt")
			d.SetRecipe(recipe.Bound{Package: "plot", Params: title, Traits: recipe.Traits{Code: []string{}}, Run: func(_ context.Context, job recipe.Job) error {
				out, err := job.Create("plot")
				if err == nil {
					_, err = out.Write([]byte("built in" + title))
				}
				return err
			}})
			return nil
		},
	}},
	[]call.Command{cli.Help, commands.Graph, {Name: "publish", Run: func(_ context.Context, c *call.Call) error {
		c.Printf("the command ran")
		return nil
	}}},
)

func stage(name, output string) string {
	return "[stages." + name + "]\ncmd = ['sh', '-c', 'echo mine > {output}']\noutputs = ['" + output + "']\n"
}

func TestUsersKeepTheirNames(t *testing.T) {
	for name, c := range map[string]struct {
		config, line string
		// says is in the output or the error, and file, if any, then holds text.
		says, file, text string
	}{
		"nobody has it":         {"", "plot", "built", "out/plot/plot.txt", "built in"},
		"nor the command's":     {"", "publish", "the command ran", "", ""},
		"a stage":               {stage("plot", "out/plot/plot.txt"), "plot", "built", "out/plot/plot.txt", "mine\n"},
		"a stage as an input":   {stage("plot", "a.txt"), "shuffle plot", "built", "out/shuffle/shuffled.txt", "mine\n"},
		"a stage and a command": {stage("publish", "a.txt"), "publish", "built", "a.txt", "mine\n"},
		"its help":              {stage("publish", "a.txt"), "help publish", "a stage of your own", "", ""},
		"the target's flag":     {stage("plot", "a.txt"), "plot --title x", "has no flag --title", "", ""},
		"the target's table":    {stage("plot", "a.txt") + "[plot]\nwide = true", "plot", "rename the stage", "", ""},
		"a stage's output":      {stage("chart", "out/plot/plot.txt"), "chart", "built", "out/plot/plot.txt", "mine\n"},
		"a file":                {"", "shuffle ./plot --output a.txt", "built", "a.txt", "a file\n"},
		"a file without ./":     {"", "shuffle plot --output a.txt", "built", "a.txt", "a file\n"},
		"an engine":             {"[engines.plot]\npath = '/bin/sh'", "graph selfplay --set selfplay.engine=plot", "selfplay <- /bin/sh", "", ""},
		"an instance":           {"[shuffle.plot]\ndata = './plot'", "shuffle:plot", "built", "out/shuffle-plot/shuffled", "a file\n"},
		"an instance and a key": {"[plot.wide]\ntitle = '!'", "plot:wide", "built", "out/plot-wide/plot.txt", "built in!"},
		"a released name":       {stage("shuffle", "a.txt"), "shuffle", "that name is taken", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			files := map[string]string{plan.ConfigName: c.config}
			if c.text == "a file\n" {
				files["plot"] = c.text
			}
			for name, text := range files {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			var said strings.Builder
			err := cli.Dispatch(t.Context(), &call.Call{Out: &said, Stdout: &said, Stderr: &said, Registry: later}, append(strings.Fields(c.line), "-C", dir))
			if err != nil {
				said.WriteString(err.Error())
			}
			if text, _ := os.ReadFile(filepath.Join(dir, c.file)); !strings.Contains(said.String(), c.says) || string(text) != c.text {
				t.Errorf("%s holds %q, and it said:\n%s", c.file, text, said.String())
			}
		})
	}
}
