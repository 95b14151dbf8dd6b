package commands

// This file checks that an engine evaluates as a net does.

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A netComparison is what evalnet --engine adds to its JSON.
type netComparison struct {
	Engine string `json:"engine"`
	// Given says that the engine was handed the net, since its own table names none.
	Given bool `json:"given"`
	// Compared leaves out the positions that the engine would not evaluate, as many do not in check.
	Compared  int     `json:"compared"`
	Differing int     `json:"differing"`
	MeanError float64 `json:"mean_error"`
	MaxError  int     `json:"max_error"`
}

// trialPositions come from games of random moves that run down to a few pieces. So
// they have both kings all over the board, and reach each bucket that a net may have.
func trialPositions() (all []*chess.Position) {
	random := rand.New(rand.NewPCG(1, 1))
	for len(all) < 500 {
		position := chess.Start()
		for ply := 0; ply < 300 && position.HasMoves() && position.Occupied().Count() > 3; ply++ {
			if ply%5 == 0 && !position.InCheck() && !position.InsufficientMaterial() {
				// Many engines shrink their evaluation as the clock runs.
				setup := position.Setup()
				setup.HalfmoveClock = 0
				fresh, _ := setup.Position() // Its clock is all that has changed.
				all = append(all, &fresh)
			}
			moves := position.AppendMoves(nil)
			position.Play(moves[random.IntN(len(moves))])
		}
	}
	return all
}

// compareWithEngine fills in the engine's evals. It is run as its table has it and, if that names no net and differs, with this one.
func compareWithEngine(ctx context.Context, c *call.Call, result *netEvals, positions []*chess.Position, tolerance int) error {
	use := engineconfig.Use{Name: c.Flag("engine"), Key: "engine", Eval: true, TrustFiles: true}
	takesNet, err := askEngine(ctx, c, use, result.Evals, positions)
	result.Comparison = compareEvals(result.Evals, tolerance)
	if err == nil && takesNet && result.Comparison.Differing > 0 {
		use.Net = plan.AsPath(result.Net)
		_, err = askEngine(ctx, c, use, result.Evals, positions)
		result.Comparison = compareEvals(result.Evals, tolerance)
	}
	result.Comparison.Engine, result.Comparison.Given = use.Name, use.Net != ""
	return err
}

// askEngine also reports whether the engine has a place for a net, which its table leaves empty.
func askEngine(ctx context.Context, c *call.Call, use engineconfig.Use, evals []netEval, positions []*chess.Position) (takesNet bool, err error) {
	p, err := c.NewPlan()
	if err != nil {
		return false, err
	}
	if use.Name, err = engineconfig.OrOwn(p, use.Name); err != nil {
		return false, call.Usage(err)
	}
	engine, err := engineconfig.Find(p, use.Name)
	if name, _, ok := strings.Cut(use.Name, "@"); ok && err != nil {
		engine, err = engineconfig.Find(p, name)
	}
	if err != nil {
		return false, call.Usage(err)
	}
	err = p.Add(&plan.Declaration{Plan: p}, "evalnet", func(d *plan.Declaration) error {
		settings := engineconfig.Add(d, use)
		declareSession(d, settings, func(ctx context.Context, session *engineio.Session) error {
			about, err := session.About(ctx)
			if err != nil {
				return err
			}
			takesNet = awaitsNet(engine, settings, about)
			scores, err := session.Evals(ctx, positions)
			for i, white := range scores {
				evals[i].Engine = nil
				if white != engineio.NoEval {
					evals[i].Engine = new(int(white) * (1 - 2*int(positions[i].Turn())))
				}
			}
			return err
		})
		return nil
	})
	if err != nil {
		return false, call.Usage(err)
	}
	p.Goals = []plan.Goal{{Stage: "evalnet"}}
	outcomes, err := c.Build(ctx, p)
	return takesNet, cmp.Or(call.Failures(outcomes), err)
}

func awaitsNet(engine engineconfig.Engine, settings engineio.Settings, about engineio.About) bool {
	for _, flag := range engine.Flags {
		if net, ok := strings.CutPrefix(flag, "EVALFILE="); ok {
			return net == ""
		}
	}
	isEvalFile := func(option string) bool { return strings.EqualFold(option, "EvalFile") }
	for option := range settings.Options {
		if isEvalFile(option) {
			return false
		}
	}
	return len(engine.Files) == 0 && slices.ContainsFunc(about.Options, isEvalFile)
}

func (e netEval) miss() int {
	if e.Engine == nil {
		return 0
	}
	return max(*e.Engine-e.Eval, e.Eval-*e.Engine)
}

func compareEvals(evals []netEval, tolerance int) *netComparison {
	result, sum := &netComparison{}, 0
	for _, e := range evals {
		if e.Engine != nil {
			result.Compared++
		}
		if e.miss() > tolerance {
			result.Differing++
		}
		sum, result.MaxError = sum+e.miss(), max(result.MaxError, e.miss())
	}
	result.MeanError = float64(10*sum/max(result.Compared, 1)) / 10
	return result
}

func printComparison(c *call.Call, result netEvals) {
	const listed = 5
	r := result.Comparison
	if r.Differing > 0 {
		c.Printf("net\tengine\tposition\n")
		worst := slices.SortedStableFunc(slices.Values(result.Evals), func(a, b netEval) int { return b.miss() - a.miss() })
		for _, e := range worst[:min(r.Differing, listed)] {
			c.Printf("%d\t%d\t%s\n", e.Eval, *e.Engine, e.FEN)
		}
	} else if r.Compared > 0 {
		c.Printf("%s agrees with %s on all %d positions that it evaluated\n", r.Engine, result.Net, r.Compared)
	}
}

func (r *netComparison) verdict(net string) error {
	how := "as its table has it"
	if r.Given {
		how = "given that net"
	}
	switch {
	case r.Compared == 0:
		return fmt.Errorf("%s evaluated none of the positions", r.Engine)
	case r.Differing > 0:
		return fmt.Errorf("%s, %s, differs from %s on %d of %d positions, by %g centipawns on average and %d at most; check which net it loads, and its shape and scale",
			r.Engine, how, net, r.Differing, r.Compared, r.MeanError, r.MaxError)
	}
	return nil
}
