package artifacts

// This file fails a stage whose program cannot do its work, before the stages that only lead to it have done theirs.

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A precheck is the Check of one program among a stage's inputs.
type precheck struct {
	stage   string
	program Input
	// inputs are all those of the program's role.
	inputs []Input
	// leading names the stages that wait for its verdict. Only they are sure to be visited before the stage, which then reports it.
	leading map[string]bool
	once    sync.Once
	err     error
}

// A goal is a stage that the user asked for, with all that it cannot do without.
type goal struct {
	name   string
	needs  map[string]bool
	checks []*precheck
}

// prechecks is a walk's part in this.
type prechecks struct {
	once  sync.Once
	goals []goal
	// first lists the programs that are built before other work, in that order.
	first []string
}

// early is a node's part in this.
type early struct {
	// stale is closed once the stage is known to have work to do.
	stale   chan struct{}
	refusal atomic.Pointer[error]
}

// upstream returns the named stages and all that they need, apart from what is behind those that stop accepts.
func (w *walk) upstream(stop func(*node) bool, names ...string) map[string]bool {
	found := map[string]bool{}
	for len(names) > 0 {
		name := names[0]
		names = names[1:]
		if name != "" && !found[name] {
			found[name] = true
			if !stop(w.nodes[name]) {
				names = append(names, w.graph.byName[name].Needs()...)
			}
		}
	}
	return found
}

func (w *walk) planPrechecks() {
	var checks []*precheck
	isFrozen := func(n *node) bool { return n.frozen }
	for _, stage := range w.graph.stages {
		for _, in := range stage.Inputs {
			if in.Probe != nil && in.Probe.Check != nil && !w.nodes[stage.Name].frozen {
				inputs := slices.DeleteFunc(slices.Clone(stage.Inputs), func(other Input) bool { return other.Role != in.Role })
				leading := w.upstream(isFrozen, stage.Needs()...)
				checks = append(checks, &precheck{stage: stage.Name, program: in, inputs: inputs, leading: leading})
				if in.Stage != "" && len(w.graph.byName[in.Stage].Needs()) == 0 && !slices.Contains(w.prechecks.first, in.Stage) {
					w.prechecks.first = append(w.prechecks.first, in.Stage)
				}
			}
		}
	}
	parts := map[string]bool{} // A target's own parts are asked for only for its sake.
	for _, stage := range slices.Backward(w.graph.stages) {
		if len(checks) == 0 || stage.Asked == Needed || parts[stage.Name] {
			continue
		}
		g := goal{name: stage.Name, needs: w.upstream(isFrozen, stage.Name)}
		for name := range g.needs {
			parts[name] = parts[name] || strings.HasPrefix(name, stage.Name+":")
		}
		g.checks = slices.DeleteFunc(slices.Clone(checks), func(c *precheck) bool { return !g.needs[c.stage] })
		w.prechecks.goals = append(w.prechecks.goals, g)
	}
}

// inVain returns a refused stage if each goal that needs this one needs such a stage too, and otherwise "".
// It may wait for other stages, so the caller must hold no lock.
func (n *node) inVain(ctx context.Context) (refused string) {
	if !isClosed(n.early.stale) {
		close(n.early.stale)
	}
	w := n.walk
	w.prechecks.once.Do(w.planPrechecks)
	var served []goal
	for _, g := range w.prechecks.goals {
		if g.needs[n.stage.Name] {
			served = append(served, g)
			if len(g.checks) == 0 || g.name == n.stage.Name {
				return ""
			}
		}
	}
	for _, g := range served {
		i := slices.IndexFunc(g.checks, func(c *precheck) bool { return c.leading[n.stage.Name] && n.mayRun(c) && n.runCheck(ctx, c) != nil })
		if i < 0 {
			return ""
		}
		refused = g.checks[i].stage
	}
	return refused
}

// mayRun reports whether the program is there to be tried. It waits for one that is built first, and for any other only to be found fresh.
func (n *node) mayRun(c *precheck) bool {
	w := n.walk
	rank := func(name string) int { return slices.Index(append(slices.Clip(w.prechecks.first), name), name) }
	var others []string
	for _, in := range c.inputs {
		if in.Stage == "" || rank(in.Stage) >= rank(n.stage.Name) {
			others = append(others, in.Stage)
		} else if <-w.nodes[in.Stage].done; w.nodes[in.Stage].outcome.Manifest == nil {
			return false
		}
	}
	// In this order none is waited for unless all that it needs is fresh, and so none that waits for this one.
	needed := w.upstream(func(*node) bool { return false }, others...)
	for _, stage := range w.graph.stages {
		if other := w.nodes[stage.Name]; needed[stage.Name] {
			select {
			case <-other.early.stale:
			case <-other.done:
			}
			if isClosed(other.early.stale) || !other.outcome.State.Current() {
				return false
			}
		}
	}
	return true
}

func isClosed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (n *node) runCheck(ctx context.Context, c *precheck) error {
	c.once.Do(func() {
		var files inputFiles
		defer func() { files.removeSpills() }()
		for _, in := range c.inputs {
			some, err := n.openInput(ctx, in, nil)
			files = append(files, some...)
			if err != nil {
				return // The stage reports it.
			}
		}
		// A pass is remembered, since the stage may have all of its answers and never start the program.
		id := topicID("precheck 1", c.program.Probe.Question, files.describeAlone())
		if len(recall[bool](n.session, id)) > 0 {
			return
		}
		scratch := scratchFolders{store: n.session.store}
		defer scratch.remove()
		switch err := c.program.Probe.Check(ctx, files.Inputs(c.program.Role), scratch.add); {
		case ctx.Err() != nil:
		case err == nil:
			_ = remember(n.session, id, true) // Forgetting is always allowed.
		default:
			c.err = err
			n.walk.nodes[c.stage].early.refusal.Store(&err)
		}
	})
	return c.err
}

// giveWay settles a stage that is not worth starting, and reports whether it is one.
func (n *node) giveWay(ctx context.Context) bool {
	refused := n.inVain(ctx)
	if refused == "" {
		return false
	}
	n.outcome.State, n.outcome.WaitsFor = Failed, []string{refused}
	n.outcome.Reason = "not started, since " + refused + " cannot run"
	return true
}
