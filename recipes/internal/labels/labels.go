// Package labels decides how much of a position's label is its game's result and how much its
// score, for net and tune alike. A label that a record lacks never gets any weight.
package labels

import (
	"fmt"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A Census finds out whether a score of 0 in one file means "level" or "no score". Most formats have no other
// way to say the second. A true 0 is about as common in won games as the scores beside it; a missing one far more so.
type Census struct {
	rows, zeros, withoutResult int64
	// These count only rows of games that were not drawn.
	decisiveZeros, decisiveNearZero int64
}

// nearZero is the largest score that counts as beside 0.
const nearZero = 10

// Add counts a record. points is its result, from 0 to 1.
func (c *Census) Add(score int16, points float32, hasResult bool) {
	c.rows++
	decisive := hasResult && points != 0.5
	switch {
	case !hasResult:
		c.withoutResult++
	case score == 0:
		c.zeros++
		if decisive {
			c.decisiveZeros++
		}
	case decisive && -nearZero <= score && score <= nearZero:
		c.decisiveNearZero++
	}
}

// A Mix gives the result its weight in the labels of one file.
type Mix struct {
	resultWeight float64
	// Unscored counts the rows whose 0 is taken for no score.
	Unscored int64
}

// Mix returns the weights for the file, and counts the rows that cannot have the one that was asked for.
func (c *Census) Mix(job recipe.Reporter, file string, resultWeight float64) (Mix, error) {
	if c.withoutResult > 0 && resultWeight == 1 {
		return Mix{}, fmt.Errorf("%s has scores and no results, so result_weight = 1 leaves nothing to learn from; lower it", file)
	}
	if c.withoutResult > 0 {
		job.Count("labelled_by_score_alone", c.withoutResult)
	}
	const chance, luck = 3, 3
	expected := c.decisiveNearZero / (2 * nearZero)
	mix := Mix{resultWeight: resultWeight}
	if c.zeros > 0 && (c.zeros == c.rows || c.decisiveZeros > chance*expected+luck) {
		mix.Unscored = c.zeros
	}
	if mix.Unscored > 0 && resultWeight < 1 {
		job.Count("labelled_by_result_alone", c.zeros)
	}
	return mix, nil
}

// ResultWeight returns the share of the result in a record's label. The rest is the score's.
func (m Mix) ResultWeight(score int16, hasResult bool) float64 {
	switch {
	case !hasResult:
		return 0
	case score == 0 && m.Unscored > 0:
		return 1
	}
	return m.resultWeight
}
