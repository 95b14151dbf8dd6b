package declare

// This file declares self-play.

import (
	"errors"
	"slices"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/recipes/selfplay"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type selfplaySettings struct {
	Engine string          `key:"engine" default:"squire" help:"The engine that plays both sides."`
	Book   []string        `key:"book" help:"PGN or EPD files, or a target, whose openings the games start from."`
	Syzygy []string        `key:"syzygy" help:"Folders of Syzygy tables, at whose positions games end."`
	Format records.Format  `key:"format" default:"pgn" oneof:"@games" help:"What to write the games as, unless the output's extension says."`
	File   recordFile      `key:",inline"`
	Params selfplay.Params `key:",inline"`
}

var selfplayTable = plan.NewTable[selfplaySettings]("selfplay")

// Selfplay is the target selfplay.
var Selfplay = call.Target{
	Name: "selfplay", Aliases: []string{"games.pgn"}, Table: selfplayTable,
	Summary: "Have an engine play itself, and save the games with their scores",
	Example: "kingmaker selfplay --games 100 --nodes 5000 --openings dfrc",
	Flags: slices.Concat([]call.Flag{
		{Name: "engine", Key: "selfplay.engine", Help: "play with this `ENGINE`"},
		{Name: "games", Key: "selfplay.games", Help: "play `N` games"},
		{Name: "format", Key: "selfplay.format", Help: "write the games in this `FORMAT`: " + records.List("games")},
		{Name: "output", Key: "selfplay.output", Help: "write the games to this `FILE`; .zst or .gz compresses"},
	}, playFlags("selfplay")),
	Prepare: func(c *call.Call) error { return replaceLimit(c, "selfplay") },
	Declare: declareSelfplay, InAll: plan.Configured,
}

func declareSelfplay(d *plan.Declaration) error {
	s := selfplayTable.Of(d)
	if err := s.Params.Check(len(s.Book) > 0); err != nil {
		return d.TableError(err)
	}
	if s.Params.Openings == "genfens" && d.Gave("random_plies") && slices.ContainsFunc(s.Params.Plies, func(n int) bool { return n > 0 }) {
		return d.KeyError("random_plies", errors.New("genfens makes whole openings, to which nothing is added; leave this out"))
	}
	s.Params.Limit = s.Params.Limit.Or(plan.UsualLimit)
	s.Params.Engine = engineconfig.Add(d, engineconfig.Use{Name: s.Engine, Limit: s.Params.Limit})
	d.Input("book", s.Book...)
	addSyzygy(d, s.Syzygy...)
	s.Params.Format = s.Format
	if named := records.ForName(s.File.Output); named.Spec().WholeGames && !d.Gave("format") {
		s.Params.Format = named
	}
	s.File.declare(d, "games", "selfplay/games"+s.Params.Format.Spec().Extension())
	d.SetRecipe(selfplay.Recipe.With(d.Section(), s.Params))
	return nil
}
