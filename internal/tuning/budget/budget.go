// Package budget shares out the minutes that improve is given, from what the engine's work was measured to cost.
//
// The rounds have fixed lengths, each about as long as the two before it, and only the last is cut or
// stretched to fit. So more minutes leave the earlier rounds as they were, and go on from there.
package budget

import (
	"math"

	"github.com/kingmaker/kingmaker/internal/results/improveresult"
)

// A Plan is the sizes of all the work.
type Plan struct {
	Rounds []Round
	// Pairs are those of the last match.
	Pairs int
	// Seconds is how long it should all take, which is more than was asked for if even the least work takes longer.
	Seconds float64
}

// A Round is self-play, a tune and a match.
type Round struct {
	Games, Pairs int
	// ProbePositions and ProbeParameters are as in tune, where 0 sets no limit.
	ProbePositions, ProbeParameters int
}

// The shares of the time.
const (
	// planned leaves a margin for what the measurements miss.
	planned    = 0.9
	finalShare = 0.2
	// These are shares of a round.
	matchShare, trialsShare, probesShare = 0.1, 0.3, 0.2
)

// The least sizes that can show anything.
const (
	fewestGames, fewestPairs, fewestFinalPairs = 24, 8, 30
	fewestProbed, fewestProbePositions         = 12, 1000
)

// What a tune takes, whatever the engine.
const (
	positionsPerGame = 55
	// scoresPerPosition are those under each round's values, and under the values that are judged.
	scoresPerPosition = 3.5
	// fixedTrials are the lists of values that a tune scores without probing.
	fixedTrials = 8
	// Kingmaker's own work uses one core: so many seconds for each position, and for the cube of the parameters.
	secondsPerPosition, secondsPerCube = 40e-6, 6e-9
)

// Lengths returns the minutes of each round.
func Lengths(minutes float64) (lengths []float64) {
	left := minutes * (1 - finalShare)
	for length, next := 3.0, 5.0; ; length, next = next, length+next {
		if left < length+next/2 {
			return append(lengths, left)
		}
		lengths, left = append(lengths, length), left-length
	}
}

// New returns the plan for so many minutes.
func New(c improveresult.Costs, minutes float64) Plan {
	workers := float64(c.Workers)
	game, score, trial := c.Game/workers, c.Score/workers, c.Trial/workers
	n := math.Min(float64(c.Explained+c.Probed), 3000)
	plan, unpaid := Plan{Seconds: c.Setup}, c.Setup
	for _, length := range Lengths(minutes) {
		seconds := length * 60 * planned
		paid := min(unpaid, seconds*0.6)
		unpaid, seconds = unpaid-paid, seconds-paid

		r := Round{Pairs: max(fewestPairs, int(matchShare*seconds/(2*game)))}
		trialsEach := 1 + float64(c.Curved)/float64(max(1, c.Probed))
		probed := min(c.Probed, max(fewestProbed, int(trialsShare*seconds/(trial*trialsEach))))
		if probed < c.Probed {
			r.ProbeParameters = probed
		}
		fixed := 2*float64(r.Pairs)*game + (float64(probed)*trialsEach+fixedTrials)*trial + c.Build + secondsPerCube*n*n*n

		probe := c.Evaluations * trialsEach * score * math.Sqrt(float64(probed)/float64(max(1, c.Probed)))
		mostProbed := max(fewestProbePositions, probesShare*seconds/max(probe, 1e-9))
		cost := func(games int) float64 {
			positions := float64(positionsPerGame * games)
			return fixed + float64(games)*game + positions*(scoresPerPosition*score+secondsPerPosition) + min(positions, mostProbed)*probe
		}
		r.Games = fewestGames
		for step := 1 << 24; step > 0; step /= 2 {
			if cost(r.Games+step) <= seconds {
				r.Games += step
			}
		}
		if mostProbed < float64(positionsPerGame*r.Games) {
			r.ProbePositions = int(mostProbed)
		}
		plan.Rounds, plan.Seconds = append(plan.Rounds, r), plan.Seconds+cost(r.Games)
	}
	plan.Pairs = max(fewestFinalPairs, int(minutes*60*planned*finalShare/(2*game)))
	plan.Seconds += 2 * float64(plan.Pairs) * game
	return plan
}
