package declare

// This file declares stats.

import (
	"github.com/kingmaker/kingmaker/recipes/stats"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type statsSettings struct {
	Data   []string     `key:"data" default:"positions" help:"The targets, files, folders or globs whose records to describe."`
	Params stats.Params `key:",inline"`
}

var statsTable = plan.NewTable[statsSettings]("stats")

// Stats is the target stats.
var Stats = call.Target{
	Name: "stats", Aliases: []string{"stats.json"}, Table: statsTable, InAll: plan.Configured,
	Args: "[DATA...]", Prepare: argumentsAs("data"), Declare: declareStats, Show: show.Stats, Verdict: show.StatsVerdict,
	Summary: "Describe training records, and find the invalid ones",
	Example: "kingmaker stats data.bullet",
	Flags:   recordFlags("stats", call.Flag{Name: "format", Help: "read this `FORMAT`; by default it is found from the content"}),
}

func declareStats(d *plan.Declaration) error {
	s := statsTable.Of(d)
	dataInput(d, d.NamedInput, s.Data) // The report says which file an invalid record is in.
	d.Output("stats", "stats/stats.json")
	d.SetRecipe(stats.Recipe.With(d.Section(), s.Params))
	return nil
}
