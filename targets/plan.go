package targets

// This file turns the names of targets into the stages that they need.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

// A plan is the stages declared so far for one call.
type plan struct {
	call      *call
	config    *config
	workspace *artifacts.Workspace

	declared map[string]*declaration
	// order lists the stages as they were completed, so each comes after those that it needs.
	order []*declaration
	// goals are the stages that were asked for.
	goals []goal
	// engines names those that the stages run.
	engines []string
	// whole is what everything returns.
	whole *plan
}

type goal struct {
	stage string
	// target is nil for a user's own stage.
	target *artifact
	// named means that the user asked for it by name, not through `all`.
	named bool
}

func (c *call) newPlan() (*plan, error) {
	cfg, err := c.config()
	if err != nil {
		return nil, err
	}
	p := &plan{call: c, config: cfg, workspace: c.workspace, declared: map[string]*declaration{}}
	return p, usage(p.checkOwnStages())
}

// plan declares targets and makes them the goals.
func (c *call) plan(targets ...string) (*plan, error) {
	p, err := c.newPlan()
	if err != nil {
		return nil, err
	}
	for _, word := range targets {
		if err := p.want(word, true); err != nil {
			return nil, usage(err)
		}
	}
	return p, nil
}

func (p *plan) want(word string, named bool) error {
	if word == allTarget {
		return p.wantAll()
	}
	d, err := p.need(word)
	if err != nil {
		return err
	}
	target, instance := findArtifact(word)
	if target != nil && d.stage.Name != qualified(target.name, instance) || d.owner != nil {
		target = nil // A part of a target has no result of its own to show.
	}
	for _, stage := range d.stages() {
		if !slices.ContainsFunc(p.goals, func(g goal) bool { return g.stage == stage }) {
			p.goals = append(p.goals, goal{stage, target, named})
		}
	}
	return nil
}

const allTarget = "all"

func (p *plan) wantAll() error {
	for _, word := range p.allTargets() {
		if word == allTarget {
			return fmt.Errorf("%s: targets cannot list all, which it defines", p.config.where("targets"))
		}
		if err := p.want(word, false); errors.Is(err, errUnknownTarget) && len(p.config.Targets) > 0 {
			return fmt.Errorf("%s: %w", p.config.where("targets"), err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// allTargets lists what `all` stands for.
func (p *plan) allTargets() []string {
	if len(p.config.Targets) > 0 {
		return p.config.Targets
	}
	var names []string
	for _, a := range sortedArtifacts() {
		for _, instance := range p.instancesOf(a) {
			if a.inAll != nil && a.inAll(&declaration{plan: p, target: a, instance: instance}) {
				names = append(names, qualified(a.name, instance))
			}
		}
	}
	return append(names, p.ownStages()...)
}

func (p *plan) instancesOf(a *artifact) []string {
	return append([]string{""}, p.config.instances(a.table)...)
}

// targetNames lists every name that can be built.
func (p *plan) targetNames() []string {
	names := append(p.ownStages(), allTarget)
	for _, a := range sortedArtifacts() {
		for _, instance := range p.instancesOf(a) {
			names = append(names, qualified(a.name, instance))
		}
	}
	return names
}

var errUnknownTarget = errors.New("unknown target")

// need declares a target or one of its stages, unless that has been done.
func (p *plan) need(word string) (*declaration, error) {
	if d := p.declared[word]; d != nil {
		return d, d.err
	}
	if declare := p.ownStage(word); declare != nil {
		d := &declaration{plan: p}
		return d, p.add(d, word, declare)
	}
	a, instance := findArtifact(word)
	if a == nil {
		return nil, p.unknown(word)
	}
	name := qualified(a.name, instance)
	if d := p.declared[name]; d != nil {
		return d, d.err
	}
	var refusal error
	if instance == "" || a.anyInstance || p.config.sets(a.table, instance) {
		d := &declaration{plan: p, target: a, instance: instance}
		if refusal = p.add(d, name, a.declare); refusal == nil || instance == "" {
			return d, refusal
		}
		delete(p.declared, name)
	}
	if part := p.findPart(name); part != nil {
		return part, nil
	}
	return nil, cmp.Or(refusal, p.unknown(word))
}

// findPart looks for a stage that another target declares, such as engine:squire:dump.
func (p *plan) findPart(name string) *declaration {
	var owners []string
	for prefix := name; strings.Contains(prefix, ":"); {
		prefix = prefix[:strings.LastIndex(prefix, ":")]
		owners = append(owners, prefix)
	}
	if part := p.everything().declared[name]; part != nil {
		for ; part.owner != nil; part = part.owner {
			owners = append(owners, part.owner.stage.Name)
		}
	}
	for _, owner := range owners {
		if _, err := p.need(owner); err == nil && p.declared[name] != nil {
			return p.declared[name]
		}
	}
	return nil
}

func (p *plan) unknown(word string) error {
	valid := slices.Concat(p.targetNames(), slices.Collect(maps.Keys(p.declared)))
	for _, a := range knownArtifacts {
		valid = append(valid, a.aliases...)
	}
	for name, c := range knownCommands {
		if !c.hidden {
			valid = append(valid, name)
		}
	}
	return fmt.Errorf("%w %q%s", errUnknownTarget, word, suggest.Hint(word, valid))
}

// add runs a declaration under a name.
func (p *plan) add(d *declaration, name string, declare func(*declaration) error) error {
	d.stage, p.declared[name] = &artifacts.Stage{Name: name}, d
	if err := declare(d); d.err == nil {
		d.err = err
	}
	if d.err == nil {
		p.order = append(p.order, d)
	}
	return d.err
}

// graph returns the goals and all that they need.
func (p *plan) graph() (*artifacts.Graph, error) {
	needed := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if d := p.declared[name]; d != nil && !needed[name] {
			needed[name] = true
			for _, other := range d.stage.Needs() {
				visit(other)
			}
		}
	}
	for _, g := range p.goals {
		visit(g.stage)
	}
	var stages []*artifacts.Stage
	for _, d := range p.order {
		if needed[d.stage.Name] && d.isStage() {
			stages = append(stages, d.stage)
		}
	}
	p.holdBack(stages)
	graph, err := p.workspace.NewGraph(stages)
	return graph, usage(err)
}

// holdBack makes a stage that goes last wait for every stage that does not need it.
func (p *plan) holdBack(stages []*artifacts.Stage) {
	for _, last := range stages {
		if d := p.declared[last.Name]; d == nil || !d.last {
			continue
		}
		later := []string{last.Name}
		last.After = nil
		for _, stage := range stages {
			if slices.ContainsFunc(stage.Needs(), func(name string) bool { return slices.Contains(later, name) }) {
				later = append(later, stage.Name)
			} else if stage != last {
				last.After = append(last.After, stage.Name)
			}
		}
	}
}

// everything returns a plan of every target that can be declared. It is for looking up, not for building.
func (p *plan) everything() *plan {
	if p.whole != nil {
		return p.whole
	}
	p.whole = &plan{call: p.call, config: p.config, workspace: p.workspace, declared: map[string]*declaration{}}
	p.whole.whole = p.whole
	for _, name := range p.targetNames() {
		if name != allTarget && p.ownStage(name) == nil {
			_ = p.whole.want(name, false) // A target that is not set up has no stages.
		}
	}
	return p.whole
}
