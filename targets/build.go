package targets

// This file builds a plan and tells the user how it went.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
)

func init() {
	register(command{
		name: allTarget, args: "[TARGET...]",
		summary: "Build the king study, the filtered EPDs, the training text and whatever else is configured",
		example: "kingmaker all --pgn 'twic/*.pgn'",
		run:     buildTargets,
	})
	register(command{
		name: "build", args: "TARGET...", summary: "Build targets by name, which is how Mage reaches named instances and your own stages",
		example: "kingmaker build training:twic plot",
		run: func(ctx context.Context, c *call) error {
			if err := c.wantArgs(1, math.MaxInt); err != nil {
				return err
			}
			c.word, c.args = c.args[0], c.args[1:]
			return buildTargets(ctx, c)
		},
	})
}

// buildReport is what --json prints for a build.
type buildReport struct {
	Stages []artifacts.Outcome `json:"stages"`
	Error  string              `json:"error,omitempty"`
}

// buildTargets builds the call's word and arguments.
func buildTargets(ctx context.Context, c *call) error {
	p, err := c.plan(append([]string{c.word}, c.args...)...)
	if err != nil {
		return err
	}
	return c.buildAndReport(ctx, p)
}

// buildStage builds one stage that a command declares for the occasion.
func (c *call) buildStage(ctx context.Context, name string, declare func(*declaration) error) error {
	p, err := c.newPlan()
	if err != nil {
		return err
	}
	d := &declaration{plan: p}
	if err := p.add(d, name, declare); err != nil {
		return usage(err)
	}
	for _, stage := range d.stages() {
		p.goals = append(p.goals, goal{stage: stage})
	}
	return c.buildAndReport(ctx, p)
}

// build builds a plan with progress and summaries. Stages that failed show in the outcomes, not in the error.
func (c *call) build(ctx context.Context, p *plan) ([]artifacts.Outcome, error) {
	graph, err := p.graph()
	if err != nil {
		return nil, err
	}
	return c.observed(func(w *artifacts.Workspace) ([]artifacts.Outcome, error) { return w.Build(ctx, graph) })
}

// observed gives act a workspace whose progress the user sees.
func (c *call) observed(act func(*artifacts.Workspace) ([]artifacts.Outcome, error)) ([]artifacts.Outcome, error) {
	display := terminal.NewDisplay(c.stderr)
	defer display.Close()
	workspace := *c.workspace
	workspace.Observer = narrator{display, c}
	return act(&workspace)
}

func (c *call) buildAndReport(ctx context.Context, p *plan) error {
	outcomes, err := c.buildAndShow(ctx, p)
	return c.emitBuild(outcomes, err)
}

// buildAndShow builds a plan and prints its results. Its error covers stages that failed.
func (c *call) buildAndShow(ctx context.Context, p *plan) ([]artifacts.Outcome, error) {
	outcomes, err := c.build(ctx, p)
	if outcomes == nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return outcomes, errors.Join(errInterrupted, c.salvage(ctx, p))
	}
	return outcomes, errors.Join(failures(outcomes), c.showResults(p, outcomes))
}

// emitBuild prints a build's JSON, if that is wanted and the build began, and passes its error on.
func (c *call) emitBuild(outcomes []artifacts.Outcome, err error) error {
	if c.json && outcomes != nil {
		report := buildReport{Stages: outcomes}
		if err != nil {
			report.Error = err.Error()
		}
		err = errors.Join(err, c.emitJSON(report))
	}
	return err
}

// salvage lets targets save partial results after an interruption.
func (c *call) salvage(ctx context.Context, p *plan) error {
	done := map[string]bool{}
	for _, g := range p.goals {
		instance := p.declared[g.stage].instance
		if g.target == nil || g.target.interrupted == nil || done[qualified(g.target.name, instance)] {
			continue
		}
		done[qualified(g.target.name, instance)] = true
		if err := g.target.interrupted(context.WithoutCancel(ctx), c, instance); err != nil {
			_, _ = fmt.Fprintf(c.stderr, "kingmaker: saving the partial result of %s: %v\n", g.stage, err)
			return err
		}
	}
	return nil
}

func failures(outcomes []artifacts.Outcome) error {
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

func (c *call) showResults(p *plan, outcomes []artifacts.Outcome) error {
	var errs []error
	for _, g := range p.goals {
		outcome := outcomeOf(outcomes, g.stage)
		if g.target == nil || outcome.Manifest == nil {
			continue
		}
		if g.target.show != nil {
			errs = append(errs, g.target.show(c, outcome))
		}
		if g.target.verdict != nil && g.named {
			errs = append(errs, g.target.verdict(c, outcome))
		}
	}
	return errors.Join(errs...)
}

func outcomeOf(outcomes []artifacts.Outcome, stage string) artifacts.Outcome {
	if i := slices.IndexFunc(outcomes, func(o artifacts.Outcome) bool { return o.Name == stage }); i >= 0 {
		return outcomes[i]
	}
	return artifacts.Outcome{Name: stage}
}

// A narrator shows a build on a display.
type narrator struct {
	terminal.Display
	call *call
}

func (n narrator) Started(stage, reason string) { n.Start(stage, reason) }

func (n narrator) Notice(stage, text string) {
	word := "note"
	if rest, grave := strings.CutPrefix(text, "warning: "); grave {
		word, text = "warning", rest
	}
	if stage != "" {
		text = stage + ": " + text
	}
	n.Print(n.label(terminal.Yellow, word) + indented(text) + "\n")
}

var stateColours = map[artifacts.State]terminal.Colour{
	artifacts.Built: terminal.Green, artifacts.Restored: terminal.Cyan, artifacts.Fresh: terminal.Dim, artifacts.Stale: terminal.Yellow, artifacts.Failed: terminal.Red,
}

const margin = "          "

func indented(text string) string {
	return strings.ReplaceAll(terminal.Clean(strings.TrimRight(text, "\n")), "\n", "\n"+margin)
}

func (n narrator) label(colour terminal.Colour, word string) string {
	return terminal.Paint(n.call.stderr, colour, word) + margin[len(word):]
}

func (n narrator) Finished(o artifacts.Outcome) {
	n.Stop(o.Name)
	text := n.label(stateColours[o.State], string(o.State)) + o.Name
	if o.State == artifacts.Built {
		text += " in " + terminal.Duration(time.Duration(o.Seconds*float64(time.Second)))
		if o.Shards.Total > 0 {
			text += fmt.Sprintf(", %d of %d shards run", o.Shards.Run, o.Shards.Total)
		}
	}
	if o.Reason != "" {
		text += " (" + indented(o.Reason) + ")"
	}
	text += "\n"
	if o.State != artifacts.Fresh {
		text += n.details(o)
	}
	if o.Error != "" {
		text += n.label(terminal.Red, "error") + indented(o.Name+": "+o.Error) + "\n"
	}
	n.Print(text)
}

// figures writes each count and measurement with its name.
func figures(f manifest.Findings) (list []string) {
	for _, count := range f.Counts {
		list = append(list, count.Name+" "+terminal.Number(count.N))
	}
	for _, name := range slices.Sorted(maps.Keys(f.Metrics)) {
		text := strconv.FormatFloat(f.Metrics[name], 'g', 4, 64)
		if value := f.Metrics[name]; value >= 1000 && value < 1e15 {
			text = terminal.Number(int64(value + 0.5))
		}
		list = append(list, name+" "+text)
	}
	return list
}

func (n narrator) details(o artifacts.Outcome) string {
	var passed []string
	warnings := slices.Clone(o.Warnings)
	for _, check := range o.Checks {
		switch recipe.Status(check.Status) {
		case recipe.Pass:
			passed = append(passed, check.Name)
		case recipe.Warn:
			warnings = append(warnings, "check "+check.Name+": "+check.Detail)
		case recipe.Fail: // It is the stage's error.
		}
	}
	text := paragraph("", figures(o.Findings)) + paragraph("checks passed: ", passed) + paragraph("wrote ", o.Outputs)
	if o.NotRepeatable != "" {
		text += margin + indented("not repeatable: "+o.NotRepeatable) + "\n"
	}
	for _, warning := range warnings {
		text += n.label(terminal.Yellow, "warning") + indented(o.Name+": "+warning) + "\n"
	}
	return text
}

// paragraph lists items in lines that fit most terminals.
func paragraph(lead string, items []string) string {
	const width = 100
	if len(items) == 0 {
		return ""
	}
	text, line := "", lead+items[0]
	for _, item := range items[1:] {
		if len(line)+len(item) > width {
			text, line = text+line+",\n", item
		} else {
			line += ", " + item
		}
	}
	return margin + indented(text+line) + "\n"
}
