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
	"strconv"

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
	SubsetCol   string   `key:"subset_col" default:"attackerarmyscaler" help:"The second fit uses the third of the pairs that is highest in this column; empty for no second fit."`
	L2          float64  `key:"l2" default:"1" min:"0" help:"The ridge penalty on standardised coefficients."`
	// RowRules and Matching are set when the input is a user's file, which no stage has checked.
	RowRules *study.Rules    `from:"row_rules"`
	Matching *study.Matching `from:"matching"`
}

// Validate refuses slots and patterns that have no one meaning.
func (p Params) Validate() error {
	for _, slot := range p.FrontSlots {
		if slices.Contains(p.BackSlots, slot) {
			return fmt.Errorf("%s is in both front_slots and back_slots", slot)
		}
	}
	for _, pattern := range p.Exclude {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("exclude: %q: %w", pattern, err)
		}
	}
	return nil
}

// Recipe reads the input "matched" and writes the output "model", a kingmodel.Model.
var Recipe = recipe.New(run)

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
	train, test := data.split(p.Seed)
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
	judge(job, model)

	return jsonfile.Write(job, "model", model, jsonfile.Style{Indented: true})
}

// estimate makes both fits, and measures the first on the test pairs.
func estimate(ctx context.Context, job recipe.Job, data *dataset, train, test []*pair, p Params) (*kingmodel.Model, error) {
	scales := data.standardise(train)
	first, err := fit(ctx, train, data.usable(), p.L2)
	if err != nil {
		return nil, err
	}
	model := &kingmodel.Model{
		Version:   kingmodel.Version,
		Rows:      kingmodel.Rows{Train: 2 * len(train), Test: 2 * len(test)},
		Intercept: study.Round(first.intercept),
		LeftOut:   data.leftOut(first),
	}
	second := &regression{}
	if p.SubsetCol != "" {
		subset := topThird(train)
		model.Rows.Subset, model.SubsetColumn, model.SubsetFrom = 2*len(subset), p.SubsetCol, study.Round(subset[len(subset)-1].subset)
		if refit, err := fit(ctx, subset, first.features, p.L2); err == nil {
			second = refit
		} else {
			job.Warn("no coefficient counts as stable, as the second fit failed: %v", err)
		}
	}
	for i, feature := range first.features {
		f := kingmodel.Feature{
			Name:        data.features[feature].name,
			Coefficient: study.Round(first.weights[i]),
			StdError:    study.Round(first.errors[i]),
			Mean:        significant(scales[feature].mean),
			Deviation:   significant(scales[feature].deviation),
			PerUnit:     significant(study.Round(first.weights[i]) / scales[feature].deviation),
		}
		if j := slices.Index(second.features, feature); j >= 0 {
			f.SubsetCoefficient = new(study.Round(second.weights[j]))
		}
		model.Features = append(model.Features, graded(f))
	}
	slices.SortStableFunc(model.Features, func(a, b kingmodel.Feature) int {
		return cmp.Compare(math.Abs(b.Coefficient), math.Abs(a.Coefficient))
	})
	evaluate(model, first, data, train, test)
	return model, ctx.Err()
}

// significant rounds a value in the engine's units, which may be of any size.
func significant(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 5, 64), 64) // It reads what was just written.
	return rounded
}

// graded gives a feature its tier. It works on the rounded values, so that
// model.json can be checked against the rule.
func graded(f kingmodel.Feature) kingmodel.Feature {
	size := math.Abs(f.Coefficient)
	if second := f.SubsetCoefficient; second != nil {
		f.Stable = f.Coefficient**second > 0 && math.Abs(f.Coefficient-*second) <= max(size, math.Abs(*second))/2
	}
	switch low, high := f.Interval(); {
	case size < 0.05 || low <= 0 && 0 <= high:
		f.Tier = kingmodel.Noise
	case f.Stable && size >= 0.5:
		f.Tier = kingmodel.Tier1
	case f.Stable && size >= 0.3:
		f.Tier = kingmodel.Tier2
	default:
		f.Tier = kingmodel.Tier3
	}
	return f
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
