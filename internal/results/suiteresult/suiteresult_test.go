package suiteresult

import "testing"

func TestTotalsTellGainsFromLosses(t *testing.T) {
	solved, missed, silent := Answer{Move: "e4", Nodes: 10, Solved: true}, Answer{Move: "a3", Nodes: 1}, Answer{Move: "a3"}
	var got Totals
	for _, pair := range [][2]Answer{{solved, missed}, {solved, silent}, {missed, solved}, {solved, solved}, {{}, missed}} {
		got.Add(Position{Candidate: pair[0], Baseline: pair[1]})
	}
	want := Totals{Positions: 5, Gained: 2, Lost: 1, Candidate: Side{Solved: 3, Nodes: 31}, Baseline: Side{Solved: 2, Nodes: 22, Unreported: 1}}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
