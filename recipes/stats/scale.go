// This file finds the scale at which scores best foretell results, which tells what unit they are in.

package stats

import (
	"math"

	"github.com/kingmaker/kingmaker/internal/data/records"
)

// Scores beyond largestFitted say nothing of the scale. One outside its two bounds is no scale at all.
const (
	largestFitted             = 4000
	leastScale, greatestScale = 10.0, 10000.0
)

// outcomes counts records and White's half-points, by score.
type outcomes struct {
	records, halfPoints [2*largestFitted + 1]int64
}

func (o *outcomes) add(score int16, result records.Result) {
	if i := int(score) + largestFitted; i >= 0 && i < len(o.records) {
		o.records[i]++
		o.halfPoints[i] += int64(result)
	}
}

// scale returns the K with which sigmoid(score / K) is likeliest to be White's share of the points, or 0 if there is none.
func (o *outcomes) scale() int {
	// The slope of the log-likelihood in 1/K. It is above 0 while K is too large, so bisection finds the best.
	slope := func(scale float64) (sum float64) {
		for i, n := range &o.records {
			if n > 0 {
				score := float64(i - largestFitted)
				sum += score * (float64(o.halfPoints[i])/2 - float64(n)/(1+math.Exp(-score/scale)))
			}
		}
		return sum
	}
	low, high := leastScale, greatestScale
	if slope(low) >= 0 || slope(high) <= 0 {
		return 0
	}
	for high-low > 0.01 {
		if middle := (low + high) / 2; slope(middle) > 0 {
			high = middle
		} else {
			low = middle
		}
	}
	return int(math.Round(low))
}
