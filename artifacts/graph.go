package artifacts

// This file checks a set of stages and puts them in order.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Graph is a set of stages with no cycle, in which each output has one maker.
type Graph struct {
	stages []*Stage
	byName map[string]*Stage
}

// Stages lists the stages, each after all that it needs.
func (g *Graph) Stages() []*Stage { return g.stages }

// Only returns the graph of the named stages, which must include all that they need.
func (g *Graph) Only(names []string) *Graph {
	part := &Graph{byName: map[string]*Stage{}}
	for _, name := range names {
		part.byName[name] = g.byName[name]
	}
	part.stages = slices.DeleteFunc(slices.Clone(g.stages), func(stage *Stage) bool { return part.byName[stage.Name] == nil })
	return part
}

// Needs names the stages that must finish before this one.
func (s *Stage) Needs() []string {
	var names []string
	for _, in := range s.Inputs {
		if in.Stage != "" {
			names = append(names, in.Stage)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(names, s.After...), func(name string) bool {
		again := seen[name]
		seen[name] = true
		return again
	})
}

// placed lists the outputs that have a path.
func (s *Stage) placed() []Output {
	return slices.DeleteFunc(slices.Clone(s.Outputs), func(out Output) bool { return out.Path == "" })
}

// NewGraph checks the stages. An input whose path is an output of another becomes a link to that stage.
func (w *Workspace) NewGraph(stages []*Stage) (*Graph, error) {
	g := &Graph{byName: map[string]*Stage{}}
	makers := map[string]Input{}
	for _, stage := range stages {
		if g.byName[stage.Name] != nil {
			return nil, fmt.Errorf("two stages are named %s; rename one", stage.Name)
		}
		g.byName[stage.Name] = stage
		if err := w.claimOutputs(stage, makers); err != nil {
			return nil, err
		}
	}
	for _, stage := range stages {
		if err := w.link(stage, makers); err != nil {
			return nil, err
		}
	}
	placed := map[string]bool{}
	for _, stage := range stages {
		if err := g.place(stage, nil, placed); err != nil {
			return nil, err
		}
	}
	return g, nil
}

func (w *Workspace) claimOutputs(stage *Stage, makers map[string]Input) error {
	for _, out := range stage.placed() {
		path := w.Abs(out.Path)
		if other, taken := makers[path]; taken {
			return fmt.Errorf("stages %s and %s both write %s; give one of them another output", other.Stage, stage.Name, out.Path)
		}
		if strings.HasSuffix(path, manifest.Suffix) || fspath.Within(path, w.paths().StoreDir()) {
			return fmt.Errorf("stage %s cannot write %s, which is a name that Kingmaker uses; choose another", stage.Name, out.Path)
		}
		makers[path] = Input{Stage: stage.Name, Output: out.Name}
	}
	return nil
}

func (w *Workspace) link(stage *Stage, makers map[string]Input) error {
	for i, in := range stage.Inputs {
		if in.Stage != "" || in.Data != nil || in.Path == "" {
			continue
		}
		maker, made := makers[w.Abs(in.Path)]
		if made && maker.Stage == stage.Name {
			return fmt.Errorf("stage %s would write over its own input %s; give it another output", stage.Name, in.Path)
		} else if made {
			stage.Inputs[i] = Input{Role: in.Role, Name: in.Name, Stage: maker.Stage, Output: maker.Output, Probe: in.Probe}
		}
	}
	return nil
}

func (g *Graph) place(stage *Stage, trail []string, placed map[string]bool) error {
	if placed[stage.Name] {
		return nil
	}
	if at := slices.Index(trail, stage.Name); at >= 0 {
		return fmt.Errorf("these stages form a cycle, each needing the next: %s -> %s; remove one of those inputs",
			strings.Join(trail[at:], " -> "), stage.Name)
	}
	for _, name := range stage.Needs() {
		needed := g.byName[name]
		if needed == nil {
			return fmt.Errorf("stage %s needs %s, which is not declared", stage.Name, name)
		}
		if err := g.place(needed, append(trail, stage.Name), placed); err != nil {
			return err
		}
	}
	placed[stage.Name] = true
	g.stages = append(g.stages, stage)
	return nil
}
