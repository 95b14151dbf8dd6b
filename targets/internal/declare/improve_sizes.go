package declare

// This file measures an engine for improve, and sizes each stage from that.

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/results/improveresult"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/tuning/budget"
	"github.com/kingmaker/kingmaker/recipes/costs"
	"github.com/kingmaker/kingmaker/recipes/gate"
	"github.com/kingmaker/kingmaker/recipes/selfplay"
	"github.com/kingmaker/kingmaker/recipes/tune"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/scaffold"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

const costsPart = ":costs"

func (s *improvement) declareCosts(what plan.Tunable) {
	owner := s.top.Stage.Name
	s.top.Sub(owner+costsPart, func(d *plan.Declaration) error {
		p := costs.Params{Limit: s.Selfplay.Params.Limit, Plain: engineconfig.Add(d, engineconfig.Use{Name: what.Engine, Role: "plain", Key: "engine"})}
		if d.Err != nil {
			return nil
		}
		build := d.Stage.Inputs[0].Stage
		p.Engine = addTunableEngine(d, owner, what)
		d.StageInput("survey", owner+":weights", "survey")
		d.Output("result", "improve/costs.json")
		d.SetRecipe(costs.Recipe.With(d.Section(), p))
		d.Stage.Resolve = func(_ context.Context, stage *artifacts.Stage, r *artifacts.Resolver) error {
			timed := p
			for _, earlier := range stage.Needs() {
				if m := r.Manifest(earlier); m != nil {
					timed.Setup += m.Seconds
					if earlier == build {
						timed.Build = m.Seconds
					}
				}
			}
			stage.Recipe = costs.Recipe.With(d.Section(), timed)
			return nil
		}
		return nil
	})
}

// size makes a stage of round n, or for 0 the last match, take what the user did not give from the measurements.
func (s *improvement) size(d *plan.Declaration, n int) {
	switch d.Stage.Recipe.Params.(type) {
	case selfplay.Params, tune.Params, gate.Params:
	default:
		return
	}
	measured, resolve := s.top.Stage.Name+costsPart, d.Stage.Resolve
	var played, matches []string
	for earlier := 1; earlier <= s.Count && earlier != n; earlier++ {
		played = append(played, s.stage(earlier, "selfplay"))
		if n == 0 {
			matches = append(matches, s.stage(earlier, "gate"))
		}
	}
	d.Stage.After = slices.Concat(d.Stage.After, []string{measured}, played, matches)
	d.Stage.Resolve = func(ctx context.Context, stage *artifacts.Stage, r *artifacts.Resolver) error {
		var c improveresult.Costs
		err := readOutput(ctx, r, measured, &c)
		if err == nil && resolve != nil {
			err = resolve(ctx, stage, r)
		}
		if err != nil {
			return err
		}
		sizes := s.sizes(c, budget.Played{Selfplay: gameSeconds(r, played), Match: matchGameSeconds(r, matches)})
		round, matchLimit := budget.Round{Pairs: sizes.Pairs}, sizes.Limit
		if n > 0 {
			round, matchLimit = sizes.Rounds[n-1], s.Gate.Params.Conditions.Limit.Or(c.Limit)
		}
		switch p := stage.Recipe.Params.(type) {
		case selfplay.Params:
			p.Games, p.Limit, p.Engine = round.Games, c.Limit, costs.ForQuickGames(p.Engine, c.Hash)
			s.adjudicate("selfplay", c, &p.Adjudication.WinScore, &p.Adjudication.DrawScore, nil)
			stage.Recipe = selfplay.Recipe.With(d.Section(), p)
		case tune.Params:
			p.ProbePositions, p.ProbeParameters = round.ProbePositions, round.ProbeParameters
			p.Gated, p.TowardSource = true, true
			stage.Recipe = tune.Recipe.With(d.Section(), p)
		case gate.Params:
			p.Pairs, p.Conditions.Limit = round.Pairs, matchLimit
			p.MayBeSame = true
			p.Candidate, p.Baseline = costs.ForQuickGames(p.Candidate, c.Hash), costs.ForQuickGames(p.Baseline, c.Hash)
			s.adjudicate("gate", c, &p.Conditions.Adjudication.WinScore, &p.Conditions.Adjudication.DrawScore, &p.Conditions.MaxOpeningScore)
			stage.Recipe = gate.Recipe.With(d.Section(), p)
		}
		return nil
	}
}

// gameSeconds returns what a game took in each of some stages of self-play. Those times are stored with the games, so they do not change.
func gameSeconds(r *artifacts.Resolver, stages []string) (seconds []float64) {
	for _, stage := range stages {
		if m := r.Manifest(stage); m != nil && m.EngineSeconds > 0 {
			seconds = append(seconds, m.EngineSeconds/float64(m.Outputs[0].Rows))
		}
	}
	return seconds
}

// matchGameSeconds returns the mean of the same over some matches, or 0 if they are so short that it would be mostly the engines' first start.
func matchGameSeconds(r *artifacts.Resolver, stages []string) float64 {
	const fewestGames = 16
	seconds, games := 0.0, int64(0)
	for _, stage := range stages {
		if m := r.Manifest(stage); m != nil {
			seconds, games = seconds+m.EngineSeconds, games+2*m.Counts.Get("pairs")
		}
	}
	if games < fewestGames {
		return 0
	}
	return seconds / float64(games)
}

// sizes returns the plan, with those that the user gave in the place of the measured ones.
func (s *improvement) sizes(c improveresult.Costs, played budget.Played) budget.Plan {
	// In these cases the time cannot be traded for depth.
	if s.Gate.Params.Conditions.Limit != (engineio.Limit{}) {
		c.Deeper = nil
	} else if s.top.Gave("pairs") {
		c.Deeper = budget.DeepEnough(c)
	}
	sizes := budget.New(c, s.minutes, played)
	sizes.Limit = s.Gate.Params.Conditions.Limit.Or(sizes.Limit)
	given := func(key string, size *int, value int) {
		if s.top.Gave(key) {
			*size = value
		}
	}
	given("pairs", &sizes.Pairs, max(1, s.finalPairs))
	for i := range sizes.Rounds {
		r := &sizes.Rounds[i]
		given("selfplay.games", &r.Games, s.Selfplay.Params.Games)
		given("gate.pairs", &r.Pairs, s.Gate.Params.Pairs)
		given("tune.probe_positions", &r.ProbePositions, s.Tune.Params.ProbePositions)
		given("tune.probe_parameters", &r.ProbeParameters, s.Tune.Params.ProbeParameters)
	}
	return sizes
}

// adjudicate ends decided games early and leaves out decided openings, in the engine's own unit, where the table does not say.
func (s *improvement) adjudicate(table string, c improveresult.Costs, win, draw, opening *int) {
	const leastQueen = 700 // A queen that is worth less is more likely mistuned than in another unit.
	for key, setting := range map[string]struct {
		score  *int
		queens float64
	}{"win_score": {win, 1}, "draw_score": {draw, 0.01}, "max_opening_score": {opening, 0.3}} {
		if setting.score != nil && !c.Silent && !s.top.Gave(table+"."+key) {
			*setting.score = int(setting.queens * float64(max(c.Queen, leastQueen)))
		}
	}
}

func prepareImprove(c *call.Call) error {
	if len(c.Args) == 1 {
		c.Flags["dir"] = c.Args
	}
	return c.WantArgs(0, 1)
}

// settleImprove turns the engine's folder into settings. In a workspace with no configuration it first does what init does.
func settleImprove(ctx context.Context, c *call.Call) error {
	dir := c.Flag("dir")
	if blank := (&plan.Plan{Workspace: c.Workspace}); dir != "" && !blank.Exists(plan.ConfigName) {
		written, err := scaffold.Write(ctx, c, dir)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(c.Stderr, "wrote %s, with the engine %s\n", plan.ConfigName, written.Engine)
	}
	// The configuration is not kept, since there are overrides to add.
	defer c.Reload()
	p, err := c.NewPlan()
	if err != nil {
		return err
	}
	s, _ := improveTable.Named(p.Config, c.Instance())
	d := &plan.Declaration{Plan: p, Target: p.Catalog.Named("improve"), Instance: c.Instance()}
	if !d.Gave("minutes") {
		c.SetOwn("minutes", strconv.FormatFloat(s.Minutes, 'g', -1, 64))
	}
	if dir == "" {
		return nil
	}
	// The build may have been found in a folder below, such as src.
	for _, name := range p.Config.Instances(engineconfig.Table) {
		if e, err := engineconfig.Find(p, name); err == nil && e.Dir != "" && fspath.Within(c.Workspace.Abs(e.Dir), c.Workspace.Abs(p.Relative(dir))) {
			c.SetOwn("engine", name)
			return nil
		}
	}
	return call.Usagef("%s has no engine whose dir is %s; add one under [engines], or run improve in an empty folder", plan.ConfigName, dir)
}

// announceImprove builds as far as the measurements and prints the plan. So whatever is wrong with the engine shows before any self-play.
func announceImprove(ctx context.Context, c *call.Call) (answered bool, _ error) {
	if err := settleImprove(ctx, c); err != nil {
		return true, err
	}
	p, err := c.NewPlan()
	if err != nil {
		return true, err
	}
	d, err := p.Need(c.Word)
	if err != nil || p.Declared[d.Stage.Name+costsPart] == nil {
		return false, nil // The build says what is wrong, or goes through a sweep.
	}
	measured := d.Stage.Name + costsPart
	p.Goals = []plan.Goal{{Stage: measured}}
	outcomes, err := c.Build(ctx, p)
	if err == nil && ctx.Err() != nil {
		err = call.ErrInterrupted
	}
	if err == nil {
		err = call.Failures(outcomes)
	}
	if err != nil {
		return true, c.EmitBuild(outcomes, err)
	}
	var measurements improveresult.Costs
	if err := show.ReadResult(c, call.OutcomeOf(outcomes, measured), &measurements); err != nil {
		return true, err
	}
	s := newImprovement(d)
	show.ImprovePlan(c, measurements, s.sizes(measurements, budget.Played{}), s.minutes)
	return false, nil
}
