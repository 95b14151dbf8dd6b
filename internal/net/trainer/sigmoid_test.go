package trainer

import (
	"math"
	"testing"
)

func TestSigmoidIsAccurateAndHasTheSameBitsEverywhere(t *testing.T) {
	var bits uint64
	for i := -40_000; i <= 40_000; i++ {
		x := float64(i) / 1000
		got, want := Sigmoid(x), 1/(1+math.Exp(-x))
		if math.Abs(got-want) > 1e-15*want {
			t.Fatalf("at %g got %g, want %g", x, got, want)
		}
		bits = 31*bits + math.Float64bits(got)
	}
	if bits != 0x92473104de4fe812 {
		t.Errorf("the bits add up to %#x", bits)
	}
	if low, high := Sigmoid(math.Inf(-1)), Sigmoid(math.Inf(1)); low > 1e-300 || low < 0 || high != 1 {
		t.Errorf("it runs from %g to %g", low, high)
	}
}
