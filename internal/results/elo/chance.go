package elo

// This file holds the exact test on which the verdict rests.

import "math"

const (
	// risk is how often an equal engine may pass, or be called worse.
	risk = 0.025

	// minPairs is the fewest pairs that an equal engine wins in a row less often than that.
	minPairs = 6
)

// unlevel counts the pairs that one side won.
func (p Pairs) unlevel() int { return p.Total() - p[2] }

// lead is the candidate's wins less its losses.
func (p Pairs) lead() int { return p[3] - p[1] + 2*(p[4]-p[0]) }

// mirrored returns the pairs from the baseline's side.
func (p Pairs) mirrored() Pairs { return Pairs{p[4], p[3], p[2], p[1], p[0]} }

// Chance returns how often an equal engine would lead by as much or more.
//
// Between equal engines, a pair that one side won by some margin might as well
// have gone to the other. So the margins are taken as they came, and a coin is
// tossed for each. That is exact for any number of pairs, draw rate and book,
// where a normal interval trusts a variance that a few pairs cannot give.
func (p Pairs) Chance() float64 {
	narrow, wide := tosses(p[1]+p[3]), tosses(p[0]+p[4])
	for i := len(narrow.shares) - 2; i >= 0; i-- {
		narrow.shares[i] += narrow.shares[i+1] // now the chance of so many or more
	}
	chance := 0.0
	for i, share := range wide.shares {
		needed := p[3] + 2*(p[4]-wide.first-i) - narrow.first
		if needed < len(narrow.shares) {
			chance += share * narrow.shares[max(needed, 0)]
		}
	}
	return round(chance)
}

// heads holds the chances of first, first+1 ... heads. Counts too rare to matter are left off.
type heads struct {
	first  int
	shares []float64
}

func tosses(n int) heads {
	reach := 4*int(math.Sqrt(float64(n))) + 4 // over eight standard deviations
	h := heads{first: max(n/2-reach, 0)}
	h.shares = make([]float64, n-2*h.first+1)
	share, sum := 1.0, 0.0
	for i := range h.shares {
		h.shares[i], sum = share, sum+share
		share *= float64(n-h.first-i) / float64(h.first+i+1)
	}
	for i := range h.shares {
		h.shares[i] /= sum
	}
	return h
}

// Passes reports whether the candidate has been shown to be the stronger.
func (p Pairs) Passes() bool { return p.lead() > 0 && p.Chance() <= risk }

// toTell estimates how many more pairs would show a lead of the present size, for
// either side. There must be one.
func (p Pairs) toTell() int {
	n := float64(p.Total())
	lead := math.Abs(float64(p.lead())) / n
	spread := z95 * math.Sqrt(float64(p[1]+p[3]+4*(p[0]+p[4]))/n)
	// A lead moves in steps of 2, so it has to clear the normal bound by 1.
	root := (spread + math.Sqrt(spread*spread+4*lead)) / (2 * lead)
	return roughly(max(root*root, minPairs*n/float64(p.unlevel())) - n)
}

// roughly rounds a number of pairs up to two digits.
func roughly(pairs float64) int {
	pairs, unit := min(max(pairs, 1), 1e9), 1.0
	for pairs > 100*unit {
		unit *= 10
	}
	return int(math.Ceil(round(pairs/unit)) * unit)
}
