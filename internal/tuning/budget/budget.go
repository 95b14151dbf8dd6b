// Package budget shares out the minutes that improve is given, from what the engine's work was measured to cost.
//
// The rounds have fixed lengths, each longer than all before it, and only the last is cut or
// stretched to fit. So more minutes leave the earlier rounds as they were, and go on from there.
package budget

import (
	"math"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/results/improveresult"
)

// A Plan is the sizes of all the work.
type Plan struct {
	Rounds []Round
	// Pairs and Limit are those of the last match.
	Pairs int
	Limit engineio.Limit
	// Seconds is how long it should all take, which is more than was asked for if even the least work takes longer.
	Seconds float64
}

// A Round is self-play, a tune and a match.
type Round struct {
	Games, Pairs int
	// ProbePositions and ProbeParameters are as in tune.
	ProbePositions, ProbeParameters int
}

// Window is how many of the latest rounds' games a tune learns from.
const Window = 3

// The shares of the time.
const (
	// planned leaves a margin for what the measurements miss.
	planned    = 0.95
	finalShare = 0.2
	// These are shares of a round.
	matchShare, trialsShare = 0.06, 0.3
)

// The least sizes that each stage can work with.
const (
	fewestGames, fewestPairs, fewestFinalPairs = 12, 4, 30
	fewestProbed, fewestProbePositions         = 12, 100
)

// Weights that only make up for a shallow search's blindness win there and nowhere else, so the last match searches deeper than the rounds.
const (
	// leastDeeper is by how many seconds its games are longer at least, however few then fit. That is 2 ms a move, or some thousands of nodes.
	leastDeeper = 0.25
	// enoughFinalPairs measure a gain to within 18 Elo. Time beyond that goes to a yet deeper search.
	enoughFinalPairs = 500
)

// What a tune takes, whatever the engine.
const (
	// positionsPerGame are the 40% that improve keeps. Neighbouring positions are so alike that more would add next to nothing.
	positionsPerGame = 26
	// halfInformed is how many positions of a game tell half of what all would.
	halfInformed = 4
	// heldOutScores are those of the few held-out positions under each list of values that is judged, shared among all positions.
	heldOutScores = 0.25
	// fixedTrials are the lists of values that a tune scores without probing.
	fixedTrials = 8
	// Kingmaker's own work uses one core: so many seconds for each position, and for the cube of the parameters.
	secondsPerPosition, secondsPerCube = 40e-6, 6e-9
)

// Lengths returns the minutes of each round.
func Lengths(minutes float64) (lengths []float64) {
	left := minutes * (1 - finalShare)
	for length := 1.5; ; length *= 2.5 {
		if left < 2*length {
			return append(lengths, left)
		}
		lengths, left = append(lengths, length), left-length
	}
}

// Played has the seconds that a game took so far, which is a far better measure than the few games of the costs, and follows the machine's load.
type Played struct {
	// Selfplay has those of each round that has been played.
	Selfplay []float64
	// Match is the mean in the rounds' matches, where two engines may have to start for each game.
	Match float64
}

// New returns the plan for so many minutes.
func New(c improveresult.Costs, minutes float64, played Played) Plan {
	plan, unpaid := Plan{Seconds: c.Setup}, c.Setup
	lengths := Lengths(minutes)
	for i, length := range lengths {
		seconds := length * 60 * planned
		// The set-up is mostly paid for by the later rounds, which have more to spare.
		mostPaid := seconds / 4
		if i == len(lengths)-1 {
			mostPaid = seconds * 3 / 4
		}
		paid := min(unpaid, mostPaid)
		unpaid -= paid

		earlierGames := 0
		for _, earlier := range plan.Rounds[max(0, i+1-Window):] {
			earlierGames += earlier.Games
		}
		round, takes := newRound(corrected(c, played.Selfplay, i), seconds-paid, earlierGames)
		plan.Rounds, plan.Seconds = append(plan.Rounds, round), plan.Seconds+takes
	}
	engineSeconds := minutes * 60 * planned * finalShare * float64(c.Workers)
	game := finalGame(c, max(corrected(c, played.Selfplay, len(lengths)).Game, played.Match), engineSeconds)
	plan.Limit, plan.Pairs = game.Limit, max(fewestFinalPairs, int(engineSeconds/(2*game.Seconds)))
	plan.Seconds += 2 * float64(plan.Pairs) * game.Seconds / float64(c.Workers)
	return plan
}

// DeepEnough returns the deeper games up to the first that may decide the last match, or all if none takes so long.
func DeepEnough(c improveresult.Costs) []improveresult.Game {
	for i, deeper := range c.Deeper {
		if deeper.Seconds >= c.Game+leastDeeper {
			return c.Deeper[:i+1]
		}
	}
	return c.Deeper
}

// finalGame returns the deepest game of which enough fit in the time, but none that is too shallow, given what a quick one is now known to take.
func finalGame(c improveresult.Costs, quick, engineSeconds float64) improveresult.Game {
	game := improveresult.Game{Limit: c.Limit, Seconds: quick}
	for i, deeper := range c.Deeper {
		deeper.Seconds = max(game.Seconds, deeper.Seconds*max(1, quick/c.Game))
		if i >= len(DeepEnough(c)) && 2*enoughFinalPairs*deeper.Seconds > engineSeconds {
			break
		}
		game = deeper
	}
	return game
}

// corrected returns the costs as they are known after so many rounds. If games have become slower, so has all else.
func corrected(c improveresult.Costs, played []float64, rounds int) improveresult.Costs {
	if known := min(rounds, len(played)); known > 0 {
		slower := max(1, played[known-1]/c.Game)
		c.Game, c.Score, c.Trial = played[known-1], c.Score*slower, c.Trial*slower
	}
	return c
}

// newRound returns the round that fills so many seconds, and what it takes.
func newRound(c improveresult.Costs, seconds float64, earlierGames int) (r Round, takes float64) {
	workers := float64(c.Workers)
	game, score, trial := c.Game/workers, c.Score/workers, c.Trial/workers
	r.Pairs = max(fewestPairs, int(matchShare*seconds/(2*game)))

	trialsEach := 1 + float64(c.Curved)/float64(max(1, c.Probed))
	probed := min(c.Probed, max(fewestProbed, int(trialsShare*seconds/(trial*trialsEach))))
	if probed < c.Probed {
		r.ProbeParameters = probed
	}
	n := math.Min(float64(c.Explained+probed), 3000)
	fixed := 2*float64(r.Pairs)*game + (float64(probed)*trialsEach+fixedTrials)*trial + c.Build + secondsPerCube*n*n*n

	probe := (1 + c.Evaluations*math.Sqrt(float64(probed)/float64(max(1, c.Probed)))) * score
	// What is learnt goes as games * n / (n + halfInformed), for n probed positions a game, and this n gives the most for the time.
	// Explained parameters learn from the games alone, and four of them are taken to matter as much as one that is probed.
	importance := float64(probed) / max(1, float64(probed)+float64(c.Explained)/4)
	probedPerGame := min(positionsPerGame, math.Sqrt(halfInformed*importance*game/probe))
	probePositions := func(games int) int { return max(fewestProbePositions, int(probedPerGame*float64(earlierGames+games))) }
	position := (heldOutScores+float64(min(1, c.Explained)))*score + secondsPerPosition
	cost := func(games int) float64 {
		return fixed + float64(games)*game + float64(positionsPerGame*(earlierGames+games))*position + float64(probePositions(games))*probe
	}
	r.Games = fewestGames
	for step := 1 << 24; step > 0; step /= 2 {
		if cost(r.Games+step) <= seconds {
			r.Games += step
		}
	}
	r.ProbePositions = probePositions(r.Games)
	return r, cost(r.Games)
}
