package search

// This file compares an engine's unit with that of the scores which it replaces. Many engines
// print normalised scores, while their training data are in the unit that they search with.

import (
	"iter"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/data/records"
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
		if known && q.Old != NoScore && !records.IsMate(score) && !records.IsMate(q.Old) {
			before, after = append(before, int(q.Old)), append(after, int(score))
		}
		lookedAt++
		if len(before) == mostCompared || lookedAt == mostLookedAt {
			break
		}
	}
	return unitFactor(before, after), nil
}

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

// unitFactor compares the sizes of two lists of scores for the same positions. A regression
// of one on the other would shrink the new scores wherever the two disagree.
func unitFactor(before, after []int) float64 {
	agree, disagree := 0, 0
	for i := range before {
		if product := before[i] * after[i]; product > 0 {
			agree++
		} else if product < 0 {
			disagree++
		}
	}
	// Old scores that are all 0, or that have nothing to do with the positions, have no unit to keep.
	if agree < leastCompared || 2*agree < 3*disagree {
		return 1
	}
	factor := typicalSize(before) / typicalSize(after)
	if factor == 0 || math.IsNaN(factor) || math.IsInf(factor, 0) || factor < sameUnit && factor > 1/sameUnit {
		return 1
	}
	return max(math.Round(1000*factor), 1) / 1000
}

// typicalSize adds up the scores' sizes without the largest tenth, where won games and tablebases follow no scale.
func typicalSize(scores []int) (sum float64) {
	sizes := make([]int, len(scores))
	for i, score := range scores {
		sizes[i] = max(score, -score)
	}
	slices.Sort(sizes)
	for _, size := range sizes[:len(sizes)*9/10] {
		sum += float64(size)
	}
	return sum
}
