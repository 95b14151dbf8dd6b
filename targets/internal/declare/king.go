package declare

// This file declares the four stages of the king-safety study.

import (
	"errors"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/recipes/features"
	"github.com/kingmaker/kingmaker/recipes/matched"
	"github.com/kingmaker/kingmaker/recipes/merged"
	"github.com/kingmaker/kingmaker/recipes/model"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type kingSettings struct {
	Games       string   `key:"games" help:"The set of games to mine; by default the workspace's."`
	Engine      string   `key:"engine" help:"The engine whose dump gives the features; by default the workspace's own."`
	EngineFlags []string `key:"engine_flags" default:"KING_DEFECT_DUMP=1" help:"Build flags that turn the dump on, added to the engine's own."`

	MergedFile   string `key:"merged" help:"A CSV file, or another study's target, to use in place of merged."`
	FeaturesFile string `key:"features" help:"A CSV file, or another study's target, to use in place of features."`
	MatchedFile  string `key:"matched" help:"A CSV file, or another study's target, to use in place of matched."`

	Resigned *resignedSettings `key:"resigned"`

	Merged   merged.Params   `key:",inline"`
	Features features.Params `key:",inline"`
	Matched  matched.Params  `key:",inline"`
	Model    model.Params    `key:",inline"`
}

// resignedSettings add the decisive games in whose last position an engine finds a forced mate.
type resignedSettings struct {
	Engine string         `key:"engine" help:"The engine that looks for a forced mate where a middlegame was resigned, and plays it out. Without one, only mates on the board count."`
	Limit  engineio.Limit `key:",inline"`
}

// Validate refuses what could not be searched.
func (s resignedSettings) Validate() error {
	switch {
	case s.Engine == "":
		return errors.New(`name the engine that is to look for mates, as in engine = "stockfish"`)
	case s.Limit.Clock != "":
		return errors.New("a clock serves whole games only: set nodes, depth or movetime")
	}
	return nil
}

var resignedLimit = engineio.Limit{Nodes: 20000}

var KingTable = plan.NewTable[kingSettings]("king").WithLimit(resignedLimit)

var (
	miningFlags = []call.Flag{{Name: "plies-before", Key: "king.plies_before", Help: "take each mated king `N` plies before the mate"}}
	dumpFlags   = append([]call.Flag{{Name: "engine", Key: "king.engine", Help: "take the features from the engine of this `NAME`"}}, miningFlags...)
)

// Merged is the target merged.
var Merged = call.Target{
	Name: "merged", Aliases: []string{"merged.csv"}, Table: KingTable, Flags: miningFlags,
	Summary: "Mine the games for kings about to be mated, and for sound kings from draws",
	Example: "kingmaker merged --plies-before 6",
	Declare: declareMerged,
	InAll:   studyInAll(func(s kingSettings) string { return s.MergedFile + s.FeaturesFile + s.MatchedFile }),
}

// Features is the target features.
var Features = call.Target{
	Name: "features", Aliases: []string{"king_features_v4.csv"}, Table: KingTable, Flags: dumpFlags,
	Summary: "Add the engine's king-safety terms to each mined king",
	Example: "kingmaker features --engine mine",
	Declare: declareFeatures,
	InAll:   studyInAll(func(s kingSettings) string { return s.FeaturesFile + s.MatchedFile }),
}

// Matched is the target matched.
var Matched = call.Target{
	Name: "matched", Aliases: []string{"king_features_matched_v4.csv"}, Table: KingTable, Flags: dumpFlags,
	Summary: "Pair each mated king with a sound one that faces the same army",
	Example: "kingmaker matched --set king.max_radius=1",
	Declare: declareMatched,
	InAll:   studyInAll(func(s kingSettings) string { return s.MatchedFile }),
}

// Model is the target model.
var Model = call.Target{
	Name: "model", Aliases: []string{"model.json"}, Table: KingTable, Flags: dumpFlags,
	Summary: "Rank the engine's king defects by how well they foretell mate",
	Example: "kingmaker model --pgn 'twic/*.pgn'",
	Declare: declareModel, Show: show.Model, Brief: show.ModelBrief, Headline: show.ModelHeadline,
	InAll: studyInAll(func(kingSettings) string { return "" }),
}

func declareMerged(d *plan.Declaration) error {
	s := KingTable.Of(d)
	addGames(d, s.Games)
	if r := s.Resigned; r != nil {
		use := engineconfig.Use{Name: r.Engine, Key: "resigned.engine", Limit: r.Limit.Or(resignedLimit)}
		s.Merged.Engine, s.Merged.Limit = new(engineconfig.Add(d, use)), &use.Limit
	}
	name, _ := engineconfig.OrOwn(d.Plan, s.Engine)
	name, _, _ = strings.Cut(name, "@")
	if dumper, err := engineconfig.Find(d.Plan, name); err == nil && dumper.Dump.WantsMoves() { // A wrong name is for features to report.
		s.Merged.Mining.Moves = true
	}
	d.Output("merged", "king/merged.csv")
	d.SetRecipe(merged.Recipe.With(d.Section(), s.Merged))
	return nil
}

func declareFeatures(d *plan.Declaration) error {
	s := KingTable.Of(d)
	s.Features.RowRules = s.rulesFor(studyInput(d, "merged", s.MergedFile))
	unnamed, _ := KingTable.Named(d.Plan.Config, "")
	s.Features.Engine = engineconfig.Add(d, engineconfig.Use{
		Name: s.Engine, Variant: "dump", Flags: s.EngineFlags, Shared: slices.Equal(s.EngineFlags, unnamed.EngineFlags), Dump: true,
	})
	d.Output("features", "king/king_features_v4.csv")
	d.SetRecipe(features.Recipe.With(d.Section(), s.Features))
	return nil
}

func declareMatched(d *plan.Declaration) error {
	s := KingTable.Of(d)
	s.Matched.RowRules = s.rulesFor(studyInput(d, "features", s.FeaturesFile))
	d.Output("matched", "king/king_features_matched_v4.csv")
	s.Matched.Later = modelColumns(s)
	d.SetRecipe(matched.Recipe.With(d.Section(), s.Matched))
	return nil
}

func declareModel(d *plan.Declaration) error {
	s := KingTable.Of(d)
	if unchecked := studyInput(d, "matched", s.MatchedFile); unchecked {
		s.Model.RowRules, s.Model.Matching = s.rulesFor(unchecked), &s.Matched.Matching
	} else if d.Err == nil {
		_, instance := d.Plan.Catalog.Find(d.Stage.Inputs[0].Stage)
		s.Model.Pairing = addPool(d, instance)
	}
	d.Output("model", "king/model.json")
	d.SetRecipe(model.Recipe.With(d.Section(), s.Model))
	return nil
}

// addPool gives the model the rows that a study's pairs were matched from, and returns how.
func addPool(d *plan.Declaration, instance string) *study.Pairing {
	s, _ := KingTable.Named(d.Plan.Config, instance)
	if s.FeaturesFile == "" {
		d.StageInput("pool", plan.Qualified("features", instance), "")
	} else {
		d.Input("pool", s.FeaturesFile)
	}
	return &study.Pairing{Matching: s.Matched.Matching, MaxRadius: s.Matched.MaxRadius}
}

// studyInput reads the same study's stage, or what stands in for it. It reports
// whether the rows come from anything but such a stage, and so are unchecked.
func studyInput(d *plan.Declaration, stage, standIn string) (unchecked bool) {
	if standIn == "" {
		d.StageInput(stage, plan.Qualified(stage, d.Instance), "")
		return false
	}
	maker, _ := d.Plan.Catalog.Find(addOne(d, stage, stage, standIn).Stage)
	return maker == nil || maker.Name != stage
}

// rulesFor returns the rules to check rows against. They are nil for checked
// rows, so that they stay out of the keys of stages that do not apply them.
func (s *kingSettings) rulesFor(unchecked bool) *study.Rules {
	if !unchecked {
		return nil
	}
	return &s.Merged.Mining.Rules
}

// KingColumns returns those of matching and of the model.
func KingColumns(s kingSettings) study.Named {
	return append(s.Matched.Matching.Named(), modelColumns(s)...)
}

func modelColumns(s kingSettings) study.Named {
	return study.Named{}.With("subset_col", s.Model.SubsetCol).With("baseline_col", s.Model.BaselineCol)
}
