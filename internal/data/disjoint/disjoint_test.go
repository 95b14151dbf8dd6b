package disjoint

import (
	"math/rand/v2"
	"testing"
)

func TestSetsAgreeWithRelabelling(t *testing.T) {
	const n = 50
	random := rand.New(rand.NewPCG(1, 2))
	sets, labels := New(n), []int32(New(n))
	for range 60 {
		a, b := random.Int32N(n), random.Int32N(n)
		sets.Join(a, b)
		low, high := min(labels[a], labels[b]), max(labels[a], labels[b])
		for i := range labels {
			if labels[i] == high {
				labels[i] = low
			}
			if got := sets.First(int32(i)); got != labels[i] {
				t.Fatalf("after joining %d and %d, the set of %d starts at %d, want %d", a, b, i, got, labels[i])
			}
		}
	}
}
