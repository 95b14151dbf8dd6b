package declare

// This file declares self-play.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/defaultlimit"
	"github.com/kingmaker/kingmaker/recipes/selfplay"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type selfplaySettings struct {
	Engine  string            `key:"engine" help:"The engine that plays both sides; by default the workspace's own."`
	Options map[string]string `key:"options" help:"Engine options for these games alone."`
	playFiles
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
	s.Params.Format = s.format(d.Plan.Config, d.Instance)
	s.File.declare(d, "games", "selfplay/games"+s.Params.Format.Spec().Extension())
	return s.declare(d, plan.UsualLimit.Nodes)
}

func (s selfplaySettings) format(c *plan.Config, instance string) records.Format {
	if named := records.ForName(s.File.Output); named.Spec().WholeGames && c.Where("selfplay", instance, "format") == "" {
		return named
	}
	return s.Format
}

// declare gives its inputs and recipe to a stage that has the output "games". With no limit set, a search takes about so many nodes.
func (s selfplaySettings) declare(d *plan.Declaration, nodes int64) error {
	if err := s.Params.Check(len(s.Book) > 0); err != nil {
		return d.TableError(err)
	}
	if s.Params.Openings == "genfens" && d.Gave("random_plies") && slices.ContainsFunc(s.Params.Plies, func(n int) bool { return n > 0 }) {
		return d.KeyError("random_plies", errors.New("genfens makes whole openings, to which nothing is added; leave this out"))
	}
	s.Params.Engine = engineconfig.Add(d, engineconfig.Use{Name: s.Engine, Options: s.Options, Limit: s.Params.Limit})
	s.addInputs(d)
	withLimit(d, s.Engine, s.Params.Limit, nodes, func(limit engineio.Limit) recipe.Bound {
		p := s.Params
		p.Limit = limit
		return selfplay.Recipe.With(d.Section(), p)
	})
	return nil
}

// withLimit sets a stage's recipe with the limit that was given. If none was, a part of
// the stage first finds one that the engine obeys, of about so many nodes. Squire obeys nodes.
func withLimit(d *plan.Declaration, engine string, given engineio.Limit, nodes int64, bind func(engineio.Limit) recipe.Bound) {
	d.SetRecipe(bind(given.Or(engineio.Limit{Nodes: nodes})))
	if given != (engineio.Limit{}) || engineconfig.IsSquire(d.Plan, engine) || d.Err != nil {
		return
	}
	trial := d.Sub(d.Stage.Name+":limit", func(trial *plan.Declaration) error {
		p := defaultlimit.Params{Engine: engineconfig.Add(trial, engineconfig.Use{Name: engine}), Nodes: nodes}
		trial.StoredOutput("limit")
		trial.SetRecipe(defaultlimit.Recipe.With(trial.Section(), p))
		return nil
	})
	d.Stage.After = append(d.Stage.After, trial)
	d.Stage.Resolve = func(ctx context.Context, stage *artifacts.Stage, r *artifacts.Resolver) error {
		var limit engineio.Limit
		text, err := r.ReadOutput(ctx, trial, "")
		if err := cmp.Or(err, json.Unmarshal(text, &limit)); err != nil {
			return err
		}
		stage.Recipe = bind(limit)
		return nil
	}
}
