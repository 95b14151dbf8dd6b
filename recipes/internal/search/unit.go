package search

// This file compares an engine's unit with that of the scores which it replaces. Many engines
// print normalised scores, while their training data are in the unit that they search with.

import (
	"iter"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

const (
	// The factor rests on the first mostCompared positions that have both scores, so that appending records leaves it as it is.
	leastCompared, mostCompared = 20, 2000
	// mostLookedAt ends the search for such positions in an input that has few scores or none.
	mostLookedAt = 200_000
	// sameUnit is how far from 1 a factor may be by chance, or because one search is deeper than the other.
	sameUnit = 1.15
)

// UnitFactor returns what the answers to the questions must be multiplied by to be in the unit of their old scores.
func UnitFactor(job recipe.Job, questions iter.Seq2[Question, error], answers map[int]Answers) (float64, error) {
	var before, after []int
	var scores Scores
	part, lookedAt := -1, 0
	for q, err := range questions {
		if err == nil && q.Part != part {
			part = q.Part
			scores, err = answers[part].load(job)
		}
		if err != nil {
			return 0, err
		}
		score, known := scores.Next()
		if known && hasUnit(int(q.Old)) && hasUnit(int(score)) {
			before, after = append(before, int(q.Old)), append(after, int(score))
		}
		lookedAt++
		if len(before) == mostCompared || lookedAt == mostLookedAt {
			break
		}
	}
	return unitFactor(before, after), nil
}

// hasUnit leaves out NoScore, mates, and the scores that stand for a tablebase's wins.
func hasUnit(score int) bool { return max(score, -score) < 10_000 }

func (a Answers) load(job recipe.Job) (Scores, error) {
	var blobs [][]byte
	for _, blob := range a.Blobs {
		data, err := job.Load(blob)
		if err != nil {
			return nil, err
		}
		blobs = append(blobs, data)
	}
	return OpenScores(blobs, a.Skip), nil
}

// unitFactor takes two lists of scores for the same positions, and returns their median ratio where they most clearly
// favour the same side. Elsewhere they differ by what one search saw and the other did not, such as a forced draw.
func unitFactor(before, after []int) float64 {
	var agreed []int
	disagreed := 0
	product := func(i int) int { return before[i] * after[i] }
	for i := range before {
		if product(i) > 0 {
			agreed = append(agreed, i)
		} else if product(i) < 0 {
			disagreed++
		}
	}
	// Old scores that are all 0, or that have nothing to do with the positions, have no unit to keep.
	if len(agreed) < leastCompared || 2*len(agreed) < 3*disagreed {
		return 1
	}
	// The product ranks them alike in any two units, so the choice favours neither.
	slices.SortStableFunc(agreed, func(i, j int) int { return product(i) - product(j) })
	var ratios []float64
	for _, i := range agreed[len(agreed)/2:] {
		ratios = append(ratios, float64(before[i])/float64(after[i]))
	}
	slices.Sort(ratios)
	factor := ratios[len(ratios)/2]
	if factor < sameUnit && factor > 1/sameUnit {
		return 1
	}
	return max(math.Round(1000*factor), 1) / 1000
}
