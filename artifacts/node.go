package artifacts

// This file decides whether one stage is fresh, can be restored, or has to run.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/output"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

// A nodeState says how far a walk has got with a stage, and what a visit may do to it.
type nodeState int

const (
	// pending stages are to be brought up to date.
	pending nodeState = iota
	// held stages may be found fresh. Otherwise they are deferred, until the programs that they lead to have been tried.
	held
	// blocked stages may be found fresh. Otherwise they fail, since all that they lead to is refused.
	blocked
	// refused stages fail at once, since a program of theirs did not pass its precheck.
	refused
	// deferred stages are left for another visit: they were held, an input changed, the store was damaged, or they need such a stage.
	deferred
	// settled stages have their outcome.
	settled
)

// A node is a stage within one walk. Others may read it once done is closed.
type node struct {
	session *session
	walk    *walk
	stage   *Stage
	state   nodeState
	done    chan struct{}
	began   time.Time

	// beside holds the manifests that were read from beside the outputs, by the output's path.
	beside map[string]*manifest.Manifest
	// parsed is the last of them that was read, and parsedFrom the digest of its text.
	parsed     *manifest.Manifest
	parsedFrom digest.Digest
	files      input.Files
	knownSizes func() map[int64]bool
	outcome    Outcome
	// unrepeatable is what a probe found of an engine.
	unrepeatable string
	// result is set when the outputs are known to be in the store.
	result *record.Stage
	// err is why it failed, or has to if it is refused. blockedBy is the refused stage that a blocked one leads to.
	err       error
	blockedBy string
	// declined is set if the user, once asked, does not let it be done again.
	asked    sync.Once
	declined error
}

func (n *node) isFrozen() bool { return n.walk.frozen[n.stage.Name] }

// lookOnly reports whether the stage is only to be examined, and not built.
func (n *node) lookOnly() bool { return n.session.Store.ReadOnly || n.walk.spared[n.stage.Name] }

// notice tells the user something that examining the stage found, once, however often it is examined.
func (n *node) notice(text string) {
	if _, told := n.session.told.LoadOrStore([2]string{n.stage.Name, text}, true); !told && n.walk.earlier[n.stage.Name] == nil {
		n.session.observer.Notice(n.stage.Name, text)
	}
}

// update looks at the stage without any lock, since most are fresh, and takes one only to change something.
func (n *node) update(ctx context.Context) error {
	if n.isFrozen() {
		return n.keepFrozen(ctx)
	}
	declared := n.stage
	for {
		n.stage, n.result, n.outcome = declared, nil, Outcome{Name: declared.Name, Spared: n.walk.spared[declared.Name]}
		draft, current, err := n.examine(ctx)
		switch {
		case err != nil:
			return err
		case n.lookOnly():
			n.report(ctx, draft, current)
			return nil
		case current != nil && samePlaces(record.WithResults(draft, current), current):
			n.settle(Fresh, current)
			return nil
		case current == nil && n.state == held:
			n.state, n.outcome.State = deferred, Failed
			return nil
		case current == nil && n.state == blocked:
			n.outcome.State, n.outcome.WaitsFor = Failed, []string{n.blockedBy}
			n.outcome.Reason = "not started, since " + n.blockedBy + " cannot run"
			return nil
		}
		release, waited, err := n.lock(ctx)
		if err != nil {
			return err
		}
		if !waited {
			defer release()
			return n.renew(ctx, draft, current)
		}
		release() // The other run may have done the work, or changed what is needed.
	}
}

// examine drafts the stage's manifest. It returns the one in place too if that is the same, and otherwise says why not.
func (n *node) examine(ctx context.Context) (draft, current *manifest.Manifest, err error) {
	if err := n.readManifests(); err != nil {
		return nil, nil, err
	}
	previous := n.previous()
	if draft, err = n.draft(ctx, previous); err != nil {
		return nil, nil, err
	}
	n.outcome.Key, n.outcome.Previous = draft.Key, previous
	flaw := "it is made anew each time"
	switch {
	case len(n.outcome.WaitsFor) > 0:
		flaw = "waits for " + inWords(n.outcome.WaitsFor)
	case n.forced():
		flaw = "forced"
	case !n.stage.Volatile:
		current, flaw = n.inPlace(ctx, draft)
		if flaw == "" {
			return draft, current, nil
		}
	}
	if previous != nil {
		n.outcome.Changes = manifest.Changes(previous, draft)
	}
	n.outcome.Reason = explain(previous, draft, n.outcome.Changes, flaw)
	return draft, nil, nil
}

// forced is false once an earlier walk of this build has done it.
func (n *node) forced() bool { return n.stage.Force && n.walk.earlier[n.stage.Name] == nil }

// report settles a stage that is only looked at.
func (n *node) report(ctx context.Context, draft, current *manifest.Manifest) {
	if current != nil {
		n.settle(Fresh, relocated(draft, current))
		return
	}
	n.result = nil
	if len(n.outcome.WaitsFor) == 0 && !n.stage.Volatile {
		n.result = n.findResult(ctx, draft)
	}
	if n.result != nil {
		n.settle(Stale, record.WithResults(draft, n.result.Manifest))
	} else if n.outcome.Previous != nil {
		n.outcome.Cost = n.session.cost(n.outcome.Previous)
	}
	n.outcome.State, n.outcome.Restorable = Stale, n.result != nil
}

// renew brings a locked stage up to date in the cheapest way. If its outputs are current, only an input has moved.
func (n *node) renew(ctx context.Context, draft, current *manifest.Manifest) error {
	defer n.files.RemoveSpills()
	if current != nil {
		current = relocated(draft, current)
		n.settle(Fresh, current)
		return n.places().WriteManifests(current)
	}
	n.result = nil
	if !n.stage.Volatile && !n.forced() {
		n.result = n.findResult(ctx, draft)
	}
	if n.result != nil {
		if err := n.restore(ctx, draft); !errors.Is(err, store.ErrDamaged) {
			return err
		}
		n.session.observer.Notice(n.stage.Name, "its stored outputs are damaged, so it is built again")
	}
	return n.compute(ctx, draft)
}

// readManifests takes an unreadable manifest for a missing one, but will not build over a later release's.
func (n *node) readManifests() error {
	n.beside = map[string]*manifest.Manifest{}
	for _, out := range n.stage.placed() {
		if m, err := n.readManifest(out); err == nil {
			n.beside[out.Path] = m
		} else if errors.Is(err, manifest.ErrTooNew) {
			return err
		}
	}
	return nil
}

// readManifest parses each text once. A stage's manifests are all alike, and may list very many inputs.
func (n *node) readManifest(out Output) (*manifest.Manifest, error) {
	path := n.session.OutputPath(out.ManifestPath())
	text, err := busyfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if sum := digest.Of(text); n.parsed == nil || sum != n.parsedFrom {
		n.parsedFrom = sum
		n.parsed, err = manifest.Parse(path, text)
	}
	return n.parsed, err
}

// previous returns the manifest of the stage's last build, or nil.
func (n *node) previous() *manifest.Manifest {
	for _, out := range n.stage.Outputs {
		if m := n.beside[out.Path]; m != nil {
			return m
		}
	}
	return record.LastBuild(n.session.Store, n.stage.Name)
}

// inPlace returns the manifest of outputs that are just what the draft asks for, or else what is wrong.
func (n *node) inPlace(ctx context.Context, draft *manifest.Manifest) (current *manifest.Manifest, flaw string) {
	for _, out := range n.stage.placed() {
		m := n.beside[out.Path]
		switch {
		case m == nil && !fspath.Taken(n.session.OutputPath(out.Path)):
			return nil, out.Path + " is missing"
		case m == nil:
			return nil, out.ManifestPath() + " is missing or unreadable"
		case m.Key != draft.Key || m.ComputeKey() != m.Key || current != nil && !slices.Equal(m.Outputs, current.Outputs):
			return nil, out.Path + " is from another build"
		}
		current = m
	}
	if current == nil || len(n.stage.placed()) < len(n.stage.Outputs) {
		n.result = n.walk.storeOnly(draft.Key)
		if n.result == nil {
			return nil, "the store lacks its results"
		}
		current = cmp.Or(current, n.result.Manifest)
	}
	for _, declared := range draft.Declared {
		if _, listed := current.Output(declared.Name); !listed && !declared.Folder {
			return nil, declared.Path + " is not in its manifest"
		}
	}
	for _, out := range record.WithResults(draft, current).Outputs {
		if out.Path != "" && !n.session.Holds(ctx, out) {
			if fspath.Taken(n.session.OutputPath(out.Path)) {
				return nil, out.Path + " was modified"
			}
			return nil, out.Path + " is missing"
		}
	}
	return current, ""
}

// relocated returns the manifest in place, with the draft's paths if an input has moved.
func relocated(draft, current *manifest.Manifest) *manifest.Manifest {
	if moved := record.WithResults(draft, current); !samePlaces(moved, current) {
		return moved
	}
	return current
}

func samePlaces(a, b *manifest.Manifest) bool {
	return a.Stage == b.Stage && manifest.SameFlags(a.Flags, b.Flags) &&
		slices.Equal(a.Declared, b.Declared) && maps.Equal(a.Params, b.Params) &&
		slices.EqualFunc(a.Inputs, b.Inputs, func(x, y manifest.Input) bool {
			return x.Path == y.Path && x.Stage == y.Stage && x.Imported == y.Imported
		})
}

func (n *node) settle(state State, m *manifest.Manifest) {
	n.outcome.State, n.outcome.Manifest, n.outcome.Findings = state, m, m.Findings
	n.outcome.Shards.Total = m.Shards
	for _, out := range m.Declared {
		if out.Path != "" {
			n.outcome.Outputs = append(n.outcome.Outputs, out.Path)
		}
	}
}

// inWords lists names as "a, b and c".
func inWords(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return names[0]
}

// mostCauses is how many changes a one-line reason names.
const mostCauses = 3

func explain(previous, draft *manifest.Manifest, changes []manifest.Change, flaw string) string {
	if previous == nil {
		return "never built"
	}
	var causes []string
	// A new release changes many packages, and has parameters that the old one had not.
	ofCode := slices.DeleteFunc(slices.Clone(changes), func(c manifest.Change) bool { return c.Kind != manifest.KindCode })
	newRelease := len(ofCode) > mostCauses
	if newRelease {
		causes = append(causes, fmt.Sprintf("code of Kingmaker changed, in %d parts", len(ofCode)))
	}
	for _, change := range changes {
		if newRelease && (change.Kind == manifest.KindCode || change.Kind == manifest.KindParam && change.Old == "") {
			continue
		}
		if text := change.String(); !slices.Contains(causes, text) {
			causes = append(causes, text)
		}
	}
	if len(causes) == 0 {
		return flaw
	}
	if more := len(causes) - mostCauses; more > 1 {
		causes = append(causes[:mostCauses], fmt.Sprintf("and %d more", more))
	}
	if previous.Engine != nil && draft.Engine != nil && previous.Engine.FlagHash != draft.Engine.FlagHash {
		causes = append(causes, "the new flag hash forces a clean build")
	}
	return strings.Join(causes, "; ")
}

func (n *node) restore(ctx context.Context, draft *manifest.Manifest) error {
	m := record.WithResults(draft, n.result.Manifest)
	if n.result.Uncopied && !n.session.HoldsAll(ctx, m) {
		return n.remake(ctx, m)
	}
	temps := map[string]string{}
	defer output.RemoveTemps(temps)
	for _, out := range m.Outputs {
		if out.Path == "" || n.session.Holds(ctx, out) {
			continue
		}
		path, err := output.Assemble(ctx, n.session.Store, out, n.result.Pieces[out.Name])
		if err != nil {
			return err
		}
		temps[out.Name] = path
	}
	n.session.Store.Use(store.Name(store.Stages, m.Key))
	return n.publish(ctx, Restored, m, temps)
}
