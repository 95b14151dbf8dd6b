package report

import (
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/internal/results/suiteresult"
)

func TestManyGainsHideNoLoss(t *testing.T) {
	solved := suiteresult.Answer{Solved: true}
	var p page
	p.addSuite(suiteView{Result: suiteresult.Result{Suites: []suiteresult.Suite{
		{Name: "easy", Positions: slices.Repeat([]suiteresult.Position{{Candidate: solved}}, 150)},
		{Name: "hard", Positions: []suiteresult.Position{{}, {Baseline: solved}}},
	}}})
	if v := p.Suites[0]; !v.Changed[0].Lost() || v.Changed[0].Suite != "hard" || len(v.Changed) != 101 || v.MoreChanged != 50 {
		t.Errorf("%d are listed and %d are not; the first is %+v", len(v.Changed), v.MoreChanged, v.Changed[0])
	}
}
