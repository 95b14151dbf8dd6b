package declare

// This file declares the gated match, and prints its result.

import (
	"fmt"
	"os"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/recipes/gate"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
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
	Declare: declareGate, InAll: plan.Configured, Show: showGate, Verdict: gateVerdict,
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

// matchOf reads the result of a gate that has been built.
func matchOf(c *call.Call, o artifacts.Outcome) (elo.Match, error) {
	for _, out := range o.Manifest.Declared {
		if out.Name == "result" {
			data, err := os.ReadFile(c.Workspace.Abs(out.Path))
			if err != nil {
				return elo.Match{}, err
			}
			return elo.ReadMatch(data)
		}
	}
	return elo.Match{}, fmt.Errorf("%s is not a match", o.Name)
}

func showGate(c *call.Call, o artifacts.Outcome) error {
	m, err := matchOf(c, o)
	if err != nil {
		return err
	}
	row := func(label, format string, args ...any) {
		c.Printf("  %-9s "+format+"\n", append([]any{label}, args...)...)
	}
	c.Printf("\n%s\n", terminal.Clean(fmt.Sprintf("%s against %s, %s", m.Candidate, m.Baseline, m.Limit)))
	row("games", "%d: %d won, %d drawn, %d lost", 2*m.Pairs.Total(), m.Wins, m.Draws, m.Losses)
	row("pairs", "%d: LL %d, LD %d, DD or WL %d, WD %d, WW %d", m.Pairs.Total(), m.Pairs[0], m.Pairs[1], m.Pairs[2], m.Pairs[3], m.Pairs[4])
	switch {
	case m.Elo == nil:
		row("score", "%.4f, with no interval, as every pair ended alike", m.Score)
	case m.Lower95 == nil:
		row("score", "%.4f, with no interval, as too few pairs were won or lost", m.Score)
	default:
		row("score", "%.4f, from %.4f (LOWER95) to %.4f", m.Score, *m.Lower95, *m.Upper95)
		row("Elo", "%s, nElo %+.1f, LOS %.1f%%", m.EloText(), *m.NElo, 100**m.LOS)
	}
	if t := m.SPRT; t != nil {
		row("SPRT", "LLR %.2f (%.2f, %.2f) for %s Elo [%g, %g]: %s", t.LLR, t.Lower, t.Upper, t.Model, t.Elo0, t.Elo1, t.Decision)
	}
	if m.Bench != nil {
		row("bench", "%s", m.Bench)
	}
	for i, f := range []elo.Forfeits{m.CandidateForfeits, m.BaselineForfeits} {
		if f.Total() > 0 {
			row("forfeits", "by the %s: illegal moves %d, crashes %d, time-outs %d", []string{"candidate", "baseline"}[i], f.IllegalMoves, f.Crashes, f.Timeouts)
		}
	}
	verdict := terminal.Paint(c.Out, terminal.Red, "not passed")
	if m.Passed {
		verdict = terminal.Paint(c.Out, terminal.Green, "passed")
	}
	row("verdict", "%s: %s", verdict, m.Reason)
	return nil
}

func gateVerdict(c *call.Call, o artifacts.Outcome) error {
	m, err := matchOf(c, o)
	if err != nil || m.Passed {
		return err
	}
	return fmt.Errorf("%s did not pass the gate: %s", m.Candidate, m.Reason)
}
