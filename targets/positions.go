package targets

// This file declares positions, which turns games into training records.

import (
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/recipes/positions"
)

type positionsSettings struct {
	Games  string          `key:"games" help:"The named set of games to read, in place of [games]."`
	Recipe positionsRecipe `key:",inline"`
	File   recordFile      `key:",inline"`
}

// A positionsRecipe is the settings that shape the records, whatever their source and path.
type positionsRecipe struct {
	Preset string           `key:"preset" default:"viri" oneof:"viri leorik none" help:"The filters to start from; each can be changed by its own key."`
	Params positions.Params `key:",inline"`
}

var positionsTable = table[positionsSettings]("positions")

func init() {
	register(artifact{
		name: "positions", table: positionsTable, inAll: configured, declare: declarePositions,
		prepare: func(c *call) error { return c.replaceLimit("positions.rescore") },
		aliases: []string{"positions.bullet", "positions.marlin", "positions.viri", "positions.text", "positions.texel"},
		summary: "Write filtered positions as Bullet, Marlin, viriformat, text or Texel records",
		example: "kingmaker positions --pgn 'matches/*.pgn' --format marlin --preset leorik",
		flags: recordFlags("positions",
			flag{name: "format", help: "write this `FORMAT`: bullet, marlin, viri, text or texel"},
			recordPresetFlag, recordOutputFlag, recordCompressFlag,
			flag{name: "rescore", key: "rescore.engine", help: "score each position afresh with this `ENGINE`"},
			flag{name: "nodes", key: "rescore.nodes", help: "rescore with `N` nodes a position (5000)"},
			flag{name: "depth", key: "rescore.depth", help: "rescore `N` plies deep"},
		),
	})
}

func declarePositions(d *declaration) error {
	s := positionsTable.of(d)
	format := &s.Recipe.Params.Format
	if named := records.ForName(s.File.Output); named != records.Auto && !d.gave("format") {
		*format = named
	}
	d.games(s.Games)
	s.Recipe.declare(d)
	s.File.declare(d, "positions", "positions/positions."+string(*format))
	return nil
}

// declare gives a stage its recipe, and its engine if it rescores. The caller
// adds the input "games" and the output "positions".
func (r positionsRecipe) declare(d *declaration) {
	p := r.Params
	p.Seed = uint64(d.config.Seed)
	p.Rules = recordRules(d, p.Rules, r.Preset, p.Format)
	if p.Rescore.Engine != "" {
		p.Rescore.Limit = p.Rescore.Limit.Or(usualLimit)
		p.Engine = new(d.engine(engineUse{name: p.Rescore.Engine, key: "rescore.engine"}))
	}
	d.recipe(positions.Recipe.With(d.section(), p))
}
