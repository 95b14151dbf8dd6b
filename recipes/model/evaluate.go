// Measuring a fit on pairs that it has not seen.

package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
)

const (
	rocPoints       = 100
	calibrationBins = 10
	examplesOfAKind = 2
	driversShown    = 2
)

type prediction struct {
	king    *king
	label   int
	logOdds float64
}

// predict returns a prediction for every king, safest first.
func predict(logOdds func(*king) float64, pairs []*pair) []prediction {
	all := make([]prediction, 0, 2*len(pairs))
	for _, p := range pairs {
		for label, k := range p.kings {
			all = append(all, prediction{k, label, logOdds(k)})
		}
	}
	slices.SortStableFunc(all, func(a, b prediction) int { return cmp.Compare(a.logOdds, b.logOdds) })
	return all
}

func evaluate(model *kingmodel.Model, r *regression, data *dataset, train, test []*pair) {
	trainAUC, _ := auc(predict(r.logOdds, train))
	tested := predict(r.logOdds, test)
	area, stdError := auc(tested)
	model.TrainAUC, model.TestAUC = study.Round(trainAUC), study.Round(area)
	model.TestAUCInterval = [2]float64{
		study.Round(max(area-kingmodel.Z95*stdError, 0)), study.Round(min(area+kingmodel.Z95*stdError, 1)),
	}
	model.TestLogLoss = study.Round(logLossOf(tested))
	model.ROC, model.Calibration = roc(tested), calibration(tested)
	model.Examples = examples(tested, r, data)
}

func logLossOf(all []prediction) (mean float64) {
	for _, p := range all {
		mean += logLoss(p.logOdds, p.label) / float64(len(all))
	}
	return mean
}

// ties calls visit for each run of equal predictions, with the number of
// controls and of mated kings before the run and in it.
func ties(sorted []prediction, visit func(before, within [2]int)) {
	var before, within [2]int
	for i, p := range sorted {
		within[p.label]++
		if i+1 == len(sorted) || sorted[i+1].logOdds != p.logOdds {
			visit(before, within)
			before, within = [2]int{before[0] + within[0], before[1] + within[1]}, [2]int{}
		}
	}
}

// auc returns the chance that a mated king looks worse than a control, and its
// standard error by DeLong's method.
func auc(sorted []prediction) (area, stdError float64) {
	n := float64(len(sorted) / 2)
	var shares, counts [2][]float64 // by label: the share of the other label that is ranked lower
	ties(sorted, func(before, within [2]int) {
		for label := range 2 {
			shares[label] = append(shares[label], (float64(before[1-label])+float64(within[1-label])/2)/n)
			counts[label] = append(counts[label], float64(within[label]))
		}
	})
	area = stat.Mean(shares[1], counts[1])
	if n < 2 {
		return area, 1 // One pair has no variance to measure, and rules out nothing.
	}
	return area, math.Sqrt(max(stat.Variance(shares[0], counts[0])+stat.Variance(shares[1], counts[1]), 0) / n)
}

// roc returns points of the ROC curve, from (0, 0) to (1, 1).
func roc(sorted []prediction) []kingmodel.Point {
	n := float64(len(sorted) / 2)
	var points []kingmodel.Point
	ties(sorted, func(before, _ [2]int) {
		if (before[0]+before[1])*rocPoints >= len(points)*len(sorted) {
			points = append(points, kingmodel.Point{
				Controls: study.Round(1 - float64(before[0])/n), Mated: study.Round(1 - float64(before[1])/n),
			})
		}
	})
	points = append(points, kingmodel.Point{})
	slices.Reverse(points)
	return points
}

// calibration compares predictions with outcomes in bins of equal size.
func calibration(sorted []prediction) []kingmodel.Bin {
	bins := make([]kingmodel.Bin, min(calibrationBins, max(len(sorted)/10, 1)))
	for i := range bins {
		rows := sorted[i*len(sorted)/len(bins) : (i+1)*len(sorted)/len(bins)]
		var predicted, observed float64
		for _, p := range rows {
			predicted, observed = predicted+sigmoid(p.logOdds), observed+float64(p.label)
		}
		n := float64(len(rows))
		bins[i] = kingmodel.Bin{Predicted: study.Round(predicted / n), Observed: study.Round(observed / n), Rows: len(rows)}
	}
	return bins
}

// examples picks, for each label, the kings with the median prediction and
// those that the model got most wrong.
func examples(sorted []prediction, r *regression, data *dataset) []kingmodel.Example {
	var typical, missed []kingmodel.Example
	for _, label := range []int{1, 0} {
		kings := slices.DeleteFunc(slices.Clone(sorted), func(p prediction) bool { return p.label != label })
		if label == 0 {
			slices.Reverse(kings) // the worst predictions first, for both labels
		}
		for i := range min(examplesOfAKind, len(kings)/2) {
			typical = append(typical, example(kings[len(kings)/2+i], true, r, data))
			if wrong := (kings[i].logOdds > 0) != (label == 1); wrong {
				missed = append(missed, example(kings[i], false, r, data))
			}
		}
	}
	return append(append([]kingmodel.Example{}, typical...), missed...)
}

func example(p prediction, typical bool, r *regression, data *dataset) kingmodel.Example {
	push := func(feature int) float64 {
		return math.Copysign(1, p.logOdds) * r.weights[slices.Index(r.features, feature)] * p.king.values[feature]
	}
	features := slices.SortedStableFunc(slices.Values(r.features), func(a, b int) int { return cmp.Compare(push(b), push(a)) })
	e := kingmodel.Example{
		FEN: p.king.fen, Defender: p.king.side, Mated: p.label == 1, Typical: typical, Predicted: study.Round(sigmoid(p.logOdds)),
	}
	for _, feature := range features[:min(driversShown, len(features))] {
		if level := "high "; push(feature) > 0 {
			if p.king.values[feature] < 0 {
				level = "low "
			}
			e.Drivers = append(e.Drivers, level+data.features[feature].name)
		}
	}
	return e
}
