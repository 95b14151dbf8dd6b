// Package model fits a logistic regression to matched pairs of kings, and ranks
// the engine's king defects by how well they foretell mate.
package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Params say which features enter the model, and how it is fitted.
type Params struct {
	Seed        int64    `from:"seed"`
	FrontSlots  []string `key:"front_slots" default:"[\"sq0\", \"sq1\", \"sq2\"]" help:"Prefixes of the ring columns in front of a white king, which are summed into front_*."`
	BackSlots   []string `key:"back_slots" default:"[\"sq5\", \"sq6\", \"sq7\"]" help:"Prefixes of the ring columns behind a white king, which are summed into back_*."`
	MirrorSlots bool     `key:"mirror_slots" default:"true" help:"Whether front and back slots swap for a black king; false for an engine that numbers them from the defender's side."`
	Exclude     []string `key:"exclude" default:"filestorm" help:"Columns to leave out of the model; * stands for any text."`
	Include     []string `key:"include" help:"The only features to fit, if any are listed; * stands for any text."`
	BaselineCol string   `key:"baseline_col" help:"The column of the engine's present total. It is not fitted, and its AUC is the one to beat."`
	AdjustFor   []string `key:"adjust_for" default:"[\"ply\", \"color\"]" oneof:"ply color" help:"What the fit allows for, so that no term gains by merely following it."`
	Draws       int      `key:"draws" default:"20" min:"1" max:"1000" help:"How many draws of controls and splits the coefficients and tiers come from."`
	SubsetCol   string   `key:"subset_col" default:"attackerarmyscaler" help:"The second fit uses the third of the pairs that is highest in this column; empty for no second fit."`
	L2          float64  `key:"l2" default:"1" min:"0" help:"The ridge penalty on standardised coefficients."`
	// RowRules and Matching are set when the input is a user's file, which no stage has checked.
	RowRules *study.Rules    `from:"row_rules"`
	Matching *study.Matching `from:"matching"`
	// Pairing says how the pairs were made, so that the input "pool" can be matched again.
	Pairing *study.Pairing `from:"pairing"`
}

// Validate refuses slots and patterns that have no one meaning.
func (p Params) Validate() error {
	for _, slot := range p.FrontSlots {
		if slices.Contains(p.BackSlots, slot) {
			return fmt.Errorf("%s is in both front_slots and back_slots", slot)
		}
	}
	for i, patterns := range [][]string{p.Exclude, p.Include} {
		for _, pattern := range patterns {
			if _, err := path.Match(pattern, ""); err != nil {
				return fmt.Errorf("%s: %q: %w", []string{"exclude", "include"}[i], pattern, err)
			}
		}
	}
	return nil
}

// Recipe reads the input "matched", and "pool" if the rows that it was matched
// from are known. It writes the output "model", a kingmodel.Model.
var Recipe = recipe.New("model", run)

const (
	minTrainingPairs   = 10
	minPairsPerFeature = 3 // with fewer, the intervals are too wide to rank by
	maxAUC             = 0.98
	moreGames          = "add games that end in a middlegame mate, and drawn ones"
)

func run(ctx context.Context, job recipe.Job, p Params) error {
	data, ok, err := load(job, p)
	if !ok {
		return err
	}
	train, test := split(data.pairs, p.Seed, 0, data.ownSplit)
	job.Count("pairs", int64(len(data.pairs)))
	job.Count("train_rows", int64(2*len(train)))
	job.Count("test_rows", int64(2*len(test)))
	if !checkSplit(job, train, test) {
		return nil
	}
	if len(train) < minTrainingPairs || len(test) == 0 {
		return fmt.Errorf("too few rows to fit a model: %d pairs for training and %d for testing, where %d and 1 are the least; %s",
			len(train), len(test), minTrainingPairs, moreGames)
	}
	model, err := estimate(ctx, job, data, train, test, p)
	if err != nil {
		return err
	}
	job.Count("features", int64(len(model.Features)))
	job.Count("left_out", int64(len(model.LeftOut)))
	job.Metric("test_auc", model.TestAUC)
	job.Metric("test_log_loss", model.TestLogLoss)
	if model.Baseline != nil {
		job.Metric("baseline_auc", model.Baseline.TestAUC)
	}
	judge(job, model)

	return jsonfile.Write(job, "model", model, jsonfile.Style{Indented: true})
}

// estimate fits every draw, and measures how well the terms predict the test pairs.
func estimate(ctx context.Context, job recipe.Job, data *dataset, train, test []*pair, p Params) (*kingmodel.Model, error) {
	data.adjust(p.AdjustFor, train)
	scales := data.standardise(train)
	whole, err := fit(ctx, train, data.usable(), p.L2, nil)
	if err != nil {
		return nil, err
	}
	first := data.ofDefects(whole)
	if len(first.features) == 0 {
		return nil, errNoFeatures
	}
	draws, err := data.drawAll(ctx, job, p, whole, train)
	if err != nil {
		return nil, err
	}
	model := &kingmodel.Model{
		Version: kingmodel.Version, Rows: kingmodel.Rows{Train: 2 * len(train), Test: 2 * len(test)},
		LeftOut: data.leftOut(first), Draws: len(draws), CriticalZ: criticalZ(len(first.features)), Balance: data.balance(job, p.AdjustFor),
	}
	if p.SubsetCol != "" {
		subset := topThird(train)
		model.Rows.Subset, model.SubsetColumn, model.SubsetFrom = 2*len(subset), p.SubsetCol, study.Round(subset[len(subset)-1].subset())
	}
	addIntercept(job, model, draws)
	narrowed := narrowing(first.features, draws)
	for _, feature := range first.features {
		f := summarise(feature, draws, model.CriticalZ, narrowed, scales[feature])
		f.Name = data.features[feature].name
		f.Matched = p.Matching != nil && p.Matching.Matches(f.Name) || p.Pairing != nil && p.Pairing.Matching.Matches(f.Name)
		model.Features = append(model.Features, graded(f, p.SubsetCol != ""))
	}
	slices.SortStableFunc(model.Features, func(a, b kingmodel.Feature) int {
		return cmp.Compare(math.Abs(b.Coefficient), math.Abs(a.Coefficient))
	})
	// What is measured is a fit that knows no more than an evaluation does. Ply itself would flatter it.
	predictor, err := fit(ctx, train, first.features, p.L2, first)
	if err != nil {
		return nil, err
	}
	if p.BaselineCol != "" {
		model.Baseline = compareBaseline(p.BaselineCol, predictor, train, test)
	}
	evaluate(model, predictor, data, train, test)
	return model, ctx.Err()
}

// addIntercept averages the intercept, and tells of the fits that failed.
func addIntercept(job recipe.Job, model *kingmodel.Model, draws []draw) {
	var intercepts average
	for _, d := range draws {
		if len(d.whole.features) > 0 {
			intercepts.add(d.whole.intercept)
		}
	}
	model.Intercept = intercepts.rounded()
	if failed := len(draws) - int(intercepts.n); failed > 0 {
		job.Warn("%d of %d draws could not be fitted, and count against every tier: raise king.l2, or %s", failed, len(draws), moreGames)
	}
	if err := draws[0].subsetErr; err != nil && !slices.ContainsFunc(draws, func(d draw) bool { return len(d.subset.features) > 0 }) {
		job.Warn("no coefficient counts as stable, as the second fit failed: %v", err)
	}
}

// judge says whether the model is too good, or too thin, to be believed.
func judge(job recipe.Job, model *kingmodel.Model) {
	detail := fmt.Sprintf("test AUC is %.3f", model.TestAUC)
	if model.TestAUC < maxAUC {
		job.Check("label_leak", recipe.Pass, fmt.Sprintf("%s, under %g", detail, maxAUC))
	} else {
		job.Check("label_leak", recipe.Warn, fmt.Sprintf(
			"%s, which suggests that a column gives the label away: look at %s, and put it in king.exclude if it does", detail, model.Features[0].Name))
	}
	if model.TrainAUC == 1 {
		job.Warn("the features separate the training rows completely, so king.l2 rather than the data sets the size of the coefficients")
	}
	if pairs := model.Rows.Train / 2; pairs < minPairsPerFeature*len(model.Features) {
		job.Warn("%d training pairs are too few to rank %d features: %s", pairs, len(model.Features), moreGames)
	}
}
