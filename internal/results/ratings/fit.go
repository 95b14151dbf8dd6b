package ratings

// This file fits all the ratings together.
//
// A player's expected score is the logistic function of its lead, and the ratings are those with which each
// player's expected points equal its real ones, as in Ordo. The errors make no assumption on draws or on how the two
// games of a pair depend on each other: they come from how the results vary from opening to opening, by the
// sandwich estimator. For two players that is the pentanomial error.

import (
	"errors"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// eloPerLogit turns the fit's unit into Elo.
const eloPerLogit = 400 / math.Ln10

// A fitted holds ratings with a mean of 0, in logits.
type fitted struct {
	ratings    []float64
	covariance *mat.Dense
	openings   int
}

// A meeting sums up the pairs of two players. A pair is worth at most 1 point.
type meeting struct {
	first, second int
	pairs, points float64
}

func (p Pair) points() float64 { return float64(p.Halves[0]+p.Halves[1]) / 4 }

func expected(ratings []float64, first, second int) float64 {
	return 1 / (1 + math.Exp(ratings[second]-ratings[first]))
}

func fit(players int, pairs []Pair) (fitted, error) {
	meetings := meetingsOf(pairs)
	if !allReach(players, meetings, func(float64) bool { return true }) {
		return fitted{}, errors.New("the players cannot be ranked, since some have played none of the others")
	}
	// If some players took every point from the rest, no finite lead fits. Each meeting then gets one more pair, which is level.
	if !allReach(players, meetings, func(points float64) bool { return points > 0 }) {
		for i := range meetings {
			meetings[i].pairs++
			meetings[i].points += 0.5
		}
	}
	ratings := make([]float64, players)
	var inverse mat.Dense
	for range 200 {
		surplus, slope := linearise(ratings, meetings)
		if err := inverse.Inverse(slope); err != nil {
			return fitted{}, err
		}
		var step mat.VecDense
		step.MulVec(&inverse, surplus)
		longest := mat.Norm(&step, math.Inf(1))
		for i := range ratings {
			ratings[i] += step.AtVec(i) / max(1, longest) // Newton's method overshoots with longer steps.
		}
		if longest < 1e-10 {
			break
		}
	}
	spread, openings := spreadOf(ratings, meetings, pairs)
	f := fitted{ratings: ratings, covariance: &mat.Dense{}, openings: openings}
	f.covariance.Product(&inverse, spread, &inverse)
	return f, nil
}

func meetingsOf(pairs []Pair) []meeting {
	var meetings []meeting
	places := map[[2]int]int{}
	for _, pair := range pairs {
		sides := [2]int{pair.First, pair.Second}
		if _, met := places[sides]; !met {
			places[sides] = len(meetings)
			meetings = append(meetings, meeting{first: pair.First, second: pair.Second})
		}
		meetings[places[sides]].pairs++
		meetings[places[sides]].points += pair.points()
	}
	return meetings
}

// allReach reports whether each player leads to each other, in steps to opponents from whom it took enough points.
func allReach(players int, meetings []meeting, enough func(points float64) bool) bool {
	for _, backwards := range []bool{false, true} {
		reached := map[int]bool{0: true}
		for before := 0; before < len(reached); {
			before = len(reached)
			for _, m := range meetings {
				first, second := m.points, m.pairs-m.points
				if backwards {
					first, second = second, first
				}
				if reached[m.first] && enough(first) || reached[m.second] && enough(second) {
					reached[m.first], reached[m.second] = true, true
				}
			}
		}
		if len(reached) < players {
			return false
		}
	}
	return true
}

// linearise returns each player's points beyond those expected, and how the expected ones move with the ratings.
func linearise(ratings []float64, meetings []meeting) (*mat.VecDense, *mat.Dense) {
	n := len(ratings)
	// Only differences of ratings count. The 1 in every cell holds their mean at 0, and makes the matrix invertible.
	surplus, slope := make([]float64, n), mat.NewDense(n, n, slices.Repeat([]float64{1}, n*n))
	for _, m := range meetings {
		share := expected(ratings, m.first, m.second)
		surplus[m.first] += m.points - m.pairs*share
		surplus[m.second] -= m.points - m.pairs*share
		addBetween(slope, m, m.pairs*share*(1-share))
	}
	return mat.NewVecDense(n, surplus), slope
}

// addBetween adds the covariance of a quantity that the first player gains and the second loses.
func addBetween(matrix *mat.Dense, m meeting, variance float64) {
	for _, i := range []int{m.first, m.second} {
		matrix.Set(i, i, matrix.At(i, i)+variance)
		matrix.Set(i, m.first+m.second-i, matrix.At(i, m.first+m.second-i)-variance)
	}
}

// spreadOf returns the covariance of the players' surpluses. The pairs of one opening are
// taken together, since an engine that mishandles an opening does so against everyone.
func spreadOf(ratings []float64, meetings []meeting, pairs []Pair) (spread *mat.Dense, openings int) {
	n := len(ratings)
	surpluses := map[int][]float64{}
	for _, pair := range pairs {
		if surpluses[pair.Opening] == nil {
			surpluses[pair.Opening] = make([]float64, n)
		}
		surplus := pair.points() - expected(ratings, pair.First, pair.Second)
		surpluses[pair.Opening][pair.First] += surplus
		surpluses[pair.Opening][pair.Second] -= surplus
	}
	spread, openings = mat.NewDense(n, n, nil), len(surpluses)
	for _, opening := range slices.Sorted(maps.Keys(surpluses)) {
		surplus := mat.NewVecDense(n, surpluses[opening])
		spread.RankOne(spread, float64(openings)/float64(max(openings-1, 1)), surplus, surplus)
	}
	// A few pairs may all end alike by chance, so each meeting gets the variance of one more, with no draws.
	for _, m := range meetings {
		share := expected(ratings, m.first, m.second)
		addBetween(spread, m, share*(1-share)/2)
	}
	return spread, openings
}

func (f fitted) elo(i int) float64 { return f.ratings[i] * eloPerLogit }

// widening is how much wider Student's 95% interval is than the normal one, to within a few percent from 4 openings on.
func (f fitted) widening() float64 {
	freedom := float64(max(f.openings-1, 1))
	return 1 + 1.21/freedom + 1.9/(freedom*freedom)
}

func (f fitted) eloError(i int) float64 {
	const z95 = 1.959964
	return z95 * f.widening() * math.Sqrt(f.covariance.At(i, i)) * eloPerLogit
}

func (f fitted) chanceBetter(i, j int) float64 {
	deviation := f.widening() * math.Sqrt(f.covariance.At(i, i)+f.covariance.At(j, j)-2*f.covariance.At(i, j))
	return math.Erfc((f.ratings[j]-f.ratings[i])/deviation/math.Sqrt2) / 2
}
