package declare

// This file declares the gated match, and prints its result.

import (
	"slices"

	"github.com/kingmaker/kingmaker/recipes/gate"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type gateSettings struct {
	Sides  engineconfig.Sides `key:",inline"`
	Book   []string           `key:"book" help:"PGN or EPD files, or a target, that give the openings. Without one they are random."`
	Syzygy []string           `key:"syzygy" help:"Folders of Syzygy tables, at whose positions games end."`
	Params gate.Params        `key:",inline"`
}

var gateTable = plan.NewTable[gateSettings]("gate")

// Gate is the target gate.
var Gate = call.Target{
	Name: "gate", Aliases: []string{"gate.json"}, Table: gateTable,
	Summary: "Play a changed engine against its baseline, and say whether to keep the change",
	Example: "kingmaker gate --baseline HEAD --pairs 200 --nodes 5000",
	Flags: slices.Concat(sideFlags("gate"), []call.Flag{
		{Name: "pairs", Key: "gate.pairs", Help: "play `N` openings with both colours"},
	}, playFlags("gate"), []call.Flag{
		{Name: "elo0", Key: "gate.sprt.elo0", Help: "stop early by an SPRT, which rejects a gain of this `ELO`"},
		{Name: "elo1", Key: "gate.sprt.elo1", Help: "stop early by an SPRT, which accepts a gain of this `ELO`"},
	}),
	Prepare: func(c *call.Call) error { return replaceLimit(c, "gate") },
	Declare: declareGate, InAll: plan.Configured, Show: show.Gate, Verdict: show.GateVerdict,
}

func declareGate(d *plan.Declaration) error {
	s := gateTable.Of(d)
	candidate, baseline, err := engineconfig.ChooseSides(d, s.Sides)
	if err != nil {
		return err
	}
	if err := s.Params.Check(len(s.Book) > 0); err != nil {
		return d.TableError(err)
	}
	s.Params.Conditions.Limit = s.Params.Conditions.Limit.Or(plan.UsualLimit)
	candidate.Limit, baseline.Limit = s.Params.Conditions.Limit, s.Params.Conditions.Limit
	s.Params.Candidate, s.Params.Baseline = engineconfig.AddBoth(d, candidate, baseline)
	d.Input("book", s.Book...)
	addSyzygy(d, s.Syzygy...)
	d.Output("games", "gate/games.pgn")
	d.Output("result", "gate/gate.json")
	d.Output("block", "gate/result.txt")
	s.Params.Block = true
	d.SetRecipe(gate.Recipe.With(d.Section(), s.Params))
	return nil
}
