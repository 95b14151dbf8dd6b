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
func (w *Workspace) Build(ctx context.Context, g *Graph) ([]Outcome, error) {
	s, err := w.join(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	current := s.newWalk(g)
	for attempt := 1; ; attempt++ {
		current.mayRetry = attempt < attempts
		current.run(ctx)
		next := s.newWalk(g)
		next.thorough = current.thorough
		retry := false
		for name, n := range current.nodes {
			retry = retry || n.deferred
			next.thorough = next.thorough || errors.Is(n.err, store.ErrDamaged)
			if !n.deferred {
				next.nodes[name].earlier = &n.outcome
			}
		}
		if !retry || ctx.Err() != nil {
			return current.outcomes(), ctx.Err()
		}
		current = next
	}
}

// Status says what Build would find, and changes nothing. It does not wait for a build that is running.
func (w *Workspace) Status(ctx context.Context, g *Graph) ([]Outcome, error) {
	current, err := w.survey(ctx, g)
	if err != nil {
		return nil, err
	}
	return current.outcomes(), nil
}

func (w *Workspace) survey(ctx context.Context, g *Graph) (*walk, error) {
	s, err := w.inspect()
	if err != nil {
		return nil, err
	}
	current := s.newWalk(g)
	current.run(ctx)
	return current, ctx.Err()
}

// A walk is one pass over a graph.
type walk struct {
	session *session
	graph   *Graph
	nodes   map[string]*node
	// running holds a token for each stage that is computing.
	running chan struct{}
	// thorough makes the walk read stored objects before it relies on them.
	thorough bool
	mayRetry bool

	prechecks prechecks
}

func (s *session) newWalk(g *Graph) *walk {
	w := &walk{session: s, graph: g, nodes: map[string]*node{}, running: make(chan struct{}, s.cores.size)}
	for _, stage := range g.stages {
		w.nodes[stage.Name] = &node{session: s, walk: w, stage: stage, done: make(chan struct{}), outcome: Outcome{Name: stage.Name}, lookOnly: s.store.ReadOnly}
		w.nodes[stage.Name].early.stale = make(chan struct{})
	}
	w.spareUnwanted()
	return w
}

func (w *walk) run(ctx context.Context) {
	var group sync.WaitGroup
	for _, stage := range w.graph.stages {
		group.Go(func() { w.nodes[stage.Name].visit(ctx) })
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
	if len(n.stage.Needs()) > 0 {
		// Both remember their work, so a chain of fresh stages does it side by side. Errors come again in their turn.
		_ = n.readManifests()
		_, _ = codeFor(n.stage.Recipe)
	}
	var failed []string
	for _, name := range n.stage.Needs() {
		needed := n.walk.nodes[name]
		<-needed.done
		n.deferred = n.deferred || needed.deferred
		if needed.outcome.State == Failed {
			failed = append(failed, name)
		}
	}
	n.began = time.Now()
	switch {
	case ctx.Err() != nil:
		n.outcome.State, n.outcome.Reason = Failed, "interrupted"
	case n.early.refusal.Load() != nil:
		n.err = *n.early.refusal.Load()
		n.fail(ctx)
	case len(failed) > 0 && !n.frozen:
		n.outcome.State, n.outcome.WaitsFor = Failed, failed
		n.outcome.Reason = "needs " + inWords(failed) + ", which failed"
	case n.earlier != nil && n.earlier.State == Failed:
		n.outcome = *n.earlier
		return
	default:
		if n.err = n.update(ctx); n.err != nil {
			n.fail(ctx)
		}
	}
	if m := n.outcome.Manifest; m != nil {
		n.session.store.Use(store.Name(store.Stages, m.Key)) // For gc, being found fresh is a use too.
	}
	n.outcome.Seconds = time.Since(n.began).Round(time.Millisecond).Seconds()
	if n.earlier != nil && (n.outcome.State == Fresh || n.outcome.State == Failed && n.earlier.State == Failed) {
		n.outcome = *n.earlier // The user has been told, and the work was done in this build.
	} else if !n.deferred && ctx.Err() == nil {
		n.session.observer.Finished(n.outcome)
	}
}

func (n *node) fail(ctx context.Context) {
	n.outcome.State, n.outcome.Manifest, n.outcome.Error = Failed, nil, n.err.Error()
	changed := errors.Is(n.err, filehash.ErrChanged)
	switch {
	case ctx.Err() != nil:
		n.outcome.Error = "interrupted"
		if kept := (keptWorkDir{}); errors.As(n.err, &kept) {
			n.session.observer.Notice(n.stage.Name, kept.note)
		}
	case n.walk.mayRetry && !n.lookOnly && (changed || errors.Is(n.err, store.ErrDamaged)):
		n.deferred = true
		n.session.observer.Notice(n.stage.Name, strings.Replace(n.outcome.Error+"\n", "\n", "; starting again\n", 1))
	case changed:
		n.outcome.Error += "; run again when nothing is writing to it"
	case errors.Is(n.err, syscall.ENOSPC):
		n.outcome.Error += fmt.Sprintf("; free some space, perhaps with `kingmaker gc`, and run again: what is finished is kept in %s", StoreName)
	}
}
