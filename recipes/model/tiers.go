// From the draws to each feature's coefficient and tier.

package model

import (
	"math"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
)

// familyRisk is how often one draw may find any of the features significant when none has an effect.
const familyRisk = 0.05

// criticalZ shares that risk among the features, by Bonferroni's rule.
func criticalZ(features int) float64 {
	return study.Round(math.Sqrt2 * math.Erfinv(1-familyRisk/float64(features)))
}

// narrowing returns the standard error of a mean over the draws, as a share of one draw's.
//
// Averaging removes the part of the variance that lies between draws, but not the rest, as
// they share their mated kings. Twenty draws measure that part poorly for any one feature, so all are pooled.
func narrowing(features []int, draws []draw) float64 {
	const mostRemoved = 0.6
	var removed average
	for _, feature := range features {
		var weights []float64
		var variances average
		for _, d := range draws {
			if weight, stdError, ok := d.whole.term(feature); ok {
				weights = append(weights, weight)
				variances.add(stdError * stdError)
			}
		}
		removed.add(stat.PopVariance(weights, nil) * variances.n / variances.sum)
	}
	return math.Sqrt(1 - min(removed.sum/removed.n, mostRemoved))
}

// summarise averages a feature of the first draw over all of them.
func summarise(feature int, draws []draw, critical, narrowed float64, s scale) kingmodel.Feature {
	var weights, stdErrors, subsets average
	var above, below int // the draws in which it is significant
	for _, d := range draws {
		if weight, stdError, ok := d.whole.term(feature); ok {
			weights.add(weight)
			stdErrors.add(narrowed * stdError)
			if weight >= critical*stdError {
				above++
			} else if weight <= -critical*stdError {
				below++
			}
		}
		if weight, _, ok := d.subset.term(feature); ok {
			subsets.add(weight)
		}
	}
	f := kingmodel.Feature{
		Coefficient: weights.rounded(), StdError: stdErrors.rounded(),
		Mean: significant(s.mean), Deviation: significant(s.deviation), PerUnit: significant(weights.rounded() / s.deviation),
	}
	if f.Coefficient < 0 {
		above = below
	}
	f.Support = study.Round(float64(above) / float64(len(draws)))
	if subsets.n > 0 {
		f.SubsetCoefficient = new(subsets.rounded())
	}
	return f
}

// significant rounds a value in the engine's units, which may be of any size.
func significant(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 5, 64), 64) // It reads what was just written.
	return rounded
}

// graded gives a feature its tier. It works on the rounded values, so that
// model.json can be checked against the rule.
//
// Tier 3 lies between noise and the tiers to act on, and is wide so that a seed seldom carries a feature across it.
func graded(f kingmodel.Feature, secondFit bool) kingmodel.Feature {
	size := math.Abs(f.Coefficient)
	if second := f.SubsetCoefficient; second != nil {
		f.Stable = f.Coefficient**second > 0 && math.Abs(f.Coefficient-*second) <= max(size, math.Abs(*second))/2
	}
	firm := f.Support >= kingmodel.MinSupport && (f.Stable || !secondFit)
	switch low, high := f.Interval(); {
	case size < 0.05 || low <= 0 && 0 <= high:
		f.Tier = kingmodel.Noise
	case firm && size >= 0.5:
		f.Tier = kingmodel.Tier1
	case firm && size >= 0.3:
		f.Tier = kingmodel.Tier2
	default:
		f.Tier = kingmodel.Tier3
	}
	return f
}
