package declare

// This file declares the gated match.

import (
	"errors"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/recipes/gate"
	"github.com/kingmaker/kingmaker/recipes/speeds"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type gateSettings struct {
	Sides  engineconfig.Sides `key:",inline"`
	Match  matchKeys          `key:",inline"`
	Params gate.Params        `key:",inline"`

	SpeedRatio     []float64      `key:"speed_ratio" help:"The candidate's speed over the baseline's, by which its nodes are scaled, in place of a measurement."`
	CandidateLimit engineio.Limit `key:"candidate_limit"`
	BaselineLimit  engineio.Limit `key:"baseline_limit"`
}

var gateTable = plan.NewTable[gateSettings]("gate")

// Gate is the target gate.
var Gate = call.Target{
	Name: "gate", Aliases: []string{"gate.json"}, Table: gateTable,
	Summary: "Play a changed engine against its baseline, and say whether to keep the change",
	Example: "kingmaker gate --baseline HEAD --pairs 200",
	Flags: slices.Concat(sideFlags("gate"), []call.Flag{
		{Name: "pairs", Key: "gate.pairs", Help: "play `N` openings with both colours"},
	}, playFlags("gate"), []call.Flag{
		{Name: "elo0", Key: "gate.sprt.elo0", Help: "play until an SPRT decides, which rejects a gain of this `ELO`"},
		{Name: "elo1", Key: "gate.sprt.elo1", Help: "play until an SPRT decides, which accepts a gain of this `ELO`"},
	}),
	Prepare: func(c *call.Call) error { return replaceLimit(c, "gate") },
	Declare: declareGate, InAll: plan.Configured, Show: show.Gate, Verdict: show.GateVerdict, Headline: show.GateHeadline,
}

func declareGate(d *plan.Declaration) error {
	s := gateTable.Of(d)
	candidate, baseline, err := engineconfig.ChooseSides(d, s.Sides)
	if err != nil {
		return err
	}
	if err := s.Params.Conditions.Check(len(s.Match.Book) > 0); err != nil {
		return d.TableError(err)
	}
	p := &s.Params
	limit, scaled := s.Match.limit(d, p.Conditions.Limit)
	p.Conditions.Limit, p.Odds, p.SpeedRatio = limit, [2]engineio.Limit{s.CandidateLimit, s.BaselineLimit}, s.SpeedRatio
	hasOdds := p.Odds != [2]engineio.Limit{}
	if hasOdds && (s.Match.EqualTime || len(s.SpeedRatio) > 0) {
		return d.TableError(errors.New("equal_time and speed_ratio cannot go with a limit for one side"))
	}
	candidate.Limit, baseline.Limit = p.Odds[0].Or(limit), p.Odds[1].Or(limit)
	p.Candidate, p.Baseline = engineconfig.AddBoth(d, candidate, baseline)
	if scaled && !hasOdds || len(s.SpeedRatio) > 0 {
		addSpeeds(d, s.SpeedRatio, speeds.Params{Engines: []engineio.Settings{p.Candidate, p.Baseline}, Matches: [][2]int{{0, 1}}, Limit: limit})
	}
	p.UntilDecided = p.SPRT.On() && !d.Gave("pairs")
	p.CheckNets = engineconfig.NetsMustDiffer(d.Plan, candidate, baseline)
	s.Match.addInputs(d)
	d.Output("games", "gate/games.pgn")
	d.Output("result", "gate/gate.json")
	d.Output("block", "gate/result.txt")
	p.Block, p.Commit = true, engineconfig.Commits(d)
	d.SetRecipe(gate.Recipe.With(d.Section(), s.Params))
	return nil
}
