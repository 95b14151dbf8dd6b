package declare

// This file prints a tune's result, and the constants that could be tuned.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/tuning/csource"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
)

func showTune(c *call.Call, o artifacts.Outcome) error {
	var t tuneresult.Tune
	if declaredPath(o, "result") == "" { // It is the check.
		return nil
	} else if err := readResult(c, o, &t); err != nil {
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
	_ = w.Flush()
	if !anyChanged { // The call keeps a failure to write.
		return nil
	}
	c.Printf("\nA lower loss is no proof of better play. Test it with `%s`", c.Spell("gate", "--candidate", o.Name))
	if patch := declaredPath(o, params.PatchOutput); patch != "" {
		c.Printf(";\nif it passes, `%s` puts %s in the sources.\n", c.Spell("apply", o.Name), patch)
	} else {
		c.Printf(".\nThe values are in %s.\n", declaredPath(o, params.ValuesOutput))
	}
	return nil
}

// A listedConstant is one line of tune --list.
type listedConstant struct {
	File string `json:"file"`
	Name string `json:"name"`
	Line int    `json:"line"`
	Size int    `json:"size"`
	// Rigid says why it cannot vary.
	Rigid string `json:"rigid,omitempty"`
}

func listConstants(ctx context.Context, c *call.Call) (bool, error) {
	if !c.On("list") {
		return false, nil
	}
	p, err := c.NewPlan()
	if err != nil {
		return true, err
	}
	s, _ := tuneTable.Named(p.Config, c.Instance())
	e, err := engineconfig.FindTunable(p, &s.What)
	if err != nil {
		return true, call.Usage(err)
	} else if e.Path != "" {
		return true, call.Usagef("%s is a ready-made program, with no sources to list; give them as its dir", s.What.Engine)
	}
	sources, err := e.CSources(ctx, p)
	if err != nil {
		return true, err
	}
	program, list := csource.Parse(sources), []listedConstant{}
	for _, constant := range program.Constants {
		listed := listedConstant{File: constant.File, Name: constant.Name, Line: constant.Line, Size: len(constant.Literals)}
		listed.Rigid = program.Rigidity(constant)
		list = append(list, listed)
	}
	return true, c.Emit(struct {
		Constants []listedConstant `json:"constants"`
	}{list}, func() {
		if len(list) == 0 {
			c.Printf("%s has no C or C++ constants with integers in them; tune its options, or a file that it loads.\n", terminal.Clean(s.What.Engine))
			return
		}
		w := tabwriter.NewWriter(c, 0, 0, 2, ' ', 0)
		_, _ = fmt.Fprintln(w, "table\tline\tsize")
		for _, l := range list {
			_, _ = fmt.Fprintf(w, "%s\t%d\t%d", terminal.Clean(l.File+":"+l.Name), l.Line, l.Size)
			if l.Rigid != "" {
				_, _ = fmt.Fprintf(w, "  (cannot vary: %s)", terminal.Clean(l.Rigid))
			}
			_, _ = fmt.Fprintln(w)
		}
		_ = w.Flush()
	})
}
