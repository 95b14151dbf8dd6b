package artifacts

import (
	"context"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
)

// This file fails a stage whose program cannot do its work, before the stages that only lead to it have done theirs.

// A precheck is the Check of one program among a stage's inputs.
type precheck struct {
	stage   *Stage
	program Input
	// inputs are all those of the program's role.
	inputs []Input
}

// precheck looks at the stages that lead to programs, without starting any, and then tries
// the programs that have work ahead of them. Those that are there go first. Then those that
// need nothing but their sources are built and tried, one at a time.
func (w *walk) precheck(ctx context.Context) {
	checks := w.prechecks()
	var needs []string
	for _, c := range checks {
		needs = append(needs, c.stage.Needs()...)
	}
	leading := w.upstream(needs, nil)
	stages := slices.DeleteFunc(slices.Clone(w.graph.stages), func(stage *Stage) bool { return !leading[stage.Name] })
	for _, stage := range stages {
		w.nodes[stage.Name].state = held
	}
	w.visit(ctx, stages)
	for _, mayBuild := range []bool{false, true} {
		for _, c := range checks {
			program := w.graph.byName[c.program.Stage]
			if mayBuild && program != nil && len(program.Needs()) == 0 && w.nodes[program.Name].state == deferred {
				w.visit(ctx, []*Stage{program})
			}
			if !w.isDue(c) {
				continue
			}
			if err := w.nodes[c.stage.Name].try(ctx, c); err != nil {
				w.reset(c.stage, refused).err = err
				w.blockLeading(c.stage)
			}
		}
	}
}

func (w *walk) prechecks() (checks []precheck) {
	for _, stage := range w.graph.stages {
		for _, in := range stage.Inputs {
			if in.Probe != nil && in.Probe.Check != nil && !w.frozen[stage.Name] && !w.spared[stage.Name] {
				inputs := slices.DeleteFunc(slices.Clone(stage.Inputs), func(other Input) bool { return other.Role != in.Role })
				checks = append(checks, precheck{stage, in, inputs})
			}
		}
	}
	return checks
}

// isDue reports whether a program is there to be tried, and its stage waits for work that would be in vain if it failed.
func (w *walk) isDue(c precheck) bool {
	isDeferred := func(name string) bool { return w.nodes[name].state == deferred }
	isLacking := func(in Input) bool { return in.Stage != "" && w.nodes[in.Stage].outcome.Manifest == nil }
	return w.nodes[c.stage.Name].state != refused && slices.ContainsFunc(c.stage.Needs(), isDeferred) && !slices.ContainsFunc(c.inputs, isLacking)
}

// upstream returns the named stages and all that they need, apart from what lies behind those in stop.
func (w *walk) upstream(names []string, stop map[string]bool) map[string]bool {
	found := map[string]bool{}
	for i := 0; i < len(names); i++ {
		if name := names[i]; !found[name] {
			found[name] = true
			if !stop[name] {
				names = append(names, w.graph.byName[name].Needs()...)
			}
		}
	}
	return found
}

// blockLeading blocks the stages before a refused one, but for those that the user asked for, or that lead to a target that can run.
func (w *walk) blockLeading(stage *Stage) {
	doomed := map[string]bool{}
	for _, other := range w.graph.stages {
		needsDoomed := slices.ContainsFunc(other.Needs(), func(name string) bool { return doomed[name] })
		doomed[other.Name] = w.nodes[other.Name].state == refused || needsDoomed && !w.frozen[other.Name]
	}
	var goals []string
	for _, other := range w.graph.stages {
		// A target's parts, such as generations:1:selfplay, are asked for only for its sake.
		isPart := slices.ContainsFunc(w.graph.stages, func(whole *Stage) bool {
			return doomed[whole.Name] && strings.HasPrefix(other.Name, whole.Name+":") && w.upstream(whole.Needs(), w.frozen)[other.Name]
		})
		if other.Asked != Needed && !doomed[other.Name] && !isPart {
			goals = append(goals, other.Name)
		}
	}
	wanted := w.upstream(goals, w.frozen)
	for name := range w.upstream(stage.Needs(), w.frozen) {
		if !wanted[name] && w.nodes[name].state == deferred {
			w.reset(w.graph.byName[name], blocked).blockedBy = stage.Name
		}
	}
}

// try runs a precheck. Trouble with the program's files is left for the stage to report.
func (n *node) try(ctx context.Context, c precheck) error {
	var files input.Files
	defer func() { files.RemoveSpills() }()
	for _, in := range c.inputs {
		some, err := n.openInput(ctx, in, nil)
		if err != nil {
			return nil
		}
		files = append(files, some...)
	}
	// A pass is remembered, since the stage may have all of its answers and never start the program.
	id := answers.TopicID("precheck 1", c.program.Probe.Question, files.Describe())
	if len(answers.Recall[bool](n.session.Store, id)) > 0 {
		return nil
	}
	scratch := store.Scratches{Store: n.session.Store}
	defer scratch.Remove()
	err := c.program.Probe.Check(ctx, files.Inputs(c.program.Role), scratch.Add)
	if ctx.Err() != nil {
		return nil
	} else if err == nil {
		_ = answers.Remember(n.session.Store, id, true) // Forgetting is always allowed.
	}
	return err
}
