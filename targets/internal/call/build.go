package call

// This file builds a plan and shows its results.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// BuildReport is what --json prints for a build.
type BuildReport struct {
	Stages []artifacts.Outcome `json:"stages"`
	Error  string              `json:"error,omitempty"`
}

// BuildTargets builds the call's word and arguments.
func BuildTargets(ctx context.Context, c *Call) error {
	if t, _ := c.Registry.Target(c.Word); t != nil && t.Instead != nil {
		if answered, err := t.Instead(ctx, c); answered || err != nil {
			return err
		}
	}
	p, err := c.Plan(append([]string{c.Word}, c.Args...)...)
	if err != nil {
		return err
	}
	return c.EmitBuild(c.BuildAndShow(ctx, p))
}

// BuildStage builds one stage that a command declares for the occasion.
func (c *Call) BuildStage(ctx context.Context, name string, declare func(*plan.Declaration) error) error {
	p, err := c.NewPlan()
	if err != nil {
		return err
	}
	d := &plan.Declaration{Plan: p}
	if err := p.Add(d, name, declare); err != nil {
		return Usage(err)
	}
	for _, stage := range d.Stages() {
		p.Goals = append(p.Goals, plan.Goal{Stage: stage, Named: true})
	}
	return c.EmitBuild(c.BuildAndShow(ctx, p))
}

// Build builds a plan with progress and summaries. Stages that failed show in the outcomes, not in the error.
func (c *Call) Build(ctx context.Context, p *plan.Plan) ([]artifacts.Outcome, error) {
	p.Force = c.On("force")
	graph, err := p.Graph()
	if err != nil {
		return nil, Usage(err)
	}
	return Observed(c, func(w *artifacts.Workspace) ([]artifacts.Outcome, error) { return c.buildRecording(ctx, w, p, graph) })
}

// Observed gives act a workspace whose progress the user sees.
func Observed[T any](c *Call, act func(*artifacts.Workspace) (T, error)) (T, error) {
	display := terminal.NewDisplay(c.Stderr)
	defer display.Close()
	workspace := *c.Workspace
	workspace.Observer = Narrator{display, c}
	if !c.On("yes") && terminal.CanAsk(c.Stderr) {
		workspace.Confirm = confirmer(display)
	}
	return act(&workspace)
}

// BuildAndShow builds a plan and prints its results. Its error covers stages that failed.
func (c *Call) BuildAndShow(ctx context.Context, p *plan.Plan) ([]artifacts.Outcome, error) {
	outcomes, err := c.Build(ctx, p)
	if outcomes == nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return outcomes, errors.Join(ErrInterrupted, c.salvage(ctx, p))
	}
	return outcomes, errors.Join(Failures(outcomes), c.showResults(p, outcomes))
}

// EmitBuild prints a build's JSON, if that is wanted and the build began, and passes its error on.
func (c *Call) EmitBuild(outcomes []artifacts.Outcome, err error) error {
	if c.JSON && outcomes != nil {
		report := BuildReport{Stages: outcomes}
		if err != nil {
			report.Error = err.Error()
		}
		err = errors.Join(err, c.EmitJSON(report))
	}
	return err
}

// salvage lets targets save partial results after an interruption.
func (c *Call) salvage(ctx context.Context, p *plan.Plan) error {
	defer unpack.Resume()()
	done := map[string]bool{}
	for _, g := range p.Goals {
		instance := p.Declared[g.Stage].Instance
		t := c.targetOf(g)
		if t == nil || t.Interrupted == nil || done[plan.Qualified(t.Name, instance)] {
			continue
		}
		done[plan.Qualified(t.Name, instance)] = true
		if err := t.Interrupted(context.WithoutCancel(ctx), c, instance); err != nil {
			_, _ = fmt.Fprintf(c.Stderr, "kingmaker: saving the partial result of %s: %v\n", g.Stage, err)
			return err
		}
	}
	return nil
}

// targetOf returns the target whose result a goal is, or nil.
func (c *Call) targetOf(g plan.Goal) *Target {
	if g.Target == nil {
		return nil
	}
	t, _ := c.Registry.Target(g.Target.Name)
	return t
}

func Failures(outcomes []artifacts.Outcome) error {
	var failed []string
	for _, outcome := range outcomes {
		if outcome.State == artifacts.Failed && len(outcome.WaitsFor) == 0 {
			failed = append(failed, outcome.Name)
		}
	}
	if len(failed) == 0 {
		return nil
	}
	return fmt.Errorf("%s failed", strings.Join(failed, ", "))
}

func (c *Call) showResults(p *plan.Plan, outcomes []artifacts.Outcome) error {
	var errs []error
	var next []Step
	for _, g := range p.Goals {
		outcome, t := OutcomeOf(outcomes, g.Stage), c.targetOf(g)
		if t == nil || outcome.Manifest == nil {
			continue
		}
		if t.Brief != nil && !g.Named {
			steps, err := t.Brief(c, p, outcome)
			next, errs = append(next, steps...), append(errs, err)
		} else if t.Show != nil {
			errs = append(errs, t.Show(c, outcome))
		}
		if t.Verdict != nil && g.Named {
			errs = append(errs, t.Verdict(c, outcome))
		}
	}
	c.printLeftOut(p.LeftOut)
	c.printSteps(next)
	return errors.Join(errs...)
}

// printLeftOut gives each reason once, with all of its targets.
func (c *Call) printLeftOut(leftOut []plan.LeftOut) {
	var reasons []string
	targets := map[string][]string{}
	for _, l := range leftOut {
		if targets[l.Reason] == nil {
			reasons = append(reasons, l.Reason)
		}
		targets[l.Reason] = append(targets[l.Reason], l.Target)
	}
	for _, reason := range reasons {
		_, _ = fmt.Fprintf(c.Stderr, "left out  %s: %s\n", strings.Join(targets[reason], ", "), terminal.Clean(reason))
	}
}

func OutcomeOf(outcomes []artifacts.Outcome, stage string) artifacts.Outcome {
	if i := slices.IndexFunc(outcomes, func(o artifacts.Outcome) bool { return o.Name == stage }); i >= 0 {
		return outcomes[i]
	}
	return artifacts.Outcome{Name: stage}
}
