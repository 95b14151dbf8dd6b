package declare

// This file declares the filtered EPDs, and takes FenGen's own flags for them.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/recipes/fengen"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type fengenSettings struct {
	Games  string        `key:"games" help:"The set of games to read; by default the workspace's."`
	Engine string        `key:"engine" help:"The engine that gives the static and quiescence scores; by default the workspace's own."`
	Output string        `key:"output" help:"A folder of your own for the parts, in place of out/fengen."`
	Params fengen.Params `key:",inline"`
}

var fengenTable = plan.NewTable[fengenSettings]("fengen")

// Fengen is the target fengen.
var Fengen = call.Target{
	Name: "fengen", Aliases: []string{"part-1.epd"}, Table: fengenTable,
	Summary: "Write the quiet positions of the games as EPD, with scores and outcomes",
	Example: "kingmaker fengen -input a.pgn,b.pgn -output epd -limit 40 -threads 4",
	Flags: []call.Flag{
		{Name: "input", Kind: call.ListFlag, Key: "games.pgn", Help: "read the games from these `FILES`, as --pgn does"},
		{Name: "output", Key: "fengen.output", Help: "write the parts into this `DIR`"},
		{Name: "limit", Key: "fengen.limit", Help: "drop positions whose quiescence and static scores differ by more than `N`"},
		{Name: "threads", Key: "fengen.parts", Help: "write `N` parts, and unless --jobs is given run as many shards at once"},
		{Name: "ignore", Kind: call.ListFlag, Key: "fengen.ignore", Help: "drop the positions after moves by these `PLAYERS`"},
		{Name: "engine", Key: "fengen.engine", Help: "take the static scores from the engine of this `NAME`"},
	},
	Prepare: prepareFengen, Declare: declareFengen, InAll: fengenInAll,
}

func prepareFengen(c *call.Call) error {
	if c.Flags["input"] != nil {
		c.Set(c.InstanceKey("fengen.games"), "games") // The files win over a set that the configuration names.
	}
	// A bad number of threads is refused as fengen.parts.
	if threads, err := strconv.Atoi(c.Flag("threads")); err == nil && threads > 0 && c.Workspace.Jobs == 0 {
		c.Workspace.Jobs = min(threads, call.MostJobs)
	}
	return nil
}

var errNoFengenLimit = errors.New("has no evalqs, so a search of depth 1 stands in for qs, and that seldom equals the static score: set fengen.limit, such as to 40")

func declareFengen(d *plan.Declaration) error {
	s := fengenTable.Of(d)
	addScoredGames(d, s.Games)
	filter, use := &s.Params.Filter, engineconfig.Use{Name: s.Engine, Eval: true}
	if filter.Limit == nil {
		use.Inexact = errNoFengenLimit
	}
	filter.Engine = engineconfig.Add(d, use)
	if filter.Unscored == "search" {
		filter.Search = filter.Search.Or(plan.UsualLimit)
	}
	if eval := filter.Engine.Eval; len(eval.Request) > 0 && !slices.Contains(eval.Names, "qs") && filter.Limit == nil {
		return d.KeyError("limit", fmt.Errorf("%s %w", filter.Engine.Name, errNoFengenLimit))
	}
	for i, player := range filter.Ignore {
		filter.Ignore[i] = strings.TrimSpace(player)
	}
	if s.Output == "" {
		d.OutputFolder("fengen", "fengen")
	} else {
		d.OutputFolderAt("fengen", d.Plan.Relative(s.Output))
	}
	d.SetRecipe(fengen.Recipe.With(d.Section(), s.Params))
	return nil
}
