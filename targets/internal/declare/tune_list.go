package declare

// This file lists the weights of an engine, and its other constants.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/tuning/constants"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

// A listedConstant is one line of tune --list.
type listedConstant struct {
	tuneresult.Weight
	Line int `json:"line"`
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
	sources, err := e.ReadSources(ctx, p)
	if err != nil {
		return true, err
	}
	tried, err := tryConstants(ctx, c, p, s.What.Engine)
	if err != nil {
		return true, err
	}
	program, list := constants.Parse(sources), []listedConstant{}
	for _, constant := range program.Constants {
		listed := listedConstant{Line: constant.Line, Rigid: program.Rigidity(constant)}
		listed.Weight = tuneresult.Weight{File: constant.File, Name: constant.Name, Size: len(constant.Literals), Note: program.NoWeight(constant)}
		if i := slices.IndexFunc(tried, func(w tuneresult.Weight) bool { return w.File == constant.File && w.Name == constant.Name }); i >= 0 {
			listed.Weight = tried[i]
		}
		if listed.Rigid != "" {
			listed.Note = "cannot vary: " + listed.Rigid
		} else if constant.Ranged && !listed.Weight.Weight {
			listed.Note = fmt.Sprintf("for spsa, from %g to %g", constant.Literals[0].Min, constant.Literals[0].Max)
		}
		list = append(list, listed)
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(list, func(a, b listedConstant) int { return cmp.Compare(rank[a.Weight.Weight], rank[b.Weight.Weight]) })
	return true, c.Emit(struct {
		Constants []listedConstant `json:"constants"`
	}{list}, func() { printConstants(c, s.What.Engine, list) })
}

// tryConstants returns what a trial shows of each constant that may be a weight. If the engine cannot be tried, the build says why and there are none.
func tryConstants(ctx context.Context, c *call.Call, p *plan.Plan, engine string) ([]tuneresult.Weight, error) {
	const owner = "constants"
	var stage string
	err := p.Add(&plan.Declaration{Plan: p}, owner, func(d *plan.Declaration) error {
		stage = declareWeights(d, owner, plan.Tunable{Engine: engine, Choice: params.Choice{}}, "tune/constants.json")
		return nil
	})
	if err != nil {
		return nil, call.Usage(err)
	}
	p.Goals = []plan.Goal{{Stage: stage}}
	outcomes, err := c.Build(ctx, p)
	var found tuneresult.Weights
	if o := call.OutcomeOf(outcomes, stage); err == nil && o.Manifest != nil {
		err = show.ReadResult(c, o, &found)
	}
	return found.Tables, cmp.Or(err, ctx.Err())
}

func printConstants(c *call.Call, engine string, list []listedConstant) {
	if len(list) == 0 {
		c.Printf("%s has no constants with numbers in them; tune its options, or a file that it loads.\n", terminal.Clean(engine))
		return
	}
	w := tabwriter.NewWriter(c, 0, 0, 2, ' ', 0)
	for i, l := range list {
		if i == 0 && l.Weight.Weight {
			_, _ = fmt.Fprintln(w, "weight\tline\tsize")
		} else if !l.Weight.Weight && (i == 0 || list[i-1].Weight.Weight) {
			_, _ = fmt.Fprintln(w, "\nother constant\tline\tsize")
		}
		_, _ = fmt.Fprintf(w, "%s\t%d\t%d", terminal.Clean(l.File+":"+l.Name), l.Line, l.Size)
		if l.Note != "" {
			_, _ = fmt.Fprintf(w, "\t(%s)", terminal.Clean(l.Note))
		}
		_, _ = fmt.Fprintln(w)
	}
	_ = w.Flush() // The call keeps a failure to write.
}
