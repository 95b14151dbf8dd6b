package plan

// This file hands a plan to the build graph.

import (
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
)

// Graph returns the goals and all that they need.
func (p *Plan) Graph() (*artifacts.Graph, error) {
	if err := p.markStages(); err != nil {
		return nil, err
	}
	needed := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if d := p.Declared[name]; d != nil && !needed[name] {
			needed[name] = true
			for _, other := range d.Stage.Needs() {
				visit(other)
			}
		}
	}
	for _, g := range p.Goals {
		visit(g.Stage)
	}
	var stages []*artifacts.Stage
	for _, d := range p.Order {
		if needed[d.Stage.Name] && d.isStage() {
			stages = append(stages, d.Stage)
		}
	}
	if err := p.refuseOverwrites(stages); err != nil {
		return nil, err
	}
	p.holdBack(stages)
	return p.Workspace.NewGraph(stages)
}

// holdBack makes a stage that goes last wait for every stage that does not need it.
func (p *Plan) holdBack(stages []*artifacts.Stage) {
	for _, last := range stages {
		if d := p.Declared[last.Name]; d == nil || !d.Last {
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
