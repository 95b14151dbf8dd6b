package targets

// This file declares the four stages of the king-safety study.

import (
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/recipes/features"
	"github.com/kingmaker/kingmaker/recipes/matched"
	"github.com/kingmaker/kingmaker/recipes/merged"
	"github.com/kingmaker/kingmaker/recipes/model"
)

type kingSettings struct {
	Games       string   `key:"games" help:"The set of games to mine; by default the one in [games]."`
	Engine      string   `key:"engine" default:"squire" help:"The engine whose dump gives the features."`
	EngineFlags []string `key:"engine_flags" default:"KING_DEFECT_DUMP=1" help:"Build flags that turn the dump on, added to the engine's own."`

	MergedFile   string `key:"merged" help:"A CSV file, or another study's target, to use in place of merged."`
	FeaturesFile string `key:"features" help:"A CSV file, or another study's target, to use in place of features."`
	MatchedFile  string `key:"matched" help:"A CSV file, or another study's target, to use in place of matched."`

	Merged   merged.Params   `key:",inline"`
	Features features.Params `key:",inline"`
	Matched  matched.Params  `key:",inline"`
	Model    model.Params    `key:",inline"`
}

var kingTable = table[kingSettings]("king")

func init() {
	mining := []flag{{name: "plies-before", key: "king.plies_before", help: "take each mated king `N` plies before the mate"}}
	dumping := append([]flag{{name: "engine", key: "king.engine", help: "take the features from the engine of this `NAME`"}}, mining...)
	register(artifact{
		name: "merged", aliases: []string{"merged.csv"}, table: kingTable, flags: mining,
		summary: "Mine the games for kings about to be mated, and for sound kings from draws",
		example: "kingmaker merged --plies-before 6",
		declare: declareMerged,
		inAll: func(d *declaration) bool {
			s := kingTable.of(d)
			return s.MergedFile+s.FeaturesFile+s.MatchedFile == ""
		},
	})
	register(artifact{
		name: "features", aliases: []string{"king_features_v4.csv"}, table: kingTable, flags: dumping,
		summary: "Add the engine's king-safety terms to each mined king",
		example: "kingmaker features --engine mine",
		declare: declareFeatures,
		inAll: func(d *declaration) bool {
			s := kingTable.of(d)
			return s.FeaturesFile+s.MatchedFile == ""
		},
	})
	register(artifact{
		name: "matched", aliases: []string{"king_features_matched_v4.csv"}, table: kingTable, flags: dumping,
		summary: "Pair each mated king with a sound one that faces the same army",
		example: "kingmaker matched --set king.max_radius=1",
		declare: declareMatched,
		inAll:   func(d *declaration) bool { return kingTable.of(d).MatchedFile == "" },
	})
	register(artifact{
		name: "model", aliases: []string{"model.json"}, table: kingTable, flags: dumping,
		summary: "Rank the engine's king defects by how well they foretell mate",
		example: "kingmaker model --pgn 'twic/*.pgn'",
		declare: declareModel, inAll: always, show: showModel,
	})
}

func declareMerged(d *declaration) error {
	s := kingTable.of(d)
	d.games(s.Games)
	d.output("merged", "king/merged.csv")
	d.recipe(merged.Recipe.With(d.section(), s.Merged))
	return nil
}

func declareFeatures(d *declaration) error {
	s := kingTable.of(d)
	s.Features.RowRules = s.rulesFor(d.studyInput("merged", s.MergedFile))
	unnamed, _ := kingTable.named(d.config, "")
	s.Features.Engine = d.engine(engineUse{
		name: s.Engine, variant: "dump", flags: s.EngineFlags, shared: slices.Equal(s.EngineFlags, unnamed.EngineFlags), dump: true,
	})
	d.output("features", "king/king_features_v4.csv")
	d.recipe(features.Recipe.With(d.section(), s.Features))
	return nil
}

func declareMatched(d *declaration) error {
	s := kingTable.of(d)
	s.Matched.RowRules = s.rulesFor(d.studyInput("features", s.FeaturesFile))
	d.output("matched", "king/king_features_matched_v4.csv")
	d.recipe(matched.Recipe.With(d.section(), s.Matched))
	return nil
}

func declareModel(d *declaration) error {
	s := kingTable.of(d)
	if unchecked := d.studyInput("matched", s.MatchedFile); unchecked {
		s.Model.RowRules, s.Model.Matching = s.rulesFor(unchecked), &s.Matched.Matching
	}
	d.output("model", "king/model.json")
	d.recipe(model.Recipe.With(d.section(), s.Model))
	return nil
}

// studyInput reads the same study's stage, or what stands in for it. It reports
// whether the rows come from anything but such a stage, and so are unchecked.
func (d *declaration) studyInput(stage, standIn string) (unchecked bool) {
	if standIn == "" {
		d.stageInput(stage, qualified(stage, d.instance), "")
		return false
	}
	before := len(d.stage.Inputs)
	d.input(stage, standIn)
	inputs := d.stage.Inputs[before:]
	if len(inputs) != 1 {
		d.fail(d.keyError(stage, fmt.Errorf("%s stands for %d files; name one", standIn, len(inputs))))
		return false
	}
	maker, _ := findArtifact(inputs[0].Stage)
	return maker == nil || maker.name != stage
}

// rulesFor returns the rules to check rows against. They are nil for checked
// rows, so that they stay out of the keys of stages that do not apply them.
func (s *kingSettings) rulesFor(unchecked bool) *study.Rules {
	if !unchecked {
		return nil
	}
	return &s.Merged.Mining.Rules
}
