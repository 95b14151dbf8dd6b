package show

// This file prints the values that SPSA found.

import (
	"fmt"
	"unicode/utf8"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/spsaresult"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// SPSA prints the parameters that moved most.
var SPSA = printerOf(func(c *call.Call, o artifacts.Outcome, r spsaresult.Result) {
	c.Printf("\n%s: %s games of %s at %s\n\n", o.Name, terminal.Number(int64(r.Games())), terminal.Clean(r.Engine), r.Limit)
	const mostRows = 30
	shown, width := r.MostMoved(mostRows), len("parameter")
	for _, p := range shown {
		width = max(width, utf8.RuneCountInString(p.Name))
	}
	const row = "%-*s  %10v  %10v  %10s"
	c.Printf(row+"\n", width, "parameter", "before", "after", "chance")
	for _, p := range shown {
		line := fmt.Sprintf(row, width, terminal.Clean(p.Name), p.Before, p.After, fmt.Sprintf("± %.3g", p.StdError))
		if r.Clear(p) {
			line = terminal.Paint(c.Out, terminal.Green, line+"  beyond chance")
		}
		c.Printf("%s\n", line)
	}
	if more := len(r.Parameters) - len(shown); more > 0 {
		c.Printf("and %d that moved less\n", more)
	}
	c.Printf("\nChance is how far a value with no effect would typically have wandered.\n")
	flags := append([]string{"--candidate", o.Name}, r.GateFlags()...)
	c.Printf("Only a match shows a gain: %s\n", c.Spell("gate", flags...))
})
