package show

// This file prints a match's result.

import (
	"fmt"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Gate prints a match's games, Elo and verdict.
var Gate = printerOf(func(c *call.Call, o artifacts.Outcome, m elo.Match) {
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
	ratio, measured := o.Manifest.Metrics["speed_ratio"]
	if m.Speed != nil {
		row("speed", "%s; equal time is %d nodes to %d", elo.SpeedText(m.Speed.Ratio), m.Speed.CandidateNodes, m.Speed.BaselineNodes)
	} else if measured {
		nps := func(side string) string { return terminal.Number(int64(o.Manifest.Metrics[side+"_nps"])) }
		row("speed", "%s against %s nodes a second: %s", nps("candidate"), nps("baseline"), elo.SpeedText(ratio))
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
	if measured && ratio != 1 {
		m.Reason += "; " + elo.SpeedText(ratio)
	}
	row("verdict", "%s: %s", verdict, m.Reason)
})

// GateVerdict fails unless the candidate passed.
func GateVerdict(c *call.Call, o artifacts.Outcome) error {
	var m elo.Match
	if err := ReadResult(c, o, &m); err != nil || m.Passed {
		return err
	}
	return fmt.Errorf("%s did not pass the gate: %s", m.Candidate, m.Reason)
}
