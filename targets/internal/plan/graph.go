package plan

// This file hands a plan to the build graph.

import (
	"context"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
)

// Graph returns the goals and all that they need. A stage that goes last still lacks the inputs that Survey adds.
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
		if p.Declared[last.Name].Last == nil {
			continue
		}
		later := map[string]bool{last.Name: true}
		last.After = nil
		for _, stage := range stages {
			if slices.ContainsFunc(stage.Needs(), func(name string) bool { return later[name] }) {
				later[stage.Name] = true
			} else if stage != last {
				last.After = append(last.After, stage.Name)
			}
		}
	}
}

// last returns the declaration of the graph's stage that goes last, or nil.
func (p *Plan) last(graph *artifacts.Graph) *Declaration {
	for _, stage := range graph.Stages() {
		if d := p.Declared[stage.Name]; d.Last != nil {
			return d
		}
	}
	return nil
}

// Survey gives the graph's last stage, if it has one, the inputs that describe the workspace as it is now.
// They are all that such a stage reads.
func (p *Plan) Survey(ctx context.Context, graph *artifacts.Graph) (err error) {
	if d := p.last(graph); d != nil {
		d.Stage.Inputs, err = d.Last(ctx)
	}
	return err
}

// Status says what Build would find.
func (p *Plan) Status(ctx context.Context, graph *artifacts.Graph) ([]artifacts.Outcome, error) {
	if err := p.Survey(ctx, graph); err != nil {
		return nil, err
	}
	return p.Workspace.Status(ctx, graph)
}

// Outcomes is Status for the plan's own graph.
func (p *Plan) Outcomes(ctx context.Context) ([]artifacts.Outcome, error) {
	graph, err := p.Graph()
	if err != nil {
		return nil, err
	}
	return p.Status(ctx, graph)
}

// Build builds the plan's graph in w. If a stage goes last, it builds those before it, surveys the result, and goes on.
func (p *Plan) Build(ctx context.Context, w *artifacts.Workspace, graph *artifacts.Graph) (earlier []artifacts.Outcome, err error) {
	if d := p.last(graph); d != nil && len(d.Stage.After) > 0 {
		earlier, err = w.Build(ctx, graph.Only(d.Stage.After))
	}
	if err == nil {
		err = p.Survey(ctx, graph)
	}
	if err != nil {
		return earlier, err
	}
	return w.Build(ctx, graph, earlier...)
}
