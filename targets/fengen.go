package targets

// This file declares the filtered EPDs, and takes FenGen's own flags for them.

import (
	"strconv"

	"github.com/kingmaker/kingmaker/recipes/fengen"
)

type fengenSettings struct {
	Games  string        `key:"games" help:"The set of games to read; by default the one in [games]."`
	Engine string        `key:"engine" default:"squire" help:"The engine that gives the static and quiescence scores."`
	Output string        `key:"output" help:"A folder of your own for the parts, in place of out/fengen."`
	Params fengen.Params `key:",inline"`
}

var fengenTable = table[fengenSettings]("fengen")

func init() {
	register(artifact{
		name: "fengen", aliases: []string{"part-1.epd"}, table: fengenTable,
		summary: "Write the quiet positions of the games as EPD, with scores and outcomes",
		example: "kingmaker fengen -input a.pgn,b.pgn -output epd -limit 40 -threads 4",
		flags: []flag{
			{name: "input", kind: listFlag, key: "games.pgn", help: "read the games from these `FILES`, as --pgn does"},
			{name: "output", key: "fengen.output", help: "write the parts into this `DIR`"},
			{name: "limit", key: "fengen.limit", help: "drop positions whose quiescence and static scores differ by more than `N`"},
			{name: "threads", key: "fengen.parts", help: "write `N` parts, and unless --jobs is given run as many shards at once"},
			{name: "ignore", kind: listFlag, key: "fengen.ignore", help: "drop the positions after moves by these `PLAYERS`"},
			{name: "engine", key: "fengen.engine", help: "take the static scores from the engine of this `NAME`"},
		},
		prepare: prepareFengen, declare: declareFengen, inAll: always,
	})
}

func prepareFengen(c *call) error {
	if c.flags["input"] != nil {
		c.set(c.instanceKey("fengen.games"), "games") // The files win over a set that the configuration names.
	}
	// A bad number of threads is refused as fengen.parts.
	if threads, err := strconv.Atoi(c.flag("threads")); err == nil && threads > 0 && c.workspace.Jobs == 0 {
		c.workspace.Jobs = min(threads, mostJobs)
	}
	return nil
}

func declareFengen(d *declaration) error {
	s := fengenTable.of(d)
	d.games(s.Games)
	s.Params.Filter.Engine = d.engine(engineUse{name: s.Engine, eval: true})
	if filter := &s.Params.Filter; filter.Unscored == "search" {
		filter.Search = filter.Search.Or(usualLimit)
	}
	if s.Output == "" {
		d.outputFolder("fengen", "fengen")
	} else {
		d.outputFolderAt("fengen", d.relative(s.Output))
	}
	d.recipe(fengen.Recipe.With(d.section(), s.Params))
	return nil
}
