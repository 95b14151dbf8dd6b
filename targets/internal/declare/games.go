// Package declare describes each artifact: its table, its flags and its stages.
package declare

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/recipes/games"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type gamesSettings struct {
	PGN    []string     `key:"pgn" help:"The files, folders or globs to read, in order, or a target that writes PGN, such as selfplay. The default is the workspace's games, or else the bundled sample, which the word sample also names."`
	Params games.Params `key:",inline"`
}

var GamesTable = plan.NewTable[gamesSettings]("games")

// Games is the target games.
var Games = call.Target{
	Name: "games", Aliases: []string{"summary.json", "rejected.tsv"}, Table: GamesTable,
	Summary: "Read PGN once: check every move, filter, and drop duplicates",
	Example: "kingmaker games --pgn 'twic/*.pgn'",
	Declare: declareGames, InAll: wantsGames,
}

// wantsGames leaves the unnamed set out of `all` in a workspace that has only named ones.
func wantsGames(d *plan.Declaration) bool {
	return plan.Configured(d) || len(d.Plan.Config.Instances(GamesTable)) == 0
}

// sampleWord names the bundled sample in a list of PGN files.
const sampleWord = "sample"

// setsWithGames lists the sets that name their games. The unnamed one comes first, as "".
func setsWithGames(p *plan.Plan) []string {
	return slices.DeleteFunc(p.InstancesOf(p.Catalog.Named("games")), func(name string) bool {
		s, _ := GamesTable.Named(p.Config, name)
		return len(s.PGN) == 0
	})
}

// defaultSet returns the set for a target that names none: the unnamed one, unless only named sets have games.
func defaultSet(p *plan.Plan) (string, error) {
	switch sets := setsWithGames(p); {
	case len(sets) == 0 || sets[0] == "":
		return "", nil
	case len(sets) == 1:
		return sets[0], nil
	default:
		return "", fmt.Errorf("say which set of games is meant, %s, as in games = %q", strings.Join(sets, " or "), sets[0])
	}
}

func declareGames(d *plan.Declaration) error {
	s := GamesTable.Of(d)
	if len(s.PGN) > 0 || len(setsWithGames(d.Plan)) == 0 || d.Gave("pgn") {
		return readGames(d, s)
	}
	if !plan.Configured(d) {
		for _, set := range setsWithGames(d.Plan) {
			d.Include(plan.Qualified("games", set))
		}
		return nil
	}
	set, err := defaultSet(d.Plan)
	if err != nil {
		return d.KeyError("pgn", errors.New("name its PGN files, since the workspace has several sets of games"))
	}
	usual, _ := GamesTable.Named(d.Plan.Config, set)
	s.PGN = usual.PGN
	return readGames(d, s)
}

func readGames(d *plan.Declaration, s gamesSettings) error {
	d.Output("summary", "games/summary.json")
	d.Output("rejected", "games/rejected.tsv")
	d.StoredOutput(gameset.IndexOutput)
	d.StoredOutput(gameset.SourcesOutput)
	d.SetRecipe(games.Recipe.With(d.Section(), s.Params))

	if len(s.PGN) == 0 {
		if d.Plan.Config.Where("games", d.Instance, "pgn") != "" {
			return d.KeyError("pgn", errors.New("the list is empty; name some files, or leave the key out to read the bundled sample"))
		}
		d.EmbeddedInput("pgn", sample.Name, sample.Name, sample.PGN)
	}
	for _, ref := range s.PGN {
		if ref == sampleWord && !d.Plan.Exists(ref) && d.Plan.OwnStage(ref) == nil {
			d.EmbeddedInput("pgn", sample.Name, sample.Name, sample.PGN)
			continue
		}
		// No set of games writes PGN, and "games" is the likeliest name for a folder of it.
		if name, _, _ := strings.Cut(ref, ":"); name == "games" {
			if !d.Plan.Exists(ref) {
				return d.KeyError("pgn", fmt.Errorf("%s does not exist, and one set of games cannot read another; name its PGN files", ref))
			}
			ref = "./" + ref
		}
		d.NamedInput("pgn", ref)
	}
	return nil
}

// addGames makes a set of games, by default the workspace's, the input with the role "games".
func addGames(d *plan.Declaration, set string) {
	name := strings.TrimPrefix(set, "games:")
	if set == "games" {
		name = ""
	}
	if name == "" && !d.Plan.Config.Sets(GamesTable, "") {
		var err error
		if name, err = defaultSet(d.Plan); err != nil {
			d.Fail(d.KeyError("games", err))
			return
		}
	}
	if stage, ok := playedGames(d, name); ok {
		d.StageInput("games", stage, "index")
		return
	}
	if _, err := d.Plan.Need(plan.Qualified("games", name)); errors.Is(err, plan.ErrUnknownTarget) {
		d.Fail(d.KeyError("games", fmt.Errorf("there is no set of games named %q; define [games.%s]", name, name)))
	}
	d.StageInput("games", plan.Qualified("games", name), "index")
}

// addScoredGames is addGames for a target that takes the games' scores as labels. The sample's
// are Squire's, so a workspace for another engine that names no games has that engine play.
func addScoredGames(d *plan.Declaration, set string) {
	if set != "" || len(setsWithGames(d.Plan)) > 0 || engineconfig.IsSquire(d.Plan, "") {
		addGames(d, set)
		return
	}
	addGames(d, selfplayTable.Name())
}

// playedGames lets "selfplay" or "selfplay:NAME" stand for a set of games that has no table, and returns the set's stage.
func playedGames(d *plan.Declaration, target string) (stage string, ok bool) {
	set := strings.ReplaceAll(target, ":", "-")
	if name, _, _ := strings.Cut(target, ":"); name != "selfplay" || d.Plan.Config.Sets(GamesTable, set) {
		return "", false
	}
	return d.Sub(plan.Qualified("games", set), func(games *plan.Declaration) error {
		games.Target, games.Instance, games.OutDir = d.Plan.Catalog.Named("games"), set, ""
		s := GamesTable.Of(games)
		s.PGN = []string{target}
		return readGames(games, s)
	}), true
}
