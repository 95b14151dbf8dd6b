package record

// This file builds a result again from its record, and compares the bytes.

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A Reproduction says how a result came out when it was built again.
type Reproduction struct {
	ID     string `json:"id"`
	Target string `json:"target"`
	// Same means that the result's own outputs have the recorded bytes.
	Same bool `json:"same"`
	// Stages compares every stage behind the result, and then the result.
	Stages []Comparison `json:"stages"`
	// Lacking lists the files that it was built without, or with in another version.
	Lacking []string `json:"lacking,omitempty"`
}

// A Comparison is between a stage's recorded build and its new one.
type Comparison struct {
	Stage string `json:"name"`
	Same  bool   `json:"same"`
	// Reason says why it differs.
	Reason string `json:"reason,omitempty"`
}

// FirstDifference returns the earliest stage that did not give the recorded bytes, if there is one.
func (r Reproduction) FirstDifference() Comparison {
	if i := slices.IndexFunc(r.Stages, func(c Comparison) bool { return !c.Same }); i >= 0 {
		return r.Stages[i]
	}
	return Comparison{}
}

// Reproduce builds a record's result from nothing, aside, in w. Of the present workspace it takes only
// the values of secrets, git's objects, and inputs that still have their recorded content.
func Reproduce(ctx context.Context, now *plan.Plan, w *artifacts.Workspace, r *Record) (Reproduction, error) {
	outcome := Reproduction{ID: r.ID, Target: r.Target}
	err := w.Aside(ctx, func(scratch string, apart *artifacts.Workspace) error {
		root, err := os.OpenRoot(scratch)
		if err != nil {
			return err
		}
		defer func() { _ = root.Close() }()
		then := &past{now: now, scratch: root, inputs: map[string]bool{}}
		if err := then.layOut(ctx, r.Rerun); err != nil {
			return err
		}
		apart.Root, outcome.Lacking = then.copyOf("."), then.lacking
		p, graph, err := then.declare(apart, r)
		if err != nil {
			return err
		}
		built, err := apart.Build(ctx, graph)
		if err != nil {
			return err
		}
		for _, recorded := range r.Rerun.Stages {
			if r.Rerun.Measured[recorded.Stage] == nil {
				outcome.Stages = append(outcome.Stages, compare(p, recorded, built))
			}
		}
		outcome.Same = outcome.Stages[len(outcome.Stages)-1].Same
		return nil
	})
	return outcome, err
}

func (p *past) declare(w *artifacts.Workspace, r *Record) (*plan.Plan, *artifacts.Graph, error) {
	replay, err := p.now.Replay(w, r.Rerun.Config, r.Rerun.Flags, p.overrides)
	if err != nil {
		return nil, nil, err
	}
	if err := p.addNamed(replay.Config.Texts()); err != nil {
		return nil, nil, err
	}
	replay.LimitGlobs(slices.Collect(maps.Keys(p.inputs)))
	if _, err := replay.Need(r.Rerun.Target); err != nil {
		return nil, nil, fmt.Errorf("with its recorded settings: %w", err)
	}
	if err := replay.Want(r.Result().Stage, true); err != nil {
		return nil, nil, err
	}
	replay.Goals = []plan.Goal{{Stage: r.Result().Stage, Named: true}} // Not what it merely includes.
	for _, d := range replay.Order {
		useMeasured(d.Stage, r.Rerun.Measured)
	}
	graph, err := replay.Graph()
	return replay, graph, err
}

// useMeasured gives a stage the recorded measurements, in place of new ones that would differ.
func useMeasured(stage *artifacts.Stage, measured map[string]map[string]string) {
	for i, in := range stage.Inputs {
		for name, text := range measured[in.Stage] {
			if in.Output == name || in.Output == "" && len(measured[in.Stage]) == 1 {
				stage.Inputs[i] = artifacts.Input{Role: in.Role, Name: in.Name, Path: in.Stage, Data: []byte(text)}
			}
		}
	}
}

func compare(p *plan.Plan, recorded *manifest.Manifest, built []artifacts.Outcome) Comparison {
	c := Comparison{Stage: recorded.Stage}
	i := slices.IndexFunc(built, func(o artifacts.Outcome) bool { return o.Name == recorded.Stage })
	switch {
	case i < 0:
		c.Reason = "this Kingmaker has no such stage behind the result"
	case built[i].Manifest == nil && built[i].Error != "":
		c.Reason = "it failed: " + built[i].Error
	case built[i].Manifest == nil:
		c.Reason = built[i].Reason
	default:
		c.Same = slices.EqualFunc(recorded.Outputs, built[i].Manifest.Outputs, func(a, b manifest.Output) bool {
			return a.Name == b.Name && a.Content() == b.Content()
		})
		if !c.Same {
			c.Reason = strings.Join(whyDifferent(recorded, brief(p, built[i].Manifest)), "; ")
		}
	}
	return c
}

func whyDifferent(then, now *manifest.Manifest) []string {
	var reasons []string
	otherCompiler := then.Engine != nil && now.Engine != nil && then.Engine.Compiler != now.Engine.Compiler
	if otherCompiler {
		reasons = append(reasons, fmt.Sprintf("the compiler was %s, and is %s", then.Engine.Compiler, now.Engine.Compiler))
	}
	if then.NotRepeatable != "" {
		reasons = append(reasons, "it is not repeatable: "+then.NotRepeatable)
	}
	for _, change := range manifest.Changes(then, now) {
		text := change.String()
		if tool, isTool := strings.CutPrefix(change.Name, then.Section+".tools."); isTool && then.Engine != nil {
			if otherCompiler {
				continue
			}
			text = "the compiler " + tool + " is another program"
		}
		if !slices.Contains(reasons, text) {
			reasons = append(reasons, text)
		}
	}
	if then.Code.Digest != now.Code.Digest {
		reasons = append(reasons, fmt.Sprintf("it was made by other code, that of Kingmaker %s", then.Kingmaker))
	}
	if len(reasons) == 0 {
		return []string{"the same inputs, settings and code gave other bytes"}
	}
	return reasons
}
