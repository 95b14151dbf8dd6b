package terminal

import "testing"

func TestPace(t *testing.T) {
	for want, got := range map[string]string{
		"92% of 1,000 pairs, 2 pairs/s, 40.0s left": Pace("pairs", 920, 1000, 2),
		"2.5 MB, 30 kB/s": Pace("bytes", 2_500_000, 0, 30_000),
		"50% of 10 games": Pace("games", 5, 10, 0),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
