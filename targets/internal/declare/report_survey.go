package declare

// This file finds what a workspace has built, and the state that it is in, for the report and for serve.

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/lineage"
	"github.com/kingmaker/kingmaker/internal/sys/shell"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/recipes/report"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/explain"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

var errOwnState = errors.New("the report does not show itself")

// A Survey is the stages that are built or belong to `all`. It does not change once it is taken.
type Survey struct {
	// Stages lists each after those that it needs.
	Stages []SurveyedStage

	plan  *plan.Plan
	built map[string]*manifest.Manifest
}

// A SurveyedStage has a lineage with no origin yet, since that takes longer to find.
type SurveyedStage struct {
	report.Stage
	Lineage lineage.Record
	// Error is the whole of what its declaration or its latest attempt gave.
	Error string
	// Words bring it up to date: a target, and the flags that it was built with. There are none if it cannot be declared.
	Words []string
	// Cost is as in artifacts.Outcome.
	Cost float64
}

// TakeSurvey declares its stages in a blank plan, and changes nothing in the workspace. It also shows the stages in more, if they can be declared.
func TakeSurvey(ctx context.Context, p *plan.Plan, more ...string) (*Survey, error) {
	// This keeps out the report and whatever reads it, whose state would depend on this survey.
	p.Forbid(reportTarget, errOwnState)
	built := p.BuiltManifests()
	delete(built, reportTarget)
	s := surveyor{Survey: &Survey{plan: p, built: built}, described: map[string]SurveyedStage{}, seen: map[string]bool{}}
	for _, name := range p.AllTargets() {
		if err := p.Want(name, false); err != nil && !errors.Is(err, errOwnState) {
			s.described[name] = describeStage(artifacts.Outcome{Name: name, State: artifacts.Failed, Error: err.Error()})
		}
	}
	broken := slices.Sorted(maps.Keys(s.described))
	for _, name := range append(slices.Sorted(maps.Keys(built)), more...) {
		_ = p.Want(name, false) // What was built from flags alone cannot be declared now, and is shown as it is.
	}
	var outcomes []artifacts.Outcome
	graph, err := p.Graph()
	if err == nil {
		outcomes, err = p.Workspace.Status(ctx, graph)
	}
	if err != nil {
		return nil, err
	}
	var goals []string
	flagged, byName := maps.Clone(built), explain.ByName(outcomes)
	for i, o := range outcomes {
		s.describe(plan.Judgement{Outcome: o, Target: o.Name, Needs: graph.Stages()[i].Needs()}, byName)
		if graph.Stages()[i].Asked != artifacts.Needed {
			goals = append(goals, o.Name)
		}
		if o.State.Current() {
			delete(flagged, o.Name)
		}
	}
	judged, err := p.JudgeByFlags(ctx, slices.Collect(maps.Values(flagged)))
	if err != nil {
		return nil, err
	}
	for _, j := range judged {
		s.describe(j, explain.ByName(j.Graph))
	}
	for _, name := range slices.Concat(goals, broken, slices.Sorted(maps.Keys(built))) {
		s.add(name)
	}
	return s.Survey, nil
}

// describe notes the state of a stage that can be declared, and the command that brings it up to date.
func (s *surveyor) describe(j plan.Judgement, graph map[string]artifacts.Outcome) {
	w, o := s.plan.Workspace, j.Outcome
	if s.built[o.Name] == nil && o.State == artifacts.Fresh {
		s.built[o.Name] = o.Manifest // It has no file but in the store.
	}
	if s.built[o.Name] == nil && o.Previous != nil && len(o.Previous.Checks) > 0 && s.built[o.Previous.Target] != nil {
		s.built[o.Name] = o.Previous // The checks of a result stay with it when it goes out of date.
	}
	if failure := w.LastError(o); failure != "" && !o.Restorable {
		o.State, o.Error = artifacts.Failed, failure
	}
	stage := describeStage(o)
	stage.Needs, stage.Words = j.Needs, append([]string{j.Target}, s.plan.Catalog.FlagWords(j.Target, j.Flags)...)
	stage.Lineage.Command = call.CommandLine(stage.Words...)
	stage.Lineage.Flags = shell.Quote(s.plan.Catalog.FlagWords("", j.Flags)...)
	causes, _ := explain.Causes(w, graph, o.Name)
	for _, cause := range causes {
		stage.Lineage.Causes = append(stage.Lineage.Causes, strings.Join(append(cause.Chain, firstLine(cause.Text)), causeArrow))
	}
	s.described[o.Name] = stage
}

const causeArrow = " ← "

// describeStage gives only an error's first line as the reason, since a report may be sent on, and a program's output may hold anything.
func describeStage(o artifacts.Outcome) SurveyedStage {
	return SurveyedStage{
		Stage:   report.Stage{Name: o.Name, State: call.StateWord(o), Reason: firstLine(cmp.Or(o.Error, o.Reason))},
		Lineage: lineage.Record{Stage: o.Name, Command: "kingmaker " + o.Name}, Words: []string{o.Name}, Error: o.Error, Cost: o.Cost,
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSuffix(line, ":")
}

type surveyor struct {
	*Survey
	// described holds the stages that the configuration describes.
	described map[string]SurveyedStage
	seen      map[string]bool
}

func (s *surveyor) add(name string) {
	stage, described := s.described[name]
	stage.Manifest = s.built[name]
	if s.seen[name] || !described && stage.Manifest == nil {
		return
	}
	s.seen[name] = true
	if stage.Needs == nil && stage.Manifest != nil {
		for _, in := range stage.Manifest.Inputs {
			if in.Stage != "" && !slices.Contains(stage.Needs, in.Stage) {
				stage.Needs = append(stage.Needs, in.Stage)
			}
		}
	}
	for _, needed := range stage.Needs {
		s.add(needed)
	}
	if !described {
		stage.Name, stage.State, stage.Reason = name, string(artifacts.Built), "the configuration does not describe it now"
		stage.Lineage = lineage.Record{Stage: name, Causes: s.overtaken(stage.Manifest)}
		if len(stage.Lineage.Causes) > 0 {
			stage.State = string(artifacts.Stale)
		}
	}
	if m := stage.Manifest; m != nil && stage.State != string(artifacts.Fresh) {
		whole := cmp.Or(s.built[m.Target], m)
		stage.Applied = (whole == m || len(m.Checks) > 0) && engineconfig.IsApplied(s.plan, whole)
	}
	s.Stages = append(s.Stages, stage)
}

// overtaken finds what it can against a stage that was built from flags alone, and so has no key to compare.
func (s *surveyor) overtaken(m *manifest.Manifest) (causes []string) {
	add := func(cause string) {
		cause = m.Stage + causeArrow + cause
		if !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	for _, in := range m.Inputs {
		maker, known := s.Stage(in.Stage)
		if known && maker.Manifest != nil && !lineage.Made(maker.Manifest, in) {
			add(in.Stage + " has been built again")
		}
		for _, cause := range maker.Lineage.Causes {
			add(cause)
		}
	}
	for _, out := range m.Declared {
		if out.Path != "" && !s.plan.Exists(out.Path) {
			add(out.Path + " is missing")
		}
	}
	return causes
}

// Stage returns the stage of that name.
func (s *Survey) Stage(name string) (SurveyedStage, bool) {
	if i := slices.IndexFunc(s.Stages, func(stage SurveyedStage) bool { return stage.Name == name }); i >= 0 {
		return s.Stages[i], true
	}
	return SurveyedStage{}, false
}

// TargetNames lists every name that can be built, whether it has been or not.
func (s *Survey) TargetNames() []string { return s.plan.TargetNames() }

// Tracer returns one that knows the files in place.
func (s *Survey) Tracer() *explain.Tracer {
	return &explain.Tracer{Workspace: s.plan.Workspace, InPlace: s.built}
}
