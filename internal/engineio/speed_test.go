package engineio

import (
	"math"
	"math/rand/v2"
	"testing"
)

// A loaded machine disturbs each round a little, and now and then one a great deal.
func TestSpeedRatiosUnderNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	measure := func(ratio float64) float64 {
		rounds := make([]float64, 20)
		for i := range rounds {
			rounds[i] = math.Log(ratio) + 0.03*random.NormFloat64()
			if random.IntN(10) == 0 {
				rounds[i] += random.NormFloat64()
			}
		}
		return speedRatio(rounds)
	}
	for range 1000 {
		if same, slow, fast := measure(1), measure(0.2), measure(1.3); same != 1 || math.Abs(slow-0.2) > 0.021 || math.Abs(fast-1.3) > 0.11 {
			t.Fatalf("the ratios 1, 0.2 and 1.3 were measured as %g, %g and %g", same, slow, fast)
		}
	}
}
