package show

// This file prints what a book kept.

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Book prints how many openings passed, and why the others did not.
func Book(c *call.Call, o artifacts.Outcome) error {
	text, err := c.Workspace.ReadStored(o.Manifest, "summary")
	if err != nil {
		return err
	}
	var s bookresult.Summary
	if err := json.Unmarshal(text, &s); err != nil {
		return err
	}
	number := func(n int) string { return terminal.Number(int64(n)) }
	row := func(label, text string) { c.Printf("  %-11s %s\n", label, terminal.Clean(text)) }
	c.Printf("%s: %s of %s positions passed (%.1f%%)\n", terminal.Clean(s.Book), number(s.Passed), number(s.Analysed), 100*float64(s.Passed)/float64(max(1, s.Analysed)))
	var failed, limits []string
	for _, failure := range s.Failed {
		failed = append(failed, number(failure.N)+" "+strings.Replace(failure.Reason, "_", " ", 1))
	}
	for _, engine := range s.Engines {
		limits = append(limits, engine.Name+" at "+engine.Limit)
	}
	row("failed", strings.Join(failed, ", "))
	row("engines", strings.Join(limits, ", "))
	row("thresholds", fmt.Sprintf("min_eval %d (%s), max_eval %d, max_diff %d", s.MinEval, s.MinRule, s.MaxEval, s.MaxDiff))
	if s.Analysed < s.Positions {
		row("not done", number(s.Positions-s.Analysed)+" positions, which the next run searches")
	} else if builds := c.Workspace.History(o.Name + ":search"); len(builds) > 0 {
		row("engine time", call.Seconds(builds[0].Manifest.EngineSeconds))
	}
	row("written to", o.Manifest.Outputs[0].Path)
	return nil
}
