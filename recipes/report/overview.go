// The top of the page, and the data checks of all stages.

package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

func addHeading(p *page, w *workspace) {
	for _, s := range w.built() {
		p.Latest = slices.MaxFunc([]time.Time{p.Latest, s.Manifest.Started, s.Placed}, time.Time.Compare)
		if s.outdated() {
			p.Outdated = append(p.Outdated, s.Name)
		}
	}
	p.Sources = sources(w)
}

// A check is a data check, or with no name a warning.
type check struct {
	Stage, Name, Status, Detail string
	Mark                        mark
}

func addChecks(p *page, w *workspace) {
	checks, passed := 0, 0
	outdated := false
	for _, s := range w.built() {
		for _, c := range s.Manifest.Checks {
			p.Checks = append(p.Checks, check{s.Name, c.Name, c.Status, c.Detail, s.Mark()})
			checks++
			if c.Status == string(recipe.Pass) {
				passed++
			}
			outdated = outdated || s.outdated()
		}
		warnings := slices.Clone(s.Manifest.Warnings)
		if reason := s.Manifest.NotRepeatable; reason != "" {
			warnings = append(warnings, "not repeatable: "+reason)
		}
		for _, warning := range warnings {
			p.Checks = append(p.Checks, check{Stage: s.Name, Status: string(recipe.Warn), Detail: warning, Mark: s.Mark()})
		}
	}
	rank := map[string]int{string(recipe.Fail): -2, string(recipe.Warn): -1}
	slices.SortStableFunc(p.Checks, func(a, b check) int { return rank[a.Status] - rank[b.Status] })
	if checks > 0 {
		t := tile{fmt.Sprintf("%d of %d", passed, checks), "data checks passed", "checks", tone(passed == checks, "warn")}
		if outdated {
			t.Label, t.Tone = t.Label+", some out of date", "stale"
		}
		p.Tiles = append(p.Tiles, t)
	}
}

// tone returns the class of something that went well, or else otherwise.
func tone(well bool, otherwise string) string {
	if well {
		return "pass"
	}
	return otherwise
}
