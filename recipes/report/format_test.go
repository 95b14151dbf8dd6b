package report

import "testing"

func TestZeroHasNoSign(t *testing.T) {
	for _, c := range [][2]string{
		{signed(2, -0.004), "0.00"}, {signed(0, -0.4), "0"}, {signed(2, -0.05), "−0.05"}, {signed(0, -10), "−10"}, {signed(1, 0.5), "+0.5"},
		{percent(-0.0001), "0.0%"}, {printf("%.2f / %.2f", -0.001, -0.002), "0.00 / 0.00"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, not %s", c[0], c[1])
		}
	}
}
