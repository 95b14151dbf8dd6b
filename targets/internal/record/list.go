package record

// This file lists a workspace's results.

import (
	"context"
	"fmt"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/sourcetree"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// List returns the results, newest first, and what is wrong with each record that cannot be read.
// An engine with uncommitted changes is given the commit that has since come to hold them, if there is one.
func List(ctx context.Context, w *artifacts.Workspace) (results []experiment.Summary, problems []error, _ error) {
	names, err := experiment.Names(w.Root)
	if err != nil {
		return nil, nil, err
	}
	results, problems = experiment.Read(w.Root, names)
	byTree := map[string][]*experiment.Engine{}
	for _, s := range results {
		for i, e := range s.Engines {
			if e.Changes != "" && e.Commit != "" {
				tree := fmt.Sprint(e.Dir, e.Sources, e.Exclude)
				byTree[tree] = append(byTree[tree], &s.Engines[i])
			}
		}
	}
	for _, engines := range byTree {
		findHolders(ctx, w, engines)
	}
	return results, problems, ctx.Err()
}

// findHolders asks git once for all the engines of one tree.
func findHolders(ctx context.Context, w *artifacts.Workspace, engines []*experiment.Engine) {
	since := time.Now()
	for _, e := range engines {
		if e.Committed.Before(since) {
			since = e.Committed
		}
	}
	tree := sourcetree.Tree{Dir: w.Abs(plan.CleanPath(engines[0].Dir)), Sources: engines[0].Sources, Exclude: engines[0].Exclude}
	history, err := tree.History(ctx, since)
	if err != nil {
		return // The repository is not on this machine.
	}
	for _, e := range engines {
		changes, _ := digest.Parse(e.Changes) // A wrong one finds nothing.
		if c, found := history.Holder(e.Commit, sourcetree.Fingerprint(changes)); found && changes != (digest.Digest{}) {
			*e = experiment.Engine{Name: e.Name, Role: e.Role, Variant: e.Variant, Commit: c.ID, Subject: c.Subject, Committed: c.Time}
		}
	}
}
