package show

// This file prints the plan of improve, and its verdict.

import (
	"fmt"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/internal/results/improveresult"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/tuning/budget"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// ImprovePlan prints what was found and measured, and the work that follows from it.
func ImprovePlan(c *call.Call, costs improveresult.Costs, plan budget.Plan, minutes float64) {
	trial := "a start with other values"
	if costs.Rebuilt {
		trial = "a rebuild"
	}
	c.Printf("\nThe plan, for about %s with %d running at once\n", call.Seconds(plan.Seconds), costs.Workers)
	c.Printf("  weights   %s numbers in %d tables, of which %s are by piece and square\n",
		terminal.Number(int64(costs.Probed+costs.Explained)), costs.Tables, terminal.Number(int64(costs.Explained)))
	c.Printf("  costs     a game at %s takes %.3g s, a score from %s %.2g ms, and %s %.2g s\n",
		costs.Limit, costs.Game, terminal.Clean(costs.Scoring), 1000*costs.Score, trial, costs.Trial)
	for i, r := range plan.Rounds {
		c.Printf("  round %-3d %s games of self-play, a tune", i+1, terminal.Number(int64(r.Games)))
		if r.ProbeParameters > 0 {
			c.Printf(" of at most %s of the numbers", terminal.Number(int64(costs.Explained+r.ProbeParameters)))
		}
		c.Printf(", and a match of %s games\n", terminal.Number(int64(2*r.Pairs)))
	}
	c.Printf("  verdict   %s games at %s against the engine as it is\n", terminal.Number(int64(2*plan.Pairs)), plan.Limit)
	c.Printf("The later sizes follow the speed of the games before them.\n")
	if plan.Seconds > 60*minutes {
		c.Printf("That is the least work that this engine allows, although it is more than %g minutes.\n", minutes)
	}
	c.Printf("\n")
}

// Improve prints the rounds and the verdict.
var Improve = printerOf(func(c *call.Call, o artifacts.Outcome, r improveresult.Result) {
	c.Printf("\n")
	printGenerations(c, netresult.Generations{Generations: r.Rounds})
	if r.Changed > 0 {
		c.Printf("\ntune %d against %s, %s\n", r.Best, terminal.Clean(r.Engine), r.Limit)
		c.Printf("  games  %d: %d won, %d drawn, %d lost\n  Elo    %s\n", r.Wins+r.Draws+r.Losses, r.Wins, r.Draws, r.Losses, r.EloText())
		c.Printf("  tuned  %s\n", terminal.Clean(someOf(r.Tables)))
	}
	switch patch := DeclaredPath(o, params.PatchOutput); {
	case !r.Passed:
		c.Printf("\n%s, so there is no patch. A larger --minutes goes on from here.\n", terminal.Paint(c.Out, terminal.Red, "No gain was proven"))
	case patch == "":
		c.Printf("\n%s. The values are in %s.\n", terminal.Paint(c.Out, terminal.Green, "The gain is proven"), DeclaredPath(o, params.ValuesOutput))
	default:
		c.Printf("\n%s. %s changes %s numbers, and `%s` puts it in the sources.\n",
			terminal.Paint(c.Out, terminal.Green, "The gain is proven"), patch, terminal.Number(int64(r.Changed)), c.Spell("apply", o.Name))
	}
})

func someOf(names []string) string {
	const shown = 6
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// ImproveVerdict fails unless a gain was proven.
func ImproveVerdict(c *call.Call, o artifacts.Outcome) error {
	var r improveresult.Result
	if err := ReadResult(c, o, &r); err != nil || r.Passed {
		return err
	}
	return fmt.Errorf("no gain was proven for %s: %s", r.Engine, r.Reason)
}

// ImproveHeadline is that of its last match.
var ImproveHeadline = HeadlineOf("result", func(r improveresult.Result) experiment.Headline {
	h := matchHeadline(elo.Match{Estimate: r.Estimate, Passed: r.Passed})
	h.Figures["pairs"] = float64(r.Wins+r.Draws+r.Losses) / 2
	return h
})
