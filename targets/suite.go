package targets

// This file declares suite, and prints its result.

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/suiteresult"
	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/recipes/suite"
)

type suiteSettings struct {
	Input  []string     `key:"input" help:"The EPD files, folders or globs whose bm and am operations are the tests. The default is the bundled suite."`
	Sides  sides        `key:",inline"`
	Params suite.Params `key:",inline"`
}

var suiteTable = table[suiteSettings]("suite")

func init() {
	register(artifact{
		name: "suite", aliases: []string{"suite.json"}, table: suiteTable, args: "[EPD...]",
		summary: "Run test suites on a changed engine and its baseline, and list the positions gained and lost",
		example: "kingmaker suite wac.epd --depth 8 --baseline HEAD",
		flags: slices.Concat(sideFlags("suite"), searchFlags("suite")[:3], []flag{
			{name: "positions", key: "suite.positions", help: "take only the first `N` positions of each file"},
		}),
		prepare: prepareSuite, declare: declareSuite, inAll: configured, show: showSuite,
	})
}

func prepareSuite(c *call) error {
	if len(c.args) > 0 {
		c.setOwn("input", c.args...)
	}
	return c.replaceLimit("suite")
}

func declareSuite(d *declaration) error {
	s := suiteTable.of(d)
	candidate, baseline, err := d.chooseSides(s.Sides)
	if err != nil {
		return err
	}
	if len(s.Input) == 0 {
		d.embeddedInput("suites", sample.SuiteName, sample.SuiteName, sample.Suite)
	}
	d.namedInput("suites", s.Input...)
	for i, in := range d.stage.Inputs {
		d.stage.Inputs[i].Name = path.Base(in.Name) // Moving a suite changes nothing.
	}
	s.Params.Limit = s.Params.Limit.Or(suiteLimit)
	s.Params.Candidate, s.Params.Baseline = d.bothEngines(candidate, baseline)
	d.output("result", "suite/suite.json")
	d.recipe(suite.Recipe.With(d.section(), s.Params))
	return nil
}

func showSuite(c *call, o artifacts.Outcome) error {
	name := o.Manifest.Outputs[0].Path
	file, err := os.Open(c.workspace.Abs(name))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	r, err := suiteresult.Read(file)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("\n%s against %s, %s\n", r.Candidate, r.Baseline, r.Limit) + suiteTotals(r) +
		suiteChanges(r, "gained", suiteresult.Position.Gained, name) + suiteChanges(r, "lost", suiteresult.Position.Lost, name)
	if r.Total.Gained != r.Total.Lost {
		text += fmt.Sprintf("Equal engines would differ at least this much with probability %.3f (sign test).\n", r.SignTest)
	}
	c.printf("%s", terminal.Clean(text))
	return nil
}

func suiteTotals(r *suiteresult.Result) string {
	rows := []string{"suite\tpositions\tcandidate\tbaseline\tgained\tlost\tcandidate nodes\tbaseline nodes"}
	add := func(name string, t suiteresult.Totals) {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d\t%s\t%s", name, t.Positions,
			t.Candidate.Solved, t.Baseline.Solved, t.Gained, t.Lost, terminal.Number(t.Candidate.Nodes), terminal.Number(t.Baseline.Nodes)))
	}
	for _, s := range r.Suites {
		add(s.Name, s.Total)
	}
	if len(r.Suites) > 1 {
		add("total", r.Total)
	}
	return suiteColumns(rows)
}

// suiteChanges lists the first few positions that changed one way. The file has them all.
func suiteChanges(r *suiteresult.Result, label string, changed func(suiteresult.Position) bool, file string) string {
	const most = 10
	var rows []string
	for _, s := range r.Suites {
		for _, p := range s.Positions {
			if changed(p) {
				rows = append(rows, fmt.Sprintf("%-6s\t%s\t%.40s\t%s\tcandidate %s\tbaseline %s", label, s.Name, p.ID, p.Task(), p.Candidate.Move, p.Baseline.Move))
			}
		}
	}
	if len(rows) > most {
		return suiteColumns(rows[:most]) + fmt.Sprintf("  and %d more %s, in %s\n", len(rows)-most, label, file)
	}
	return suiteColumns(rows)
}

// suiteColumns indents rows, and aligns their cells, which tabs divide.
func suiteColumns(rows []string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(w, "  "+row) // Writing to memory cannot fail.
	}
	_ = w.Flush()
	return text.String()
}
