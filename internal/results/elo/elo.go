// Package elo judges a match whose openings were each played with both colours.
// The two games of a pair are not independent, so the pair is the unit of every
// statistic here. The package also defines the gate's result file.
package elo

import "math"

// Pairs counts pairs by the candidate's half-points in them: two losses; a loss
// and a draw; two draws, or a win and a loss; a win and a draw; two wins.
type Pairs [5]int

const (
	z95 = 1.959964

	// normalisedUnit is the normalised Elo of a lead of one standard deviation a game.
	normalisedUnit = 800 / math.Ln10
)

// shares is a distribution over the five outcomes of a pair.
type shares [5]float64

func worth(outcome int) float64 { return float64(outcome) / 4 }

func (q shares) moments() (mean, variance float64) {
	for i, share := range q {
		mean += share * worth(i)
	}
	for i, share := range q {
		variance += share * (worth(i) - mean) * (worth(i) - mean)
	}
	return mean, variance
}

// Total returns the number of pairs.
func (p Pairs) Total() int { return p[0] + p[1] + p[2] + p[3] + p[4] }

func (p Pairs) shares() (q shares) {
	for i, count := range p {
		q[i] = float64(count) / float64(p.Total())
	}
	return q
}

// An Estimate is what the pairs say of the candidate, by the normal approximation
// that other testers use. A figure that does not exist is nil: none but the score
// does without variance, and there is no interval or LOS until enough pairs have
// been won or lost for some result to be beyond chance.
type Estimate struct {
	Score    float64  `json:"score"`
	Lower95  *float64 `json:"lower95"`
	Upper95  *float64 `json:"upper95"`
	Elo      *float64 `json:"elo"`
	EloError *float64 `json:"elo_error"` // half the width of the interval
	NElo     *float64 `json:"nelo"`
	LOS      *float64 `json:"los"` // the likelihood that the candidate is the stronger, from 0 to 1
}

// Estimate sums up at least one pair.
func (p Pairs) Estimate() Estimate {
	n := float64(p.Total())
	score, variance := p.shares().moments()
	e := Estimate{Score: round(score)}
	if variance == 0 {
		return e
	}
	e.Elo, e.NElo = figure(ofScore(score)), figure((score-0.5)/math.Sqrt(2*variance)*normalisedUnit)
	if p.unlevel() < minPairs {
		return e
	}
	deviation := math.Sqrt(variance / n)
	lower, upper := score-z95*deviation, score+z95*deviation
	e.Lower95, e.Upper95 = figure(max(lower, 0)), figure(min(upper, 1))
	e.EloError = figure((ofScore(upper) - ofScore(lower)) / 2)
	e.LOS = figure(math.Erfc((0.5-score)/deviation/math.Sqrt2) / 2)
	return e
}

func ofScore(score float64) float64 { return -400 * math.Log10(1/score-1) }

func toScore(elo float64) float64 { return 1 / (1 + math.Pow(10, -elo/400)) }

// round drops the digits in which kinds of CPU differ. Adding 0 turns -0 into 0.
func round(x float64) float64 { return math.Round(x*1e6)/1e6 + 0 }

func figure(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	x = round(x)
	return &x
}
