package targets

// This file declares the gated match, and prints its result.

import (
	"fmt"
	"os"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/recipes/gate"
)

type gateSettings struct {
	Sides  sides       `key:",inline"`
	Book   []string    `key:"book" help:"PGN or EPD files, or a target, that give the openings. Without one they are random."`
	Params gate.Params `key:",inline"`
}

var gateTable = table[gateSettings]("gate")

func init() {
	register(artifact{
		name: "gate", aliases: []string{"gate.json"}, table: gateTable,
		summary: "Play a changed engine against its baseline, and say whether to keep the change",
		example: "kingmaker gate --baseline HEAD --pairs 200 --nodes 5000",
		flags: slices.Concat(sideFlags("gate"), []flag{
			{name: "pairs", key: "gate.pairs", help: "play `N` openings with both colours"},
		}, playFlags("gate"), []flag{
			{name: "elo0", key: "gate.sprt.elo0", help: "stop early by an SPRT, which rejects a gain of this `ELO`"},
			{name: "elo1", key: "gate.sprt.elo1", help: "stop early by an SPRT, which accepts a gain of this `ELO`"},
		}),
		prepare: func(c *call) error { return c.replaceLimit("gate") },
		declare: declareGate, inAll: configured, show: showGate, verdict: gateVerdict,
	})
}

func declareGate(d *declaration) error {
	s := gateTable.of(d)
	candidate, baseline, err := d.chooseSides(s.Sides)
	if err != nil {
		return err
	}
	return d.gate(s, candidate, baseline)
}

// gate makes the stage a match between two engines, whatever s.Sides says. Its
// outputs are "games" and "result", which elo.ReadMatch reads.
func (d *declaration) gate(s gateSettings, candidate, baseline engineUse) error {
	if err := s.Params.Check(len(s.Book) > 0); err != nil {
		return d.tableError(err)
	}
	s.Params.Candidate, s.Params.Baseline = d.bothEngines(candidate, baseline)
	s.Params.Limit = s.Params.Limit.Or(usualLimit)
	d.input("book", s.Book...)
	d.output("games", "gate/games.pgn")
	d.output("result", "gate/gate.json")
	d.recipe(gate.Recipe.With(d.section(), s.Params))
	return nil
}

// matchOf reads the result of a gate that has been built.
func (c *call) matchOf(o artifacts.Outcome) (elo.Match, error) {
	for _, out := range o.Manifest.Declared {
		if out.Name == "result" {
			data, err := os.ReadFile(c.workspace.Abs(out.Path))
			if err != nil {
				return elo.Match{}, err
			}
			return elo.ReadMatch(data)
		}
	}
	return elo.Match{}, fmt.Errorf("%s is not a match", o.Name)
}

func showGate(c *call, o artifacts.Outcome) error {
	m, err := c.matchOf(o)
	if err != nil {
		return err
	}
	row := func(label, format string, args ...any) {
		c.printf("  %-9s "+format+"\n", append([]any{label}, args...)...)
	}
	c.printf("\n%s\n", terminal.Clean(fmt.Sprintf("%s against %s, %s", m.Candidate, m.Baseline, m.Limit)))
	row("games", "%d: %d won, %d drawn, %d lost", 2*m.Pairs.Total(), m.Wins, m.Draws, m.Losses)
	row("pairs", "%d: LL %d, LD %d, DD or WL %d, WD %d, WW %d", m.Pairs.Total(), m.Pairs[0], m.Pairs[1], m.Pairs[2], m.Pairs[3], m.Pairs[4])
	if m.Lower95 == nil {
		row("score", "%.4f, with no interval, as every pair ended alike", m.Score)
	} else {
		row("score", "%.4f, from %.4f (LOWER95) to %.4f", m.Score, *m.Lower95, *m.Upper95)
		row("Elo", "%s, nElo %+.1f, LOS %.1f%%", m.EloText(), *m.NElo, 100**m.LOS)
	}
	if t := m.SPRT; t != nil {
		row("SPRT", "LLR %.2f (%.2f, %.2f) for %s Elo [%g, %g]: %s", t.LLR, t.Lower, t.Upper, t.Model, t.Elo0, t.Elo1, t.Decision)
	}
	for i, f := range []elo.Forfeits{m.CandidateForfeits, m.BaselineForfeits} {
		if f.Total() > 0 {
			row("forfeits", "by the %s: illegal moves %d, crashes %d, time-outs %d", []string{"candidate", "baseline"}[i], f.IllegalMoves, f.Crashes, f.Timeouts)
		}
	}
	verdict := terminal.Paint(c.out, terminal.Red, "not passed")
	if m.Passed {
		verdict = terminal.Paint(c.out, terminal.Green, "passed")
	}
	row("verdict", "%s: %s", verdict, m.Reason)
	return nil
}

func gateVerdict(c *call, o artifacts.Outcome) error {
	m, err := c.matchOf(o)
	if err != nil || m.Passed {
		return err
	}
	return fmt.Errorf("%s did not pass the gate: %s", m.Candidate, m.Reason)
}
