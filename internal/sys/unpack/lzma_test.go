package unpack

import "testing"

func TestXZWithAFilter(t *testing.T) {
	if got, err := readBack(t, fixture("delta.xz"), Open); got != game || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
