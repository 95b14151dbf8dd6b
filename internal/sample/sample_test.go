package sample

import "testing"

// The sample is part of every binary and every clone.
func TestTheSampleIsSmall(t *testing.T) {
	if len(PGN) >= 2_000_000 {
		t.Errorf("the sample has %d bytes", len(PGN))
	}
}
