// Package kingmodel is the format of model.json, the result of the king-safety study.
package kingmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// Version is the version of the format.
const Version = 1

// A Model is a fitted logistic regression and how well it predicts. Coefficients
// are means over several draws of controls and splits. Measures of prediction are
// those of the engine's terms alone, fitted to the pairs in the matched file.
type Model struct {
	Version         int        `json:"version"`
	TestAUC         float64    `json:"test_auc"`
	TestAUCInterval [2]float64 `json:"test_auc_interval"` // 95%
	TestLogLoss     float64    `json:"test_log_loss"`
	TrainAUC        float64    `json:"train_auc"`
	Rows            Rows       `json:"rows"`
	// SubsetColumn chose the pairs of the second fit, whose lowest value of it is SubsetFrom.
	SubsetColumn string    `json:"subset_column"`
	SubsetFrom   float64   `json:"subset_from"`
	Intercept    float64   `json:"intercept"`
	Features     []Feature `json:"features"` // largest first
	LeftOut      []LeftOut `json:"left_out"`
	Draws        int       `json:"draws"`
	// CriticalZ is how many standard errors from 0 are significant among so many features.
	CriticalZ float64   `json:"critical_z"`
	Baseline  *Baseline `json:"baseline,omitempty"`
	Balance   []Balance `json:"balance"`
	// The rest describes the test rows.
	ROC         []Point   `json:"roc"`
	Calibration []Bin     `json:"calibration"`
	Examples    []Example `json:"examples"`
}

// Rows counts the rows of each part. The subset is part of the training rows.
type Rows struct {
	Train  int `json:"train"`
	Test   int `json:"test"`
	Subset int `json:"subset"`
}

// A Feature is one term of the model.
type Feature struct {
	Name string `json:"name"`
	// Coefficient is the change in the log odds of mate for one standard deviation.
	Coefficient float64 `json:"coefficient"`
	StdError    float64 `json:"std_error"`
	Mean        float64 `json:"mean"`
	Deviation   float64 `json:"deviation"`
	// PerUnit is the change in the log odds for one of the engine's own units.
	PerUnit float64 `json:"per_unit"`
	// SubsetCoefficient is nil if the second fit had to do without the feature.
	SubsetCoefficient *float64 `json:"subset_coefficient"`
	Stable            bool     `json:"stable"`
	Tier              Tier     `json:"tier"`
	// Support is the share of the draws in which it is significant.
	Support float64 `json:"support"`
	// Matched marks a column that pairs were made alike in, whose coefficient is no measure of its worth.
	Matched bool `json:"matched"`
}

// Ranked returns the features in the order in which they deserve attention: those in tiers 1 and 2, the
// hints of tier 3 by their support, the columns that pairs were matched on, and noise. Otherwise the largest comes first.
func Ranked(features []Feature) []Feature {
	rank := func(f Feature) float64 {
		switch {
		case f.Tier == Noise:
			return 4
		case f.Matched:
			return 3
		case f.Tier == Tier3:
			return 2 - f.Support
		}
		return 0
	}
	return slices.SortedStableFunc(slices.Values(features), func(a, b Feature) int { return cmp.Compare(rank(a), rank(b)) })
}

// MinSupport is the least that tiers 1 and 2 need.
const MinSupport = 0.9

// A Baseline is how well the engine's present total predicts the test rows.
type Baseline struct {
	Column string `json:"column"`
	// Sign is 1 if a higher total means danger, and -1 if it means safety.
	Sign    int     `json:"sign"`
	TestAUC float64 `json:"test_auc"`
	// GainInterval holds the model's test AUC less this one, at 95%.
	GainInterval [2]float64 `json:"gain_interval"`
}

// The circumstances of a king. Color is 1 for White and 0 for Black.
const (
	Ply   = "ply"
	Color = "color"
)

// A Balance compares the mean circumstances of mated kings and of their controls.
type Balance struct {
	Name     string  `json:"name"`
	Mated    float64 `json:"mated"`
	Controls float64 `json:"controls"`
	// Difference is in standard deviations, and nil if neither group varies.
	Difference *float64 `json:"difference"`
	Adjusted   bool     `json:"adjusted"` // the fit allows for it
}

func (b Balance) String() string {
	text := fmt.Sprintf("mated kings average %s %.0f and controls %.0f", b.Name, b.Mated, b.Controls)
	if b.Name == Color {
		text = fmt.Sprintf("%.0f%% of mated kings are White and %.0f%% of controls", 100*b.Mated, 100*b.Controls)
	}
	if b.Adjusted {
		text += ", which the fit allows for"
	}
	return text
}

// Z95 is how many standard errors reach to either end of a 95% interval.
const Z95 = 1.959964

// Interval returns the coefficient's 95% interval.
func (f Feature) Interval() (low, high float64) {
	return f.Coefficient - Z95*f.StdError, f.Coefficient + Z95*f.StdError
}

// A Tier says how far a coefficient can be relied on.
type Tier string

// The tiers, best first.
const (
	Tier1 Tier = "1"
	Tier2 Tier = "2"
	Tier3 Tier = "3"
	Noise Tier = "noise"
)

// LeftOut names a column that is not in the model.
type LeftOut struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// NotIncluded is the reason that most columns have once a few are chosen.
const NotIncluded = "not in king.include"

// BriefLeftOut is LeftOut with one entry for all the columns that were not chosen.
func (m *Model) BriefLeftOut() []LeftOut {
	list := slices.DeleteFunc(slices.Clone(m.LeftOut), func(column LeftOut) bool { return column.Reason == NotIncluded })
	if others := len(m.LeftOut) - len(list); others > 1 {
		return append(list, LeftOut{fmt.Sprint(others, " columns"), NotIncluded})
	}
	return m.LeftOut
}

// A Point on the ROC curve: the shares of controls and of mated kings that one threshold flags.
type Point struct {
	Controls float64 `json:"controls"`
	Mated    float64 `json:"mated"`
}

// A Bin is rows with similar predictions, and the share of them that were mated.
type Bin struct {
	Predicted float64 `json:"predicted"`
	Observed  float64 `json:"observed"`
	Rows      int     `json:"rows"`
}

// An Example is a position that shows what the model sees, or misses.
type Example struct {
	FEN       string  `json:"fen"`
	Defender  string  `json:"defender"` // w or b
	Mated     bool    `json:"mated"`
	Typical   bool    `json:"typical"` // else among the worst predicted
	Predicted float64 `json:"predicted"`
	// Drivers names the features that pushed hardest toward the prediction.
	Drivers []string `json:"drivers"`
}

// Parse reads a model.json.
func Parse(data []byte) (*Model, error) {
	var m Model
	if err := json.Unmarshal(data, &m); err != nil {
		return nil, fmt.Errorf("reading the model: %w", err)
	}
	if m.Version != Version {
		return nil, fmt.Errorf("the model has format version %d, not %d: build it again", m.Version, Version)
	}
	return &m, nil
}
