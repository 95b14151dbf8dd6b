package show

// This file prints what two engines solved.

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/suiteresult"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Suite prints the totals, and the positions that were gained or lost.
var Suite = printerOf(func(c *call.Call, o artifacts.Outcome, r suiteresult.Result) {
	name := DeclaredPath(o, "result")
	text := fmt.Sprintf("\n%s against %s, %s\n", r.Candidate, r.Baseline, r.Limit) + suiteTotals(r) +
		suiteChanges(r, "gained", suiteresult.Position.Gained, name) + suiteChanges(r, "lost", suiteresult.Position.Lost, name)
	if r.Total.Gained != r.Total.Lost {
		text += fmt.Sprintf("Equal engines would differ at least this much with probability %.3f (sign test).\n", r.SignTest)
	}
	c.Printf("%s", terminal.Clean(text))
})

func suiteTotals(r suiteresult.Result) string {
	rows := []string{"suite\tpositions\tcandidate\tbaseline\tgained\tlost\tcandidate nodes\tbaseline nodes"}
	add := func(name string, t suiteresult.Totals) {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d\t%s\t%s", name, t.Positions,
			t.Candidate.Solved, t.Baseline.Solved, t.Gained, t.Lost, suiteNodes(t.Candidate), suiteNodes(t.Baseline)))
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
func suiteChanges(r suiteresult.Result, label string, changed func(suiteresult.Position) bool, file string) string {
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

func suiteNodes(side suiteresult.Side) string {
	if side.Unreported > 0 {
		return "not reported"
	}
	return terminal.Number(side.Nodes)
}
