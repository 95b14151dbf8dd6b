package declare

// This file declares a series of nets or tunes, each fitted to the games of the best one before it.

import (
	"context"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/gate"
	"github.com/kingmaker/kingmaker/recipes/generations"
	"github.com/kingmaker/kingmaker/recipes/selfplay"
	"github.com/kingmaker/kingmaker/recipes/tune"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type generationsSettings struct {
	Count  int    `key:"count" default:"3" min:"1" max:"999" help:"How many generations to make. Raising it computes only the new ones."`
	Method string `key:"method" default:"net" oneof:"net tune" help:"What each generation makes of its games: a network, or new values for the engine's constants."`
	Engine string `key:"engine" help:"The engine that plays, and that is given each result. The default is the workspace's own, and for tunes as in [tune]."`
	Start  string `key:"start" default:"engine" oneof:"engine material" help:"What plays until a generation passes: the engine as it is, or with its option MaterialOnly, in which case tuning starts from 0."`
	Window int    `key:"window" default:"3" min:"1" help:"How many of the latest generations' games each one learns from."`

	Selfplay  generationsSelfplay `key:"selfplay" default:"{games = 2000}"`
	Positions positionsRecipe     `key:"positions" default:"{hindsight = 0.9}"`
	Net       netTrainer          `key:"net" default:"{hidden = 32, mirror = true, result_weight = 0}"`
	Tune      generationsTune     `key:"tune"`
	Gate      generationsGate     `key:"gate"`
}

// Tunes makes the name of a series of tunes stand for the engine with the best values.
func (s generationsSettings) Tunes() (plan.Tunable, string, bool) {
	return plan.Tunable{Engine: s.Engine, Choice: s.Tune.Choice, Otherwise: "tune", Gated: true}, "best", s.Method == "tune"
}

type generationsTune struct {
	Choice params.Choice `key:",inline"`
	Params tune.Params   `key:",inline"`
}

type generationsSelfplay struct {
	playFiles
	Params selfplay.Params `key:",inline"`
}

type generationsGate struct {
	playFiles
	Params gate.Params `key:",inline"`
}

var generationsTable = plan.NewTable[generationsSettings]("generations")

// Generations is the target generations.
var Generations = call.Target{
	Name: "generations", Aliases: []string{"generations.json"}, Table: generationsTable,
	Summary: "Repeat self-play, training or tuning, and a gated match, each time with the best result so far",
	Example: "kingmaker generations --count 4",
	Flags: []call.Flag{
		{Name: "count", Key: "generations.count", Help: "make `N` generations (3)"},
		{Name: "method", Key: "generations.method", Help: "learn by this `METHOD`: net or tune"},
		{Name: "engine", Key: "generations.engine", Help: "play with this `ENGINE`"},
		{Name: "start", Key: "generations.start", Help: "play the first games with this `EVALUATION`: engine or material"},
	},
	Declare: declareGenerations, InAll: plan.Configured, Show: show.Generations,
}

func declareGenerations(d *plan.Declaration) error {
	s := &series{generationsSettings: generationsTable.Of(d), top: d, folder: "generations"}
	s.method = netMethod{s}
	if s.Method == "tune" {
		s.method = &tuneMethod{series: s}
	}
	if err := s.check(); err != nil {
		return err
	}
	for n := 1; n <= s.Count && d.Err == nil; n++ {
		s.declareGeneration(n)
	}
	if d.Err != nil {
		return d.Err
	}
	last := s.record(s.Count)
	d.StageInput("earlier", last, "")
	d.Output("result", "generations/generations.json")
	d.SetRecipe(generations.Recipe.With(d.Section(), generations.Params{}))

	// This is built only when asked for, as it fails if no generation has passed.
	d.Sub(d.Stage.Name+":best", func(best *plan.Declaration) error {
		best.StageInput("earlier", last, "")
		s.method.bestOutputs(best)
		copied := slices.Clone(best.Stage.Outputs)
		best.StoredOutput("result")
		best.SetRecipe(d.Stage.Recipe)
		s.onceKnown(best, s.Count, func(stage *artifacts.Stage, n int) error {
			if n == 0 {
				return fmt.Errorf("no generation has passed its gate, so there is no best %s; play more games, or make more generations", s.Method)
			}
			for _, out := range copied {
				stage.Inputs = append(stage.Inputs, artifacts.Input{Role: "best", Name: out.Name, Stage: s.stage(n, s.Method), Output: out.Name})
			}
			return nil
		})
		return nil
	})
	return nil
}

func (s *series) check() error {
	if err := s.method.prepare(); err != nil {
		return err
	}
	if err := s.Selfplay.Params.Check(len(s.Selfplay.Book) > 0); err != nil {
		return s.top.KeyError("selfplay", err)
	}
	if err := s.Gate.Params.Conditions.Check(len(s.Gate.Book) > 0); err != nil {
		return s.top.KeyError("gate", err)
	}
	return nil
}

// onceKnown lets choose complete a stage when the first n gates have been played.
// It is given the last generation that passed, or 0.
func (s *series) onceKnown(d *plan.Declaration, n int, choose func(stage *artifacts.Stage, best int) error) {
	d.Stage.After = append(d.Stage.After, s.record(n))
	d.Stage.Resolve = func(ctx context.Context, stage *artifacts.Stage, r *artifacts.Resolver) error {
		var record netresult.Generations
		if err := readOutput(ctx, r, s.record(n), &record); err != nil {
			return err
		}
		return choose(stage, record.Best)
	}
}
