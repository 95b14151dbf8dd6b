package search

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestUnitFactor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(size float64) float64 { return size * random.NormFloat64() }
	for name, c := range map[string]struct {
		before, after func(truth float64) float64
		want          float64
	}{
		"normalised":             {func(x float64) float64 { return x + noise(60) }, func(x float64) float64 { return 0.41 * (x + noise(60)) }, 1 / 0.41},
		"draws seen only before": {func(x float64) float64 { return x * float64(min(random.IntN(3), 1)) }, func(x float64) float64 { return x / 2 }, 2},
		"larger":                 {func(x float64) float64 { return x }, func(x float64) float64 { return 3 * x }, 1.0 / 3},
		"a deeper search":        {func(x float64) float64 { return x + noise(50) }, func(x float64) float64 { return 1.1 * x }, 1},
		"no old scores":          {func(float64) float64 { return 0 }, func(x float64) float64 { return x }, 1},
		"unrelated old ones":     {func(float64) float64 { return noise(900) }, func(x float64) float64 { return x }, 1},
		"tablebase scores":       {func(x float64) float64 { return x + 20000*math.Trunc(x/400) }, func(x float64) float64 { return x / 2 }, 2},
		"an engine of zeroes":    {func(x float64) float64 { return x }, func(float64) float64 { return 0 }, 1},
	} {
		var before, after []int
		for range mostCompared {
			truth := noise(200)
			before, after = append(before, int(c.before(truth))), append(after, int(c.after(truth)))
		}
		if got := unitFactor(before, after); math.Abs(got/c.want-1) > 0.03 {
			t.Errorf("%s: the factor is %g, want %g", name, got, c.want)
		}
	}
}
