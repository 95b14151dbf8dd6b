package targets

// This file declares self-play, and what it shares with the gate: a book and a search limit.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/recipes/selfplay"
)

type selfplaySettings struct {
	Engine string          `key:"engine" default:"squire" help:"The engine that plays both sides."`
	Book   []string        `key:"book" help:"PGN or EPD files, or a target, whose openings the games start from."`
	File   recordFile      `key:",inline"`
	Params selfplay.Params `key:",inline"`
}

var selfplayTable = table[selfplaySettings]("selfplay")

func init() {
	register(artifact{
		name: "selfplay", aliases: []string{"games.pgn"}, table: selfplayTable,
		summary: "Have an engine play itself, and save the games with their scores",
		example: "kingmaker selfplay --games 100 --nodes 5000 --openings dfrc",
		flags: slices.Concat([]flag{
			{name: "engine", key: "selfplay.engine", help: "play with this `ENGINE`"},
			{name: "games", key: "selfplay.games", help: "play `N` games"},
			{name: "output", key: "selfplay.output", help: "write the games to this `FILE`; .zst or .gz compresses"},
		}, playFlags("selfplay")),
		prepare: func(c *call) error { return c.replaceLimit("selfplay") },
		declare: func(d *declaration) error {
			s := selfplayTable.of(d)
			return d.selfplay(s, engineUse{name: s.Engine})
		},
		inAll: configured,
	})
}

// selfplay makes the stage one in which the player, whatever s.Engine says, plays itself. Its output is "games".
func (d *declaration) selfplay(s selfplaySettings, player engineUse) error {
	if err := s.Params.Check(len(s.Book) > 0); err != nil {
		return d.tableError(err)
	}
	s.Params.Engine, s.Params.Limit = d.engine(player), s.Params.Limit.Or(usualLimit)
	d.input("book", s.Book...)
	s.File.declare(d, "games", "selfplay/games.pgn")
	d.recipe(selfplay.Recipe.With(d.section(), s.Params))
	return nil
}

// playedGames lets "selfplay" or "selfplay:NAME" stand for a set of games that has no table, and returns the set's stage.
func (d *declaration) playedGames(target string) (stage string, ok bool) {
	set := strings.ReplaceAll(target, ":", "-")
	if name, _, _ := strings.Cut(target, ":"); name != "selfplay" || d.config.sets(gamesTable, set) {
		return "", false
	}
	return d.sub(qualified("games", set), func(games *declaration) error {
		games.target, games.instance, games.outDir = knownArtifacts["games"], set, ""
		s := gamesTable.of(games)
		s.PGN = []string{target}
		return games.readGames(s)
	}), true
}

// tableError says that keys of the instance's table contradict each other.
func (d *declaration) tableError(err error) error {
	if d.target != nil && d.target.table != nil {
		if where := d.config.where(d.target.table.info().name, d.instance); where != "" {
			return fmt.Errorf("%s: in [%s], %w", where, d.section(), err)
		}
	}
	return fmt.Errorf("in [%s], %w", d.section(), err)
}

// playFlags are the flags of a table that plays games.
func playFlags(table string) []flag {
	return append(searchFlags(table),
		flag{name: "book", kind: listFlag, key: table + ".book", help: "take the openings from these PGN or EPD `FILES`"},
		flag{name: "openings", key: table + ".openings", help: "start from this `KIND` of position: standard, chess960 or dfrc"},
	)
}

// searchFlags set the limit of a table that searches. Its target must call replaceLimit.
func searchFlags(table string) []flag {
	return []flag{
		{name: "nodes", key: table + ".nodes", help: "search `N` nodes a move"},
		{name: "depth", key: table + ".depth", help: "search `N` plies deep"},
		{name: "movetime", key: table + ".movetime", help: "search `N` milliseconds a move"},
		{name: "clock", key: table + ".clock", help: "play on a clock of `SECONDS`, with an optional increment: 10+0.1"},
	}
}

// replaceLimit lets a limit given as a flag take the place of another kind in kingmaker.toml.
func (c *call) replaceLimit(table string) error {
	limits := searchFlags(table)
	if !slices.ContainsFunc(limits, func(f flag) bool { return c.flags[f.name] != nil }) {
		return nil
	}
	for _, f := range limits {
		if c.flags[f.name] != nil {
			continue
		}
		none := "0"
		if f.name == "clock" {
			none = ""
		}
		// It goes first, so that --set still wins, and a clash with it is still reported.
		c.overrides = slices.Insert(c.overrides, 0, override{"the command line", c.instanceKey(f.key), []string{none}})
	}
	return nil
}
