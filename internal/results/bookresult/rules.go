package bookresult

// This file says which openings pass.

import "slices"

// Rules are the thresholds, in centipawns. MinRule is "any" or "all".
type Rules struct {
	MinEval int    `json:"min_eval"`
	MinRule string `json:"min_rule"`
	MaxEval int    `json:"max_eval"`
	MaxDiff int    `json:"max_diff"`
}

// The reasons to fail, in the order that they are tried.
const (
	NoScore      = "no_score"
	AboveMaxEval = "above_max_eval"
	BelowMinEval = "below_min_eval"
	AboveMaxDiff = "above_max_diff"
)

func abs(n int) int { return max(n, -n) }

// Largest returns the first engine with the largest absolute score, and that score.
func Largest(answers []Answer) (engine, score int) {
	for i, answer := range answers {
		if abs(answer.Score) > score {
			engine, score = i, abs(answer.Score)
		}
	}
	return engine, score
}

func isMate(a Answer) bool { return a.Mate }

// Judge returns why an opening fails, or "".
func (r Rules) Judge(answers []Answer) string {
	_, most := Largest(answers)
	least := most
	for _, answer := range answers {
		least = min(least, abs(answer.Score))
	}
	switch {
	case slices.ContainsFunc(answers, func(a Answer) bool { return a.NoScore }):
		return NoScore
	case most > r.MaxEval || slices.ContainsFunc(answers, isMate):
		return AboveMaxEval
	case most < r.MinEval || r.MinRule == "all" && least < r.MinEval:
		return BelowMinEval
	case Spread(answers) > r.MaxDiff:
		return AboveMaxDiff
	}
	return ""
}

// Spread is how far the highest score lies above the lowest.
func Spread(answers []Answer) int {
	low, high := answers[0].Score, answers[0].Score
	for _, answer := range answers {
		low, high = min(low, answer.Score), max(high, answer.Score)
	}
	return high - low
}
