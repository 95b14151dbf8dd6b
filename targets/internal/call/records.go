package call

// This file leaves a record in experiments/ for each result of a build.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/record"
)

// A recording writes each record as soon as its stage ends, so that a report in the same build has it, and a kill loses none.
type recording struct {
	artifacts.Observer
	ctx      context.Context
	call     *Call
	plan     *plan.Plan
	recorder *record.Recorder
	// notes holds the stages that are to be recorded, each with its note.
	notes map[string]string

	mutex sync.Mutex
	built map[string]*manifest.Manifest
	err   error
}

// buildRecording builds a plan's graph, and records its results.
func (c *Call) buildRecording(ctx context.Context, w *artifacts.Workspace, p *plan.Plan, graph *artifacts.Graph) ([]artifacts.Outcome, error) {
	r := &recording{Observer: w.Observer, ctx: context.WithoutCancel(ctx), call: c, plan: p, notes: c.notes(p, graph), built: map[string]*manifest.Manifest{}}
	if len(r.notes) == 0 {
		return p.Build(ctx, w, graph)
	}
	r.recorder = record.NewRecorder(p, func(text string) { r.Notice("", "warning: "+text) })
	w.Observer = r
	outcomes, err := p.Build(ctx, w, graph)
	return outcomes, errors.Join(err, r.err)
}

// resultOf returns the target whose result a stage is, if it is one that has a headline.
func (c *Call) resultOf(d *plan.Declaration) *Target {
	t, _ := c.Registry.Target(d.Stage.Name)
	if t == nil || t.Headline == nil || d.Owner != nil {
		return nil
	}
	return t
}

// notes returns the stages that are to be recorded, and gives --note to those that were asked for.
func (c *Call) notes(p *plan.Plan, graph *artifacts.Graph) map[string]string {
	notes, note := map[string]string{}, c.Flag("note")
	for _, stage := range graph.Stages() {
		if c.resultOf(p.Declared[stage.Name]) != nil {
			notes[stage.Name] = ""
		}
	}
	// A note is reason enough to record a target that has no headline.
	asksForResult := slices.ContainsFunc(p.Goals, func(g plan.Goal) bool { return c.resultOf(p.Declared[g.Stage]) != nil })
	for _, g := range p.Goals {
		if note != "" && (c.resultOf(p.Declared[g.Stage]) != nil || !asksForResult) {
			notes[g.Stage] = note
		}
	}
	return notes
}

func (r *recording) Started(stage, reason string) {
	r.recorder.NoteSources(r.ctx)
	r.Observer.Started(stage, reason)
}

func (r *recording) Finished(o artifacts.Outcome) {
	r.Observer.Finished(o)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.built[o.Name] = o.Manifest
	note, wanted := r.notes[o.Name]
	// A frozen result was not made with the present settings, and a stale one is not in place.
	if !wanted || o.Manifest == nil || o.State == artifacts.Frozen || o.State == artifacts.Stale {
		return
	}
	if err := r.record(o, note); err != nil {
		r.err = errors.Join(r.err, fmt.Errorf("recording %s in %s/: %w", o.Name, experiment.Folder, err))
	}
}

func (r *recording) record(o artifacts.Outcome, note string) error {
	has, err := r.recorder.Has(o.Manifest, note)
	if has || err != nil {
		return err
	}
	headline := experiment.Headline{Figures: o.Metrics}
	if t := r.call.resultOf(r.plan.Declared[o.Name]); t != nil {
		headline, err = t.Headline(r.call, o)
		if err != nil {
			return err
		}
	}
	file, err := r.recorder.Write(r.ctx, o.Name, func(stage string) *manifest.Manifest { return r.built[stage] }, headline, note)
	if err == nil {
		r.Notice(o.Name, fmt.Sprintf("recorded as %s, in %s", record.ID(o.Manifest), file))
	}
	return err
}
