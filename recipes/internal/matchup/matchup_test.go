package matchup

import (
	"testing"

	"github.com/kingmaker/kingmaker/internal/engineio"
)

func TestOnlyTheFirstSidesNodesAreScaled(t *testing.T) {
	for _, c := range []struct {
		limit engineio.Limit
		ratio float64
		want  engineio.Limit
	}{
		{engineio.Limit{Nodes: 5000}, 0.2, engineio.Limit{Nodes: 1000}},
		{engineio.Limit{Nodes: 5000}, 1, engineio.Limit{Nodes: 5000}},
		{engineio.Limit{Nodes: 10}, 0.001, engineio.Limit{Nodes: 1}},
		{engineio.Limit{Nodes: 9000, SoftNodes: 1000}, 1.5, engineio.Limit{Nodes: 13500, SoftNodes: 1500}},
		{engineio.Limit{Depth: 3}, 0, engineio.Limit{Depth: 3}},
	} {
		first, second := Sides(engineio.Settings{}, engineio.Settings{}, c.limit, c.ratio)
		if first.Limit != c.want || second.Limit != c.limit {
			t.Errorf("%s at a ratio of %g gives %s to %s", c.limit, c.ratio, first.Limit, second.Limit)
		}
	}
}

// An SPRT with no set length would otherwise never end on a small set of openings.
func TestOpeningsAreUsedUpOnlyByRepeatsInARow(t *testing.T) {
	var openings Openings
	for i := range uint64(2 * mostRepeatsInARow) {
		if openings.isRepeat(i) || !openings.isRepeat(i/2) || openings.UsedUp() {
			t.Fatalf("opening %d is miscounted: %d repeats in a row", i, openings.inARow)
		}
	}
	for range mostRepeatsInARow {
		openings.isRepeat(7)
	}
	if !openings.UsedUp() {
		t.Error("the openings never run out")
	}
}
