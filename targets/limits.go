package targets

// This file holds the limit that each table searches with when none is set.

import (
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/settings"
)

// These are not the defaults of keys, which would clash with a limit of another kind. They are
// filled in before a stage's key is taken, so that writing one out changes nothing.
var (
	usualLimit = engineio.Limit{Nodes: 5000}
	bookLimit  = engineio.Limit{Nodes: 10_000}
	suiteLimit = engineio.Limit{Depth: 10}
)

// showLimits puts a table's default limit in the place of the zeros that stand for it.
func showLimits(table string, entries []settings.Entry) {
	fallback := usualLimit
	switch table {
	case "book":
		fallback = bookLimit
	case "suite":
		fallback = suiteLimit
	}
	for at, entry := range entries {
		section, isFirst := strings.CutSuffix(entry.Key, ".nodes")
		if !isFirst {
			continue
		}
		defaults := settings.Describe(section, fallback)
		limit := entries[at : at+len(defaults)]
		given := slices.ContainsFunc(limit, func(e settings.Entry) bool { return e.Value != e.Default })
		for i := range limit {
			if limit[i].Default = defaults[i].Value; !given {
				limit[i].Value = defaults[i].Value
			}
		}
	}
}
