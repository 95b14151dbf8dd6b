package declare

// This file declares the tuning of an engine's evaluation.

import (
	"errors"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/tune"
	"github.com/kingmaker/kingmaker/recipes/tunecheck"
	"github.com/kingmaker/kingmaker/recipes/weights"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type tuneSettings struct {
	What   plan.Tunable `key:",inline"`
	Data   []string     `key:"data" help:"The targets, files, folders or globs of labelled positions: by default positions, or the engine's self-play if the workspace names no games."`
	Params tune.Params  `key:",inline"`
}

// Tunes makes the target's name an engine's.
func (s tuneSettings) Tunes() (plan.Tunable, string, bool) { return s.What, "", true }

var tuneTable = plan.NewTable[tuneSettings]("tune")

// Tune is the target tune.
var Tune = call.Target{
	Name: "tune", Aliases: []string{"tune.json", "tune.patch"}, Table: tuneTable,
	Summary: "Fit the constants of a hand-written evaluation to labelled positions, and write a patch",
	Example: "kingmaker tune\nkingmaker tune --tables 'eval.c:KING_*,eval.c:VALUE'",
	Flags: []call.Flag{
		{Name: "list", Kind: call.SwitchFlag, Help: "list the engine's weights, and then its other constants, and tune nothing"},
		{Name: "engine", Key: "tune.engine", Help: "tune this `ENGINE`"},
		{Name: "tables", Kind: call.ListFlag, Key: "tune.tables", Help: "tune these `CONSTANTS`, each as FILE:NAME with globs"},
		{Name: "data", Kind: call.ListFlag, Key: "tune.data", Help: "fit to these targets, `FILES`, folders or globs"},
	},
	Instead: listConstants, Declare: declareTune, InAll: plan.Configured, Show: show.Tune, Headline: show.TuneHeadline,
}

// heldOutOutput is the positions that a tune was judged on.
const heldOutOutput = "held_out"

func declareTune(d *plan.Declaration) error {
	s := tuneTable.Of(d)
	setTune(d, d.Stage.Name, &s.What, &s.Params)
	if d.Err != nil {
		return d.Err
	}
	if err := trainingData(d, s.Data, s.What.Engine); err != nil {
		return err
	}
	readUnshuffled(d)
	readWholePositions(d)
	addGameSummaries(d)
	d.SetRecipe(tune.Recipe.With(d.Section(), s.Params))
	d.Include(d.Sub(d.Stage.Name+":check", func(check *plan.Declaration) error {
		setTuneCheck(check, d.Stage.Name, d.Stage.Name, s.What)
		return nil
	}))
	return nil
}

// setTune gives a stage a tune's engine and outputs, and fills in the engine of what and of p. owner is as for engineconfig.AddTunable.
func setTune(d *plan.Declaration, owner string, what *plan.Tunable, p *tune.Params) {
	d.Output("result", "tune/tune.json")
	engineconfig.TunedOutputs(d, what.Choice, "tune/tune")
	d.StoredOutput(heldOutOutput)
	p.Engine = addTunableEngine(d, owner, *what)
	if d.Err != nil {
		return
	}
	_, err := engineconfig.FindTunable(d.Plan, what)
	d.Fail(err)
	p.Name = what.Engine
	d.StageInput("survey", declareWeights(d, owner, *what, "tune/weights.json"), "survey")
}

// addTunableEngine adds the engine that takes any values for the weights.
func addTunableEngine(d *plan.Declaration, owner string, what plan.Tunable) params.Engine {
	return engineconfig.AddTunable(d, owner, what, params.Evaluation, engineconfig.Use{NeverSearches: true})
}

// declareWeights declares, once for each owner, the stage that tries the parameters, and returns its name. list is where its findings go.
// With no list it only ties the colours.
func declareWeights(d *plan.Declaration, owner string, what plan.Tunable, list string) string {
	return d.Sub(owner+":weights", func(d *plan.Declaration) error {
		p := weights.Params{Engine: addTunableEngine(d, owner, what), OnlyTies: list == ""}
		p.Plain = engineconfig.Add(d, engineconfig.Use{Name: what.Engine, Role: "plain", Key: "engine", Eval: true, NeverSearches: true})
		if p.OnlyTies {
			d.StoredOutput("result")
		} else {
			d.Output("result", list)
		}
		d.StoredOutput("survey")
		d.SetRecipe(weights.Recipe.With(d.Section(), p))
		return nil
	})
}

// setTuneCheck makes d the check that the engine with a tune's patch scores as it did while it was tuned.
func setTuneCheck(d *plan.Declaration, owner, tuned string, what plan.Tunable) {
	engine := engineconfig.Add(d, engineconfig.Use{Name: what.Engine, Tuned: tuned, Tunable: what, NeverSearches: true})
	d.StageInput(heldOutOutput, tuned, heldOutOutput)
	d.StageInput("survey", owner+":weights", "survey")
	d.StoredOutput("loss")
	d.SetRecipe(tunecheck.Recipe.With(d.Section(), tunecheck.Params{Engine: engine}))
}

// trainingData adds the key data as an input, or else the positions that suit the engine.
func trainingData(d *plan.Declaration, data []string, engine string) error {
	if len(data) > 0 {
		d.Input("data", data...)
	} else if d.Gave("data") {
		return d.KeyError("data", errors.New("the list is empty; name some targets or files, or leave the key out"))
	} else {
		d.Input("data", labelledPositions(d, engine))
	}
	return nil
}

// readWholePositions replaces each of the data that positions writes without colours and castling rights,
// which an evaluation may look at, by the same rows as Marlin records.
func readWholePositions(d *plan.Declaration) {
	for i, in := range d.Stage.Inputs {
		maker := d.Plan.Declared[in.Stage]
		if in.Role != "data" || maker == nil || maker.Owner != nil || maker.Target == nil || maker.Target.Name != Positions.Name {
			continue
		}
		s := positionsTable.Of(maker)
		if !s.format(maker).Spec().MoverOnly {
			continue
		}
		d.Stage.Inputs[i].Stage = maker.Sub(in.Stage+":as-marlin", func(whole *plan.Declaration) error {
			s.Recipe.Params.Format = records.Marlin
			s.addGames(whole)
			s.Recipe.declare(whole)
			whole.StoredOutput("positions")
			return nil
		})
	}
}

// addGameSummaries adds those of the games that the data were made from, which tell whether engines played them.
func addGameSummaries(d *plan.Declaration) {
	var seen []string
	var follow func(inputs []artifacts.Input)
	follow = func(inputs []artifacts.Input) {
		for _, in := range inputs {
			maker := d.Plan.Declared[in.Stage]
			if maker == nil || slices.Contains(seen, in.Stage) || in.Role != "data" && in.Role != "games" {
				continue
			}
			seen = append(seen, in.Stage)
			if in.Role == "games" {
				d.StageInput("games", in.Stage, "summary")
			} else {
				follow(maker.Stage.Inputs)
			}
		}
	}
	follow(slices.Clone(d.Stage.Inputs))
}
