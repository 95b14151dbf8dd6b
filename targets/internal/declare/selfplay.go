package declare

// This file declares self-play.

import (
	"slices"

	"github.com/kingmaker/kingmaker/recipes/selfplay"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engines"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type selfplaySettings struct {
	Engine string          `key:"engine" default:"squire" help:"The engine that plays both sides."`
	Book   []string        `key:"book" help:"PGN or EPD files, or a target, whose openings the games start from."`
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
		{Name: "output", Key: "selfplay.output", Help: "write the games to this `FILE`; .zst or .gz compresses"},
	}, playFlags("selfplay")),
	Prepare: func(c *call.Call) error { return replaceLimit(c, "selfplay") },
	Declare: func(d *plan.Declaration) error {
		s := selfplayTable.Of(d)
		return setSelfplay(d, s, engines.Use{Name: s.Engine})
	},
	InAll: plan.Configured,
}

// setSelfplay makes the stage one in which the player, whatever s.Engine says, plays itself. Its output is "games".
func setSelfplay(d *plan.Declaration, s selfplaySettings, player engines.Use) error {
	if err := s.Params.Check(len(s.Book) > 0); err != nil {
		return d.TableError(err)
	}
	s.Params.Engine, s.Params.Limit = engines.Add(d, player), s.Params.Limit.Or(plan.UsualLimit)
	d.Input("book", s.Book...)
	s.File.declare(d, "games", "selfplay/games.pgn")
	d.SetRecipe(selfplay.Recipe.With(d.Section(), s.Params))
	return nil
}
