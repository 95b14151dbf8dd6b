// The top of the page, and the data checks of all stages.

package report

import (
	"fmt"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

func addHeading(p *page, w *workspace) {
	for _, s := range w.built() {
		if s.Manifest.Started.After(p.Latest) {
			p.Latest = s.Manifest.Started
		}
		if s.State != "fresh" && s.State != "built" && s.State != "frozen" {
			p.Outdated = append(p.Outdated, s.Name)
		}
	}
	var sources []string
	for _, s := range w.targets("games") {
		for _, in := range s.Manifest.Inputs {
			switch {
			case in.Embedded:
				sources = append(sources, "the bundled sample of Squire's self-play")
			case in.Stage != "":
				sources = append(sources, in.Stage)
			default:
				sources = append(sources, path.Base(in.Path))
			}
		}
	}
	if len(sources) > 3 {
		sources = append(sources[:2], fmt.Sprintf("%d more files", len(sources)-2))
	}
	p.Sources = list(sources)
}

// A check is a data check, or with no name a warning.
type check struct{ Stage, Name, Status, Detail string }

func addChecks(p *page, w *workspace) {
	checks, passed := 0, 0
	for _, s := range w.built() {
		for _, c := range s.Manifest.Checks {
			p.Checks = append(p.Checks, check{s.Name, c.Name, c.Status, c.Detail})
			if checks++; c.Status == string(recipe.Pass) {
				passed++
			}
		}
		warnings := slices.Clone(s.Manifest.Warnings)
		if reason := s.Manifest.NotRepeatable; reason != "" {
			warnings = append(warnings, "not repeatable: "+reason)
		}
		for _, warning := range warnings {
			p.Checks = append(p.Checks, check{Stage: s.Name, Status: string(recipe.Warn), Detail: warning})
		}
	}
	rank := map[string]int{string(recipe.Fail): -2, string(recipe.Warn): -1}
	slices.SortStableFunc(p.Checks, func(a, b check) int { return rank[a.Status] - rank[b.Status] })
	if checks > 0 {
		p.Tiles = append(p.Tiles, tile{fmt.Sprintf("%d of %d", passed, checks), "data checks passed", "checks", tone(passed == checks, "warn")})
	}
}

// tone returns the class of something that went well, or else otherwise.
func tone(well bool, otherwise string) string {
	if well {
		return "pass"
	}
	return otherwise
}
