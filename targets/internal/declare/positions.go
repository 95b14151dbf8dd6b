package declare

// This file declares positions, which turns games into training records.

import (
	"fmt"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/recipes/positions"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type positionsSettings struct {
	Games  string          `key:"games" help:"The named set of games to read, in place of the workspace's."`
	Recipe positionsRecipe `key:",inline"`
	File   recordFile      `key:",inline"`
}

// A positionsRecipe is the settings that shape the records, whatever their source and path.
type positionsRecipe struct {
	Preset string           `key:"preset" default:"viri" oneof:"viri leorik none" help:"The filters to start from; each can be changed by its own key."`
	Syzygy []string         `key:"syzygy" help:"Folders of Syzygy tables, whose results replace those of the positions that they hold."`
	Params positions.Params `key:",inline"`
}

var positionsTable = plan.NewTable[positionsSettings]("positions")

// Positions is the target positions.
var Positions = call.Target{
	Name: "positions", Table: positionsTable, InAll: plan.Configured, Declare: declarePositions,
	Prepare: func(c *call.Call) error { return replaceLimit(c, "positions.rescore") },
	Aliases: records.FileNames("positions"),
	Summary: "Write filtered positions as the records that trainers and tuners read",
	Example: "kingmaker positions --pgn 'matches/*.pgn' --format marlin --preset leorik",
	Flags: recordFlags("positions", append([]call.Flag{
		{Name: "format", Help: "write this `FORMAT`: " + records.List("records")},
		recordPresetFlag, recordOutputFlag, recordCompressFlag,
	}, relabelFlags...)...),
}

func declarePositions(d *plan.Declaration) error {
	s := positionsTable.Of(d)
	s.Recipe.Params.Format = s.format(d)
	s.addGames(d)
	s.Recipe.declare(d)
	s.File.declare(d, "positions", "positions/positions"+s.Recipe.Params.Format.Spec().Extension())
	return nil
}

func (s positionsSettings) addGames(d *plan.Declaration) {
	if s.rescores() {
		addGames(d, s.Games)
	} else {
		addScoredGames(d, s.Games)
	}
}

func (s positionsSettings) rescores() bool {
	return s.Recipe.Params.Rescore.Engine != "" || s.Recipe.Params.Rescore.Net != ""
}

// format is the one that was given, or else the one that the output's name implies.
func (s positionsSettings) format(d *plan.Declaration) records.Format {
	// Bullet's records are as often called .bin as Stockfish's are.
	if named := records.ForName(s.File.Output).Spec(); named.Readable() && !named.CommonExtension && !d.Gave("format") {
		return named.Name
	}
	return s.Recipe.Params.Format
}

// declare gives a stage its recipe, and what it relabels with. The caller
// adds the input "games" and the output "positions".
func (r positionsRecipe) declare(d *plan.Declaration) {
	p := r.Params
	p.Seed = uint64(d.Plan.Config.Seed)
	p.Rules = recordRules(d, p.Rules, r.Preset, p.Format)
	if *p.Rules.DropRepeated && p.Format.Spec().WholeGames {
		d.Fail(d.KeyError("drop_repeated", fmt.Errorf("%s stores whole games, and games.dedupe drops those that repeat; leave this out", p.Format.Spec())))
	}
	p.Engine, p.Labels.NetShape = addRescorer(d, p.Rescore.Engine, p.Rescore.Net, &p.Rescore.Limit)
	addSyzygy(d, r.Syzygy...)
	d.SetRecipe(positions.Recipe.With(d.Section(), p))
}
