// Comparing the model with the engine's present total.

package model

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
)

// compareBaseline measures the baseline column on the test pairs. Engines count
// danger or safety, so the training pairs say which way it points.
func compareBaseline(column string, r *regression, train, test []*pair) *kingmodel.Baseline {
	b := &kingmodel.Baseline{Column: column, Sign: 1}
	total := func(k *king) float64 { return float64(b.Sign) * k.baseline }
	if area, _ := auc(predict(total, train)); area < 0.5 {
		b.Sign = -1
	}
	ofModel, ofTotal := predict(r.logOdds, test), predict(total, test)
	modelArea, _ := auc(ofModel)
	area, _ := auc(ofTotal)
	gain, reach := modelArea-area, kingmodel.Z95*differenceError(ofModel, ofTotal)
	b.TestAUC, b.GainInterval = study.Round(area), [2]float64{study.Round(max(gain-reach, -1)), study.Round(min(gain+reach, 1))}
	return b
}

// differenceError returns the standard error of the difference between two AUCs of the same kings, by DeLong's method.
func differenceError(a, b []prediction) float64 {
	if len(a) < 4 {
		return 1
	}
	others := map[*king]float64{}
	for i, share := range placements(b) {
		others[b[i].king] = share
	}
	var differences [2][]float64 // by label
	for i, share := range placements(a) {
		differences[a[i].label] = append(differences[a[i].label], share-others[a[i].king])
	}
	return math.Sqrt((stat.Variance(differences[0], nil) + stat.Variance(differences[1], nil)) / float64(len(a)/2))
}

// placements returns for each king the share of the other label that is ranked lower.
func placements(sorted []prediction) (shares []float64) {
	ties(sorted, func(before, within [2]int) {
		for _, p := range sorted[len(shares):][:within[0]+within[1]] {
			shares = append(shares, (float64(before[1-p.label])+float64(within[1-p.label])/2)/float64(len(sorted)/2))
		}
	})
	return shares
}
