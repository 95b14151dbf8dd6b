package commands

// This file follows staleness back to its causes.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Why is the command why.
var Why = call.Command{
	Name: "why", Args: "TARGET", Summary: "Show the chain of causes that makes a target stale",
	Example: "kingmaker why features", Run: showWhy,
}

// A cause is one root of a stage's staleness.
type cause struct {
	// Chain runs from the target to the stage in which the cause lies.
	Chain  []string         `json:"chain"`
	Text   string           `json:"cause"`
	Change *manifest.Change `json:"change,omitempty"`
}

func (c cause) String() string {
	text := strings.Join(append(slices.Clone(c.Chain), c.Text), " <- ")
	if change := c.Change; change != nil && change.Kind != manifest.KindParam && change.Old != "" && change.New != "" && change.Name != "go" {
		text += fmt.Sprintf(" (%.12s -> %.12s)", change.Old, change.New)
	}
	return text
}

// A causeFinder follows staleness back to its roots, naming each stage's causes once.
type causeFinder struct {
	workspace *artifacts.Workspace
	outcomes  []artifacts.Outcome
	visited   map[string]bool
	causes    []cause
}

func (f *causeFinder) visit(chain []string, stage string) {
	o := call.OutcomeOf(f.outcomes, stage)
	if f.visited[stage] || o.State.Current() {
		return
	}
	f.visited[stage], chain = true, append(slices.Clone(chain), stage)
	if len(o.Changes) == 0 && (len(o.WaitsFor) == 0 || !strings.Contains(o.Reason, o.WaitsFor[0])) {
		f.causes = append(f.causes, cause{Chain: chain, Text: cmp.Or(o.Error, o.Reason)})
	}
	f.addChanges(chain, o.Changes)
	for _, other := range o.WaitsFor {
		f.visit(chain, other)
	}
}

func (f *causeFinder) addChanges(chain []string, changes []manifest.Change) {
	for _, change := range changes {
		maker := call.OutcomeOf(f.outcomes, change.Stage)
		switch {
		case maker.State == artifacts.Stale:
			f.visit(chain, change.Stage)
		case f.visited[change.Stage]:
		case maker.State != artifacts.Fresh || !f.visitRebuilt(chain, change, maker.Manifest):
			f.causes = append(f.causes, cause{chain, change.String(), &change})
		}
	}
}

// visitRebuilt explains an input that has been rebuilt already, by the build that made the old one.
func (f *causeFinder) visitRebuilt(chain []string, change manifest.Change, now *manifest.Manifest) bool {
	for _, build := range f.workspace.History(change.Stage) {
		madeOld := slices.ContainsFunc(build.Manifest.Outputs, func(out manifest.Output) bool { return out.Content().String() == change.Old })
		if changes := manifest.Changes(build.Manifest, now); madeOld && len(changes) > 0 {
			f.visited[change.Stage] = true
			f.addChanges(append(slices.Clone(chain), change.Stage), changes)
			return true
		}
	}
	return false
}

func showWhy(ctx context.Context, c *call.Call) error {
	if err := c.WantArgs(1, 1); err != nil {
		return err
	}
	p, outcomes, err := askedStatus(ctx, c)
	if err != nil {
		return err
	}
	finder := causeFinder{workspace: c.Workspace, outcomes: outcomes, visited: map[string]bool{}, causes: []cause{}}
	for _, g := range p.Goals {
		finder.visit(nil, g.Stage)
	}
	return c.Emit(struct {
		Target string              `json:"target"`
		Causes []cause             `json:"causes"`
		Stages []artifacts.Outcome `json:"stages"`
	}{c.Args[0], finder.causes, outcomes}, func() {
		for _, cause := range finder.causes {
			c.Printf("%s\n", terminal.Clean(cause.String()))
		}
		for _, o := range outcomes {
			if cost := call.Cost(o); cost != "" && finder.visited[o.Name] {
				c.Printf("%s is stale, and %s\n", terminal.Clean(o.Name), cost)
			} else if o.State == artifacts.Frozen {
				c.Printf("%s\n", terminal.Clean(o.Name+" is frozen: "+o.Reason))
			}
		}
		if len(finder.causes) == 0 && call.OutcomeOf(outcomes, c.Args[0]).State != artifacts.Frozen {
			c.Printf("%s is fresh; `kingmaker log %[1]s` says why it was last built\n", c.Args[0])
		}
	})
}
