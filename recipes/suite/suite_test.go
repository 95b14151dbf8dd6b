package suite

import "testing"

func TestSignTest(t *testing.T) {
	for _, c := range []struct {
		gained, lost int
		want         float64
	}{{0, 0, 1}, {1, 0, 1}, {4, 4, 1}, {6, 0, 0.0313}, {9, 1, 0.0215}, {1, 9, 0.0215}, {60, 40, 0.0569}} {
		if got := signTest(c.gained, c.lost); got < c.want-0.00011 || got > c.want+0.00011 {
			t.Errorf("%d gained and %d lost: got %g, want %g", c.gained, c.lost, got, c.want)
		}
	}
}
