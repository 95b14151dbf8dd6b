package show

// This file sums up the model at the end of `all`.

import (
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// briefRows is the number of rows up to which hints are added to the findings.
const briefRows = 3

// ModelBrief prints the findings alone, and returns what to run next.
func ModelBrief(c *call.Call, p *plan.Plan, o artifacts.Outcome) ([]call.Step, error) {
	m, err := openModel(c, o)
	if err != nil {
		return nil, err
	}
	printFindings(c, m.Features)
	steps := []call.Step{
		{Command: c.Spell(o.Name), Purpose: "print every term, and how to read the table"},
		{Command: c.Spell("report"), Purpose: "draw the study and the datasets as a web page"},
	}
	if studiesSample(p, o.Name) {
		steps = append(steps, call.Step{Command: c.Spell("all", "--pgn", "'games/*.pgn'"), Purpose: "study your own games, and not the bundled sample"})
	}
	return steps, nil
}

// printFindings leaves out the matched columns, whose coefficients are no findings however high their tier.
func printFindings(c *call.Call, features []kingmodel.Feature) {
	var firm, hints []kingmodel.Feature
	var noise, matched int
	for _, f := range kingmodel.Ranked(features) {
		switch {
		case f.Matched:
			matched++
		case f.Tier == kingmodel.Noise:
			noise++
		case f.Tier == kingmodel.Tier3:
			hints = append(hints, f)
		default:
			firm = append(firm, f)
		}
	}
	shown := min(len(hints), max(0, briefRows-len(firm)))
	switch {
	case len(firm) > 0:
		c.Printf("These games give %s to act on, in tier 1 or 2. A positive coefficient foretells mate.\n\n", terminal.Plural(len(firm), "term"))
	case shown > 0:
		c.Printf("These games prove no term: tiers 1 and 2 need %.0f%% support, and tier 3 is only a hint.\n", 100*kingmodel.MinSupport)
		c.Printf("The best supported follow. A positive coefficient foretells mate.\n\n")
	default:
		c.Printf("These games prove no term, and give no hint.\n")
	}
	if rows := append(firm, hints[:shown]...); len(rows) > 0 {
		printCoefficients(c, rows)
		c.Printf("\n")
	}
	c.Printf("Not shown: %d in tier 3, %d that cannot be told from noise, and %d that the pairs were matched on.\n", len(hints)-shown, noise, matched)
	if len(firm) == 0 {
		c.Printf("Four times as many games would about halve each interval, and raise the support of the real terms.\n")
	}
}

// studiesSample reports whether a model's stage reads the bundled games, which --pgn would replace.
func studiesSample(p *plan.Plan, name string) bool {
	stage := p.Declared[name].Stage
	if name == "games" {
		return slices.ContainsFunc(stage.Inputs, func(in artifacts.Input) bool { return in.Name == sample.Name })
	}
	return slices.ContainsFunc(stage.Needs(), func(needed string) bool { return studiesSample(p, needed) })
}
