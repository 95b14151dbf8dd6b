// The loss, and the scale that turns scores into winning chances.

package fit

import (
	"math"

	"github.com/kingmaker/kingmaker/internal/engineio"
)

// LabelScale is the score whose winning chance is 1 / (1 + e^-1) when a score is made a label, as in Bullet.
const LabelScale = 400

// Chance returns the winning chance that a score stands for.
func Chance(eval, scale float64) float64 { return 1 / (1 + math.Exp(-eval/scale)) }

// Error returns one position's squared error.
func Error(eval int32, label float32, scale float64) float64 {
	miss := Chance(float64(eval), scale) - float64(label)
	return miss * miss
}

// Loss returns the mean squared error of the positions that have a score.
func Loss(evals []int32, labels []float32, scale float64) float64 {
	return lossOfEvery(1, evals, labels, scale)
}

func lossOfEvery(stride int, evals []int32, labels []float32, scale float64) float64 {
	sum, n := 0.0, 0
	for i := 0; i < len(evals); i += stride {
		if evals[i] != engineio.NoEval {
			sum, n = sum+Error(evals[i], labels[i], scale), n+1
		}
	}
	return sum / float64(max(1, n))
}

// Scale returns the scale that gives the least loss, or LabelScale for scores that say next to nothing of the labels.
func Scale(evals []int32, labels []float32) float64 {
	const plenty, least, most, golden = 100_000, 1, 100_000, 0.6180339887498949
	loss := func(log float64) float64 { return lossOfEvery(1+len(evals)/plenty, evals, labels, math.Exp(log)) }
	low, high := math.Log(least), math.Log(most)
	left, right := high-golden*(high-low), low+golden*(high-low)
	atLeft, atRight := loss(left), loss(right)
	for high-low > 1e-4 {
		if atLeft < atRight {
			high, right, atRight = right, left, atLeft
			left = high - golden*(high-low)
			atLeft = loss(left)
		} else {
			low, left, atLeft = left, right, atRight
			right = low + golden*(high-low)
			atRight = loss(right)
		}
	}
	if atLeft > 0.98*loss(math.Inf(1)) {
		return LabelScale
	}
	return math.Round(10*math.Exp(left)) / 10
}
