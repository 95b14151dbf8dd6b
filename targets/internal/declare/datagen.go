package declare

// This file chooses the positions that label an engine which was given no data. Another engine's scores would
// teach it that engine's evaluation, so unless the workspace names games they come from its own self-play.

import (
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Many shallow games teach more than a few deep ones. Their scores only repeat
// the evaluation, so hindsight adds what happened next.
const (
	datagenGames     = 2000
	datagenNodes     = 1000
	datagenHindsight = 0.9
)

// labelledPositions returns the target or stage whose positions serve an engine, by default the workspace's.
func labelledPositions(d *plan.Declaration, engine string) string {
	if positionsSuit(d.Plan, engine) {
		return positionsTable.Name()
	}
	engine, err := engineconfig.OrOwn(d.Plan, engine)
	if err != nil {
		d.Fail(d.KeyError("data", err))
		return positionsTable.Name()
	}
	return datagenPart(d, engine, "positions", func(positions *plan.Declaration) error {
		var r positionsRecipe
		settings.Defaults(&r)
		r.Params.Format, r.Params.Hindsight = records.Marlin, datagenHindsight
		positions.StageInput("games", datagenSet(positions, engine), gameset.IndexOutput)
		positions.Output("positions", "positions"+r.Params.Format.Spec().Extension())
		r.declare(positions)
		return nil
	})
}

// positionsSuit reports whether the target positions has labels that the user chose, or the engine's own.
func positionsSuit(p *plan.Plan, engine string) bool {
	s, configured := positionsTable.Named(p.Config, "")
	if s.Games != "" || s.rescores() {
		return true
	}
	sets := setsWithGames(p)
	if len(sets) == 0 && engineconfig.IsSquire(p, engine) && engineconfig.IsSquire(p, "") {
		return true // They are the sample's.
	}
	if len(sets) == 0 {
		name, _, _ := strings.Cut(engine, "@")
		return configured && sameEngine(p, name, "")
	}
	first, _ := GamesTable.Named(p.Config, sets[0])
	return configured || !slices.Equal(first.PGN, []string{selfplayTable.Name()})
}

func sameEngine(p *plan.Plan, a, b string) bool {
	a, _ = engineconfig.OrOwn(p, a) // Whoever adds the engine reports that there are several.
	b, _ = engineconfig.OrOwn(p, b)
	return a == b
}

// datagenSet declares the set of an engine's own games.
func datagenSet(d *plan.Declaration, engine string) string {
	return datagenPart(d, engine, "games", func(games *plan.Declaration) error {
		set := gamesSettings{PGN: []string{datagenSelfplay(games, engine)}}
		settings.Defaults(&set.Params)
		return readGames(games, set)
	})
}

// datagenSelfplay returns the target selfplay where the workspace has set that up for the engine.
func datagenSelfplay(d *plan.Declaration, engine string) string {
	s, configured := selfplayTable.Named(d.Plan.Config, "")
	if configured && sameEngine(d.Plan, s.Engine, engine) && s.format(d.Plan.Config, "") == records.PGN {
		return selfplayTable.Name()
	}
	return datagenPart(d, engine, "selfplay", func(play *plan.Declaration) error {
		nodes := plan.UsualLimit.Nodes
		if !configured {
			s.Params.Games, nodes = datagenGames, datagenNodes
		}
		s.Engine = engine
		play.Output("games", "selfplay.pgn.zst")
		return s.declare(play, nodes)
	})
}

// datagenPart declares a stage that every target shares which learns from the engine's games.
func datagenPart(d *plan.Declaration, engine, target string, declare func(*plan.Declaration) error) string {
	name := engineconfig.SafeName(engine)
	return d.Sub("datagen:"+name+":"+target, func(part *plan.Declaration) error {
		part.Target, part.Instance = d.Plan.Catalog.Named(target), ""
		part.OutDir = path.Join(plan.OutFolder, "datagen", name)
		return declare(part)
	})
}
