package declare

// This file declares suite.

import (
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/recipes/suite"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type suiteSettings struct {
	Input  []string           `key:"input" help:"The EPD files, folders or globs whose bm and am operations are the tests. The default is the bundled suite."`
	Sides  engineconfig.Sides `key:",inline"`
	Params suite.Params       `key:",inline"`
}

var (
	suiteLimit = engineio.Limit{Depth: 10}
	suiteTable = plan.NewTable[suiteSettings]("suite").WithLimit(suiteLimit)
)

// Suite is the target suite.
var Suite = call.Target{
	Name: "suite", Aliases: []string{"suite.json"}, Table: suiteTable, Args: "[EPD...]",
	Summary: "Run test suites on a changed engine and its baseline, and list the positions gained and lost",
	Example: "kingmaker suite wac.epd --depth 8 --baseline HEAD",
	Flags: slices.Concat(sideFlags("suite"), searchFlags("suite")[:3], []call.Flag{
		{Name: "positions", Key: "suite.positions", Help: "take only the first `N` positions of each file"},
	}),
	Prepare: searchArguments("suite", "input"), Declare: declareSuite, InAll: plan.Configured, Show: show.Suite, Headline: show.SuiteHeadline,
}

func declareSuite(d *plan.Declaration) error {
	s := suiteTable.Of(d)
	candidate, baseline, err := engineconfig.ChooseSides(d, s.Sides)
	if err != nil {
		return err
	}
	if len(s.Input) == 0 {
		d.EmbeddedInput("suites", suite.Bundled, suite.Bundled, sample.Suite)
	}
	d.NamedInput("suites", s.Input...)
	for i, in := range d.Stage.Inputs {
		d.Stage.Inputs[i].Name = path.Base(in.Name) // Moving a suite changes nothing.
	}
	s.Params.Limit = s.Params.Limit.Or(suiteLimit)
	candidate.Limit, baseline.Limit = s.Params.Limit, s.Params.Limit
	s.Params.Candidate, s.Params.Baseline = engineconfig.AddBoth(d, candidate, baseline)
	d.Output("result", "suite/suite.json")
	d.SetRecipe(suite.Recipe.With(d.Section(), s.Params))
	return nil
}
