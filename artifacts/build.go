package artifacts

// This file schedules the stages of a graph.

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
)

// attempts bounds how often a build starts over because an input changed under it or the store was damaged.
const attempts = 4

// Build brings every stage up to date. A stage that fails stops only those that
// need it, and shows in its outcome; the error is for a build that could not start or was interrupted.
//
// It goes on from any earlier outcomes of the same command: those stages are not reported, tried or forced again.
func (w *Workspace) Build(ctx context.Context, g *Graph, earlier ...Outcome) ([]Outcome, error) {
	s, err := w.join(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	thorough := false
	for attempt := 1; ; attempt++ {
		current := s.newWalk(g, earlier)
		current.thorough, current.mayRetry = thorough, attempt < attempts
		current.precheck(ctx)
		current.visit(ctx, g.stages)
		earlier = nil
		for _, n := range current.nodes {
			thorough = thorough || errors.Is(n.err, store.ErrDamaged)
			if n.state == settled {
				earlier = append(earlier, n.outcome)
			}
		}
		if len(earlier) == len(g.stages) || ctx.Err() != nil {
			return current.outcomes(), ctx.Err()
		}
	}
}

// Status says what Build would find, and changes nothing. It does not wait for a build that is running.
func (w *Workspace) Status(ctx context.Context, g *Graph) ([]Outcome, error) {
	s, err := w.inspect()
	if err != nil {
		return nil, err
	}
	current := s.newWalk(g, nil)
	current.visit(ctx, g.stages)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return current.outcomes(), nil
}

// A walk is one pass over a graph.
type walk struct {
	session *session
	graph   *Graph
	nodes   map[string]*node
	// earlier holds what the walks before this one made of the stages that they settled.
	earlier map[string]*Outcome
	// frozen holds the stages that stay as they are, and spared those that only frozen ones need.
	frozen, spared map[string]bool
	// running holds a token for each stage that is computing.
	running chan struct{}
	// thorough makes the walk read stored objects before it relies on them.
	thorough bool
	mayRetry bool
}

func (s *session) newWalk(g *Graph, earlier []Outcome) *walk {
	w := &walk{session: s, graph: g, nodes: map[string]*node{}, earlier: map[string]*Outcome{}, running: make(chan struct{}, s.cores.Size)}
	for _, outcome := range earlier {
		w.earlier[outcome.Name] = &outcome
	}
	for _, stage := range g.stages {
		w.reset(stage, pending)
	}
	w.findFrozen()
	return w
}

// reset gives a stage a node that has not been visited. No visit may be under way.
func (w *walk) reset(stage *Stage, state nodeState) *node {
	n := &node{session: w.session, walk: w, stage: stage, state: state, done: make(chan struct{}), outcome: Outcome{Name: stage.Name}}
	w.nodes[stage.Name] = n
	return n
}

// visit works on those of the stages that are not settled, each as soon as all that it needs is done.
func (w *walk) visit(ctx context.Context, stages []*Stage) {
	for _, stage := range stages {
		if w.nodes[stage.Name].state == deferred {
			w.reset(stage, pending)
		}
	}
	var group sync.WaitGroup
	for _, stage := range stages {
		if n := w.nodes[stage.Name]; n.state != settled {
			group.Go(func() { n.visit(ctx) })
		}
	}
	group.Wait()
}

func (w *walk) outcomes() []Outcome {
	outcomes := make([]Outcome, len(w.graph.stages))
	for i, stage := range w.graph.stages {
		outcomes[i] = w.nodes[stage.Name].outcome
	}
	return outcomes
}

func (n *node) visit(ctx context.Context) {
	defer close(n.done)
	failed, postponed := n.awaitNeeds()
	earlier := n.walk.earlier[n.stage.Name]
	n.began = time.Now()
	switch {
	case ctx.Err() != nil:
		n.outcome.State, n.outcome.Reason = Failed, "interrupted"
	case postponed:
		n.state, n.outcome.State = deferred, Failed
	case earlier != nil && earlier.State == Failed:
		n.outcome.State = Failed
	case n.state == refused:
		n.fail(ctx)
	case len(failed) > 0 && !n.isFrozen():
		n.outcome.State, n.outcome.WaitsFor = Failed, failed
		n.outcome.Reason = "needs " + inWords(failed) + ", which failed"
	default:
		n.err = n.update(ctx)
		if n.err != nil {
			n.fail(ctx)
		}
	}
	if n.state == deferred {
		return
	}
	n.state, n.outcome.Seconds = settled, time.Since(n.began).Round(time.Millisecond).Seconds()
	if m := n.outcome.Manifest; m != nil {
		n.session.Store.Use(store.Name(store.Stages, m.Key)) // For gc, being found fresh is a use too.
	}
	if earlier != nil && (n.outcome.State.Current() || n.outcome.Spared || earlier.State == Failed) {
		n.outcome = *earlier // The user has been told, and any work was done by this command.
	} else if ctx.Err() == nil {
		n.session.observer.Finished(n.outcome)
	}
}

// awaitNeeds names the stages before this one that failed, and reports whether any has been deferred.
func (n *node) awaitNeeds() (failed []string, postponed bool) {
	needs := n.stage.Needs()
	if len(needs) > 0 {
		// Both remember their work, so a chain of fresh stages does it side by side. Errors come again in their turn.
		_ = n.readManifests()
		_, _ = codeFor(n.stage.Recipe)
	}
	for _, name := range needs {
		needed := n.walk.nodes[name]
		<-needed.done
		postponed = postponed || needed.state == deferred
		if needed.outcome.State == Failed {
			failed = append(failed, name)
		}
	}
	return failed, postponed
}

func (n *node) fail(ctx context.Context) {
	n.outcome.State, n.outcome.Manifest, n.outcome.Error = Failed, nil, n.err.Error()
	changed := errors.Is(n.err, filehash.ErrChanged)
	switch {
	case ctx.Err() != nil:
		n.outcome.Error = "interrupted"
		if kept, ok := errors.AsType[keptWorkDir](n.err); ok {
			n.session.observer.Notice(n.stage.Name, kept.note)
		}
	case n.walk.mayRetry && !n.lookOnly() && (changed || errors.Is(n.err, store.ErrDamaged)):
		n.state = deferred
		n.session.observer.Notice(n.stage.Name, strings.Replace(n.outcome.Error+"\n", "\n", "; starting again\n", 1))
	case changed:
		n.outcome.Error += "; run again when nothing is writing to it"
	case errors.Is(n.err, syscall.ENOSPC):
		n.outcome.Error += fmt.Sprintf("; free some space, perhaps with `kingmaker gc`, and run again: what is finished is kept in %s", StoreName)
	}
}
