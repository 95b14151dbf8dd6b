package elo

// This file holds the generalised sequential probability ratio test.

import (
	"fmt"
	"math"
	"slices"
)

// SPRT chooses between two hypotheses with as few pairs as it can. It is off
// while both are 0.
type SPRT struct {
	Elo0  float64 `key:"elo0" min:"-200" max:"200" json:"elo0" help:"The gain at which the SPRT should reject the change."`
	Elo1  float64 `key:"elo1" min:"-200" max:"200" json:"elo1" help:"The gain at which the SPRT should accept it. Setting either bound turns the test on."`
	Alpha float64 `key:"alpha" default:"0.05" json:"alpha" help:"The risk of accepting a change that gains only elo0."`
	Beta  float64 `key:"beta" default:"0.05" json:"beta" help:"The risk of rejecting a change that gains elo1."`
	Model string  `key:"model" default:"normalised" oneof:"normalised normalized logistic" json:"model" help:"Whether the bounds are normalised or logistic Elo."`
}

// On reports whether bounds are set.
func (s SPRT) On() bool { return s.Elo0 != 0 || s.Elo1 != 0 }

// Validate refuses a test that could never decide, or would at once.
func (s SPRT) Validate() error {
	switch {
	case !s.On():
		return nil
	case s.Elo0 >= s.Elo1:
		return fmt.Errorf("the SPRT's elo0 (%g) must be below its elo1 (%g)", s.Elo0, s.Elo1)
	case !(s.Alpha > 0 && s.Alpha < 0.5 && s.Beta > 0 && s.Beta < 0.5):
		return fmt.Errorf("the SPRT's alpha (%g) and beta (%g) must be above 0 and below 0.5", s.Alpha, s.Beta)
	}
	return nil
}

// A Decision is where a test stands.
type Decision string

// The decisions.
const (
	Undecided Decision = "undecided"
	Accepted  Decision = "accepted" // the gain is elo1 rather than elo0
	Rejected  Decision = "rejected"
)

// A Trial is a test with its standing.
type Trial struct {
	SPRT
	LLR      float64  `json:"llr"`
	Lower    float64  `json:"lower"`
	Upper    float64  `json:"upper"`
	Decision Decision `json:"decision"`
}

// Try weighs the pairs played so far.
func (s SPRT) Try(p Pairs) Trial {
	t := Trial{
		SPRT:     s,
		LLR:      round(s.llr(p)),
		Lower:    round(math.Log(s.Beta / (1 - s.Alpha))),
		Upper:    round(math.Log((1 - s.Beta) / s.Alpha)),
		Decision: Undecided,
	}
	switch {
	case p.Total() < minPairs:
	case t.LLR >= t.Upper:
		t.Decision = Accepted
	case t.LLR <= t.Lower:
		t.Decision = Rejected
	}
	return t
}

// toTell estimates how many more pairs an undecided test needs, as Wald does: the LLR is a random
// walk that drifts up by half its variance a pair if the gain is elo1, and as much down if it is elo0.
// The drift so far is taken instead only once it is clearly steeper, since at first it is all noise.
func (t Trial) toTell(p Pairs) int {
	n := float64(p.Total())
	step := (t.Elo1 - t.Elo0) * math.Sqrt2 / normalisedUnit // the LLR's deviation in one pair
	if t.Model == "logistic" {
		_, variance := p.shares().moments()
		step = (toScore(t.Elo1) - toScore(t.Elo0)) / math.Sqrt(max(variance, 1/(16*n)))
	}
	variance, drift := step*step, t.LLR/n
	chanceOfElo1 := 1 / (1 + math.Exp(-t.LLR))
	pairs := chanceOfElo1*t.timeToBound(variance/2, variance) + (1-chanceOfElo1)*t.timeToBound(-variance/2, variance)
	if math.Abs(drift)-z95*step/math.Sqrt(n) > variance/2 {
		pairs = t.timeToBound(drift, variance)
	}
	return roughly(max(pairs, minPairs-n))
}

// timeToBound returns the mean number of steps that a walk takes from the LLR to either bound. Its drift must not be 0.
func (t Trial) timeToBound(drift, variance float64) float64 {
	ahead, behind := max(t.Upper-t.LLR, 0), max(t.LLR-t.Lower, 0)
	if drift < 0 {
		ahead, behind, drift = behind, ahead, -drift
	}
	rate := 2 * drift / variance
	endsAhead := math.Expm1(-rate*behind) / math.Expm1(-rate*(ahead+behind))
	return (endsAhead*ahead - (1-endsAhead)*behind) / drift
}

func (s SPRT) llr(p Pairs) float64 {
	// No outcome may be impossible, or some hypotheses could not be fitted at all.
	var observed shares
	total := 0.0
	for i, count := range p {
		observed[i] = max(float64(count), 0.001)
		total += observed[i]
	}
	for i := range observed {
		observed[i] /= total
	}
	fit := fitNormalised
	if s.Model == "logistic" {
		fit = fitLogistic
	}
	q0, q1 := fit(observed, s.Elo0), fit(observed, s.Elo1)
	sum := 0.0
	for i, share := range observed {
		sum += share * math.Log(q1[i]/q0[i])
	}
	return total * sum
}

// fitLogistic returns the likeliest distribution whose mean is that of the given Elo.
func fitLogistic(observed shares, elo float64) shares {
	var f [5]float64
	for i := range f {
		f[i] = worth(i) - toScore(elo)
	}
	return constrain(observed, f)
}

// fitNormalised does the same for normalised Elo. That constraint involves the
// distribution's own variance, so the fit is repeated until it settles.
func fitNormalised(observed shares, elo float64) shares {
	lead := elo * math.Sqrt2 / normalisedUnit
	q := shares{0.2, 0.2, 0.2, 0.2, 0.2}
	for range 100 {
		mean, variance := q.moments()
		var f [5]float64
		for i := range f {
			away := worth(i) - mean
			f[i] = worth(i) - 0.5 - lead*math.Sqrt(variance)/2*(1+away*away/variance)
		}
		if slices.Min(f[:]) >= 0 || slices.Max(f[:]) <= 0 {
			break
		}
		next, moved := constrain(observed, f), 0.0
		for i := range q {
			moved += math.Abs(next[i] - q[i])
		}
		q = next
		if moved < 1e-12 {
			break
		}
	}
	return q
}

// constrain returns the likeliest distribution under which f, which has both
// signs, averages 0. It is observed / (1 + t f) for the one t that makes it so,
// and the average falls as t rises, so bisection finds t.
func constrain(observed shares, f [5]float64) (q shares) {
	low, high := -1/slices.Max(f[:]), -1/slices.Min(f[:])
	for range 64 {
		t, average := (low+high)/2, 0.0
		for i := range q {
			q[i] = observed[i] / (1 + t*f[i])
			average += q[i] * f[i]
		}
		if average > 0 {
			low = t
		} else {
			high = t
		}
	}
	return q
}
