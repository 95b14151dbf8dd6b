// Package explain says why a stage is stale, what set two of its builds apart, and which builds a file came from.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Cause is one root of a stage's staleness.
type Cause struct {
	// Chain runs from the target to the stage in which the cause lies.
	Chain  []string         `json:"chain"`
	Text   string           `json:"cause"`
	Change *manifest.Change `json:"change,omitempty"`
}

func (c Cause) String() string {
	text := strings.Join(append(slices.Clone(c.Chain), c.Text), " <- ")
	if change := c.Change; change != nil && change.Kind != manifest.KindParam && change.Old != "" && change.New != "" && change.Name != "go" {
		text += fmt.Sprintf(" (%.12s -> %.12s)", change.Old, change.New)
	}
	return text
}

// ByName indexes outcomes for Causes.
func ByName(outcomes []artifacts.Outcome) map[string]artifacts.Outcome {
	index := make(map[string]artifacts.Outcome, len(outcomes))
	for _, o := range outcomes {
		index[o.Name] = o
	}
	return index
}

// Causes follows the staleness of the stages back to its roots. It also returns the stages on the way.
func Causes(w *artifacts.Workspace, outcomes map[string]artifacts.Outcome, stages ...string) (_ []Cause, visited map[string]bool) {
	f := causeFinder{workspace: w, outcomes: outcomes, visited: map[string]bool{}, causes: []Cause{}}
	for _, stage := range stages {
		f.visit(nil, stage)
	}
	return f.causes, f.visited
}

// A causeFinder follows staleness back to its roots, naming each stage's causes once.
type causeFinder struct {
	workspace *artifacts.Workspace
	outcomes  map[string]artifacts.Outcome
	visited   map[string]bool
	causes    []Cause
}

func (f *causeFinder) visit(chain []string, stage string) {
	o := f.outcomes[stage]
	if f.visited[stage] || o.State.Current() {
		return
	}
	f.visited[stage], chain = true, append(slices.Clone(chain), stage)
	if len(o.Changes) == 0 && (len(o.WaitsFor) == 0 || !strings.Contains(o.Reason, o.WaitsFor[0])) {
		f.causes = append(f.causes, Cause{Chain: chain, Text: cmp.Or(o.Error, o.Reason)})
	}
	f.addChanges(chain, o.Changes)
	for _, other := range o.WaitsFor {
		f.visit(chain, other)
	}
}

func (f *causeFinder) addChanges(chain []string, changes []manifest.Change) {
	for _, change := range changes {
		maker := f.outcomes[change.Stage]
		switch {
		case maker.State == artifacts.Stale:
			f.visit(chain, change.Stage)
		case f.visited[change.Stage]:
		case maker.State != artifacts.Fresh || !f.visitRebuilt(chain, change, maker.Manifest):
			f.causes = append(f.causes, Cause{chain, change.String(), &change})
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
