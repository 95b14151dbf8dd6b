package commands

// This file judges each result by the flags that it was built with, for status and why.

import (
	"context"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/shell"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A status is the state of some targets, and of what they need.
type status struct {
	goals    []string
	outcomes []artifacts.Outcome
	// judged holds the goals that were built with flags.
	judged map[string]plan.Judgement
}

// statusAsBuilt is askedStatus, unless a result, such as a gate's, was built with flags and this call has none. It is
// then out of date only if it is so under those flags.
func statusAsBuilt(ctx context.Context, c *call.Call) (status, error) {
	p, outcomes, err := askedStatus(ctx, c)
	if err != nil {
		return statusOfLastBuild(ctx, c, err)
	}
	s := status{outcomes: outcomes}
	var builds []*manifest.Manifest
	for _, g := range p.Goals {
		s.goals = append(s.goals, g.Stage)
		if t, _ := c.Registry.Target(g.Stage); t == nil || t.Headline == nil || len(c.Overrides) > 0 {
			continue
		}
		if o := call.OutcomeOf(outcomes, g.Stage); !o.State.Current() {
			builds = append(builds, o.Previous)
		}
	}
	s.judged, err = p.JudgeByFlags(ctx, builds)
	if len(s.judged) > 0 {
		s.replaceJudged(p)
	}
	return s, err
}

// statusOfLastBuild serves one target that cannot be declared without its flags. Otherwise it returns refusal.
func statusOfLastBuild(ctx context.Context, c *call.Call, refusal error) (status, error) {
	p, err := c.NewPlan()
	if err != nil || len(c.Args) != 1 || len(c.Overrides) > 0 {
		return status{}, refusal
	}
	judged, err := p.JudgeByFlags(ctx, []*manifest.Manifest{p.BuiltManifests()[c.Args[0]]})
	if err != nil || len(judged) == 0 {
		return status{}, refusal
	}
	return status{goals: c.Args, outcomes: judged[c.Args[0]].Graph, judged: judged}, nil
}

// replaceJudged puts each judged goal, and what it needs under its flags, in the place of what only it needed without them.
func (s *status) replaceJudged(p *plan.Plan) {
	needed := map[string]bool{}
	for _, o := range slices.Backward(s.outcomes) {
		if _, isJudged := s.judged[o.Name]; !isJudged && (needed[o.Name] || slices.Contains(s.goals, o.Name)) {
			needed[o.Name] = true
			for _, name := range p.Declared[o.Name].Stage.Needs() {
				needed[name] = true
			}
		}
	}
	var outcomes []artifacts.Outcome
	listed := map[string]bool{}
	add := func(o artifacts.Outcome) {
		if own, isJudged := s.judged[o.Name]; isJudged {
			o = own.Outcome
		}
		if !listed[o.Name] {
			listed[o.Name], outcomes = true, append(outcomes, o)
		}
	}
	for _, o := range s.outcomes {
		for _, behind := range s.judged[o.Name].Graph {
			add(behind)
		}
		if needed[o.Name] {
			add(o)
		}
	}
	s.outcomes = outcomes
}

// withFlags returns the outcomes with the flags of each judged goal in its reason.
func (s status) withFlags(c *call.Call) []artifacts.Outcome {
	outcomes := slices.Clone(s.outcomes)
	for i, o := range outcomes {
		j, isJudged := s.judged[o.Name]
		if !isJudged {
			continue
		}
		words := shell.Quote(c.Registry.FlagWords(j.Target, j.Flags)...)
		switch o.State {
		case artifacts.Fresh:
			outcomes[i].Reason = "with " + strings.Join(words, " ")
		case artifacts.Stale:
			outcomes[i].Reason += "; run `" + c.Spell(j.Target, words...) + "`"
		}
	}
	return outcomes
}
