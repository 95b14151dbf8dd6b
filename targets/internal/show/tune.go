package show

// This file prints a tune's result.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Tune prints the loss and the changes in each table.
func Tune(c *call.Call, o artifacts.Outcome) error {
	var t tuneresult.Tune
	if DeclaredPath(o, "result") == "" { // It is the check.
		return nil
	} else if err := ReadResult(c, o, &t); err != nil {
		return err
	}
	c.Printf("\n%s, fitted to %s positions\n", terminal.Clean(t.Engine), terminal.Number(t.Positions))
	c.Printf("  loss %.6f before and %.6f after, on %s that were held out\n\n", t.LossBefore, t.LossAfter, terminal.Number(t.HeldOut))
	w := tabwriter.NewWriter(c, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(w, "  table\tentries\tchanged\tunmoved\tclearest change")
	anyChanged := false
	for _, table := range t.Tables() {
		changed := slices.DeleteFunc(slices.Clone(table), func(p tuneresult.Parameter) bool { return p.After == p.Before })
		unmoved := slices.DeleteFunc(slices.Clone(table), func(p tuneresult.Parameter) bool { return p.Positions > 0 })
		clearest := ""
		if len(changed) > 0 {
			p := slices.MaxFunc(changed, func(a, b tuneresult.Parameter) int {
				return cmp.Compare(math.Abs(a.After-a.Before)*b.StdError, math.Abs(b.After-b.Before)*a.StdError)
			})
			anyChanged, clearest = true, fmt.Sprintf("[%d] %g to %g ± %s", p.Index, p.Before, p.After, strconv.FormatFloat(p.StdError, 'g', 2, 64))
		}
		_, _ = fmt.Fprintf(w, "  %s\t%d\t%d\t%d\t%s\n", terminal.Clean(table[0].Table), len(table), len(changed), len(unmoved), clearest)
	}
	_ = w.Flush() // The call keeps a failure to write.
	if !anyChanged {
		return nil
	}
	c.Printf("\nA lower loss is no proof of better play. Test it with `%s`", c.Spell("gate", "--candidate", o.Name))
	if patch := DeclaredPath(o, params.PatchOutput); patch != "" {
		c.Printf(";\nif it passes, `%s` puts %s in the sources.\n", c.Spell("apply", o.Name), patch)
	} else {
		c.Printf(".\nThe values are in %s.\n", DeclaredPath(o, params.ValuesOutput))
	}
	return nil
}
