package declare

// This file declares the comparison of two static evaluations.

import (
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/recipes/loss"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type lossSettings struct {
	Sides  engineconfig.Sides `key:",inline"`
	Data   []string           `key:"data" help:"The labelled positions. The default is what a tuned candidate held out, or else as for tune."`
	Params loss.Params        `key:",inline"`
}

var lossTable = plan.NewTable[lossSettings]("loss")

// Loss is the target loss.
var Loss = call.Target{
	Name: "loss", Aliases: []string{"loss.json"}, Table: lossTable,
	Summary: "Compare a changed evaluation with its baseline on labelled positions, in seconds",
	Example: "kingmaker loss --baseline HEAD",
	Flags: append(sideFlags("loss"),
		call.Flag{Name: "data", Kind: call.ListFlag, Key: "loss.data", Help: "compare on these targets, `FILES`, folders or globs"},
		call.Flag{Name: "positions", Key: "loss.positions", Help: "use at most `N` positions (200000)"},
	),
	Declare: declareLoss, InAll: plan.Configured, Show: show.Loss, Headline: show.LossHeadline,
}

func declareLoss(d *plan.Declaration) error {
	s := lossTable.Of(d)
	candidate, baseline, err := engineconfig.ChooseSides(d, s.Sides)
	if err != nil {
		return err
	}
	candidate.Eval, candidate.NeverSearches, baseline.Eval, baseline.NeverSearches = true, true, true, true
	s.Params.Candidate, s.Params.Baseline = engineconfig.AddBoth(d, candidate, baseline)
	if !d.Gave("data") && isTune(d, candidate.Name) {
		d.StageInput(heldOutOutput, candidate.Name, heldOutOutput) // What it was fitted to would flatter it.
	} else {
		if tuned, _ := tuneTable.Named(d.Plan.Config, ""); !d.Gave("data") {
			s.Data = tuned.Data
			if !d.Gave("format") && !d.Gave("result_weight") {
				s.Params.Labels = tuned.Params.Labels
			}
		}
		labeller := baseline.Name // Its games stay the same while the candidate is edited.
		if baseline.Revision != "" {
			labeller += "@" + baseline.Revision
		}
		d.Fail(trainingData(d, s.Data, labeller))
		readWholePositions(d)
	}
	d.Output("result", "loss/loss.json")
	d.SetRecipe(loss.Recipe.With(d.Section(), s.Params))
	return nil
}

// isTune reports whether an engine's name is that of a stage which held positions out.
func isTune(d *plan.Declaration, name string) bool {
	maker := d.Plan.Declared[name]
	return maker != nil && engineconfig.IsTuned(d.Plan, name) &&
		slices.ContainsFunc(maker.Stage.Outputs, func(out artifacts.Output) bool { return out.Name == heldOutOutput })
}
