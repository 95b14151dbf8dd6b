package show

// This file prints the comparison of two evaluations.

import (
	"fmt"
	"text/tabwriter"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

var lossVerdicts = map[tuneresult.Verdict]struct {
	colour terminal.Colour
	text   string
}{
	tuneresult.Better:  {terminal.Green, "the candidate's loss is lower; only the gate can show that it plays better"},
	tuneresult.Worse:   {terminal.Red, "the candidate's loss is higher"},
	tuneresult.Unclear: {terminal.Yellow, "these positions show no clear difference"},
	tuneresult.Same:    {terminal.Dim, "the two give every position the same score"},
}

// Loss prints both losses by phase, and the worst positions.
var Loss = printerOf(func(c *call.Call, _ artifacts.Outcome, l tuneresult.Loss) {
	c.Printf("\n%s\n", terminal.Clean(l.Candidate+" against "+l.Baseline))
	w := tabwriter.NewWriter(c, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, "  phase\tpositions\tcandidate\tbaseline\tdifference")
	for _, p := range append(l.Phases, tuneresult.Phase{Phase: "all", Comparison: l.Comparison}) {
		_, _ = fmt.Fprintf(w, "  %s\t%s\t%.6f\t%.6f\t%s\n", p.Phase, terminal.Number(p.Positions), p.CandidateLoss, p.BaselineLoss, p.DifferenceText())
	}
	if len(l.Worst) > 0 {
		_, _ = fmt.Fprintln(w, "\n  label\tcandidate\tbaseline\twhere the candidate does worst, from White's side")
	}
	for _, p := range l.Worst[:min(len(l.Worst), 5)] {
		_, _ = fmt.Fprintf(w, "  %.2f\t%+d\t%+d\t%s\n", p.Label, p.Candidate, p.Baseline, p.FEN)
	}
	_ = w.Flush() // The call keeps a failure to write.
	verdict := lossVerdicts[l.Verdict]
	c.Printf("\n  %s: %s\n", terminal.Paint(c.Out, verdict.colour, string(l.Verdict)), verdict.text)
})
