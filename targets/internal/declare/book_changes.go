package declare

// This file says whether the searches behind a book still hold, for its page.

import (
	"context"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/targets/internal/explain"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// BookChanges lists what has changed since the search behind the last build of book, or of its partial result.
// p is a blank plan with that build's flags.
func BookChanges(ctx context.Context, p *plan.Plan, partial bool) ([]explain.Cause, error) {
	name, err := wantBook(p, "", partial)
	if err != nil {
		return nil, err
	}
	outcomes, err := p.Outcomes(ctx)
	byName := explain.ByName(outcomes)
	search := byName[name+":search"]
	if err != nil || search.State != artifacts.Failed && len(search.Changes) == 0 && len(search.WaitsFor) == 0 {
		return nil, err
	}
	causes, _ := explain.Causes(p.Workspace, byName, search.Name)
	// A partial search is gathered anew each time, which is no change.
	return slices.DeleteFunc(causes, func(c explain.Cause) bool { return len(c.Chain) == 1 && c.Change == nil && search.Error == "" }), nil
}
