package loss

import (
	"math/rand/v2"
	"testing"
)

// Two evaluations that are equally good, but differ by the same amount all through each game, must seldom be told apart.
func TestTheIntervalAllowsForGames(t *testing.T) {
	const trials, games, perGame = 400, 200, 30
	random, apart := rand.New(rand.NewPCG(1, 1)), 0
	for range trials {
		var pairs []pair
		for range games {
			candidate, baseline := random.Float64(), random.Float64()
			for range perGame {
				pairs = append(pairs, pair{len(pairs), candidate, baseline, true})
			}
		}
		if c := summarise(pairs, runLength(len(pairs))); *c.Lower95 > 0 || *c.Upper95 < 0 {
			apart++
		}
	}
	if apart < trials/100 || apart > trials*8/100 {
		t.Errorf("%d of %d intervals leave out 0", apart, trials)
	}
}
