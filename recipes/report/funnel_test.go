package report

import (
	"testing"

	"github.com/kingmaker/kingmaker/manifest"
)

func TestAFunnelAddsUpWhenRowsAreGames(t *testing.T) {
	m := &manifest.Manifest{Outputs: []manifest.Output{{Rows: 21}}}
	m.Counts = manifest.Counts{{Name: "positions", N: 1122}, {Name: "unscored", N: 11}, {Name: "written", N: 1111}}
	last := positionSteps(&stage{Stage: Stage{Manifest: m}})[1]
	if last.N != 1111 || last.Label != "positions written, in 21 games" || len(last.Dropped) != 1 {
		t.Errorf("the last step is %+v", last)
	}
}
