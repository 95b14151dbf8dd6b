package stats

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/kingmaker/kingmaker/internal/data/records"
)

func TestTheScaleIsThatWhichMadeTheResults(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for made, want := range map[float64]float64{160: 160, 400: 400, -400: 0} {
		var o outcomes
		for range 100_000 {
			score := int16(300 * random.NormFloat64())
			var result records.Result
			for range 2 {
				if random.Float64() < 1/(1+math.Exp(-float64(score)/made)) {
					result++
				}
			}
			o.add(score, result)
		}
		if got := float64(o.scale()); math.Abs(got-want) > 0.03*want {
			t.Errorf("results that were made at %g give %g", made, got)
		}
	}
}
