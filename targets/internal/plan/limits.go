package plan

// This file holds the limit that each table searches with when none is set.

import (
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/settings"
)

// UsualLimit, like a table's own, is not the default of a key, which would clash with a limit of another
// kind. It is filled in before a stage's key is taken, so that writing it out changes nothing.
var UsualLimit = engineio.Limit{Nodes: 5000}

// showLimits puts a table's default limit in the place of the zeros that stand for it.
func showLimits(fallback engineio.Limit, entries []settings.Entry) {
	for at, entry := range entries {
		section, isFirst := strings.CutSuffix(entry.Key, ".nodes")
		if !isFirst {
			continue
		}
		defaults := settings.Describe(section, fallback)
		limit := entries[at : at+len(defaults)]
		given := slices.ContainsFunc(limit, func(e settings.Entry) bool { return e.Value != e.Default })
		for i := range limit {
			limit[i].Default = defaults[i].Value
			if !given {
				limit[i].Value = defaults[i].Value
			}
		}
	}
}
