package targets

// This file declares the sets of games that the other stages read.

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/recipes/games"
)

type gamesSettings struct {
	PGN    []string     `key:"pgn" help:"The files, folders or globs to read, in order, or a target that writes PGN, such as selfplay. The default is the bundled sample."`
	Params games.Params `key:",inline"`
}

var gamesTable = table[gamesSettings]("games")

func init() {
	register(artifact{
		name: "games", aliases: []string{"summary.json", "rejected.tsv"}, table: gamesTable,
		summary: "Read PGN once: check every move, filter, and drop duplicates",
		example: "kingmaker games --pgn 'twic/*.pgn'",
		declare: declareGames, inAll: wantsGames,
	})
}

// wantsGames keeps the sample out of `all` in a workspace that has only named sets, unless a stage reads it.
func wantsGames(d *declaration) bool {
	return configured(d) || len(d.config.instances(gamesTable)) == 0
}

func declareGames(d *declaration) error { return d.readGames(gamesTable.of(d)) }

func (d *declaration) readGames(s gamesSettings) error {
	d.output("summary", "games/summary.json")
	d.output("rejected", "games/rejected.tsv")
	d.storedOutput(gameset.IndexOutput)
	d.storedOutput(gameset.SourcesOutput)
	d.recipe(games.Recipe.With(d.section(), s.Params))

	if len(s.PGN) == 0 {
		if d.config.where("games", d.instance, "pgn") != "" {
			return d.keyError("pgn", errors.New("the list is empty; name some files, or leave the key out to read the bundled sample"))
		}
		d.embeddedInput("pgn", sample.Name, sample.Name, sample.PGN)
	}
	for _, ref := range s.PGN {
		// No set of games writes PGN, and "games" is the likeliest name for a folder of it.
		if name, _, _ := strings.Cut(ref, ":"); name == "games" {
			if !d.exists(ref) {
				return d.keyError("pgn", fmt.Errorf("%s does not exist, and one set of games cannot read another; name its PGN files", ref))
			}
			ref = "./" + ref
		}
		d.namedInput("pgn", ref)
	}
	return nil
}
