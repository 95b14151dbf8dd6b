package declare

// This file gives the settings of book to the page that sets them.

import (
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/recipes/book"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A BookSetup is the table [book], with a limit for each engine.
type BookSetup struct {
	Input, Output string
	Openings      int
	Filter        book.Params
	Engines       []BookSearcher
	// Limit is that of an engine which has none of its own.
	Limit engineio.Limit
}

// BookSetupOf lists every engine of the workspace where [book] names none.
func BookSetupOf(cfg *plan.Config) BookSetup {
	s, _ := bookTable.Named(cfg, "")
	setup := BookSetup{Input: s.Input, Output: s.Output, Openings: s.Search.Openings, Filter: s.Filter, Limit: s.Limit.Or(bookLimit)}
	listed := slices.Clone(s.Engines)
	if len(listed) == 0 {
		for _, name := range cfg.Instances(engineconfig.Table) {
			listed = append(listed, BookSearcher{Name: name})
		}
	}
	if len(listed) == 0 {
		listed = []BookSearcher{{Name: engineconfig.Squire}}
	}
	for _, e := range listed {
		setup.Engines = append(setup.Engines, BookSearcher{e.Name, e.Limit.Or(setup.Limit)})
	}
	return setup
}
