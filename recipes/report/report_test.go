package report

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
	"github.com/kingmaker/kingmaker/manifest"
)

func TestAnAxisHoldsItsValuesBetweenDistinctTicks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scale := math.Pow(10, float64(rapid.IntRange(-7, 1).Draw(t, "scale")))
		var values []float64
		for _, n := range rapid.SliceOfN(rapid.IntRange(-9999, 9999), 0, 5).Draw(t, "values") {
			values = append(values, float64(n)*scale)
		}
		a := newAxis("", 5, values...)
		ticks := a.Ticks()
		if len(ticks) < 2 || len(ticks) > 8 || ticks[0].At != 0 || ticks[len(ticks)-1].At != 100 {
			t.Fatalf("the ticks are %v", ticks)
		}
		if len(slices.CompactFunc(slices.Clone(ticks), func(a, b tick) bool { return a.Text == b.Text })) < len(ticks) {
			t.Fatalf("ticks repeat in %v", ticks)
		}
		for _, value := range values {
			if slack := a.step / 1e6; value < a.low-slack || value > a.high+slack {
				t.Fatalf("%g is outside %g to %g", value, a.low, a.high)
			}
		}
	})
}

// Following the lines up from each dot has to lead to just the stages that it needs.
func TestTheDrawnLinesAreTheGraph(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var stages []*stage
		for i := range rapid.IntRange(1, 12).Draw(t, "stages") {
			s := &stage{Stage: Stage{Name: strconv.Itoa(i)}}
			for _, earlier := range stages {
				if rapid.IntRange(0, 3).Draw(t, "edge") == 0 {
					s.Needs = append(s.Needs, earlier.Name)
				}
			}
			stages = append(stages, s)
		}
		above := map[int]string{}
		for _, row := range drawGraph(stages).Rows {
			var needs []string
			for _, x := range row.From {
				needs = append(needs, above[x])
			}
			if !slices.Equal(slices.Sorted(slices.Values(needs)), slices.Sorted(slices.Values(row.Needs))) || slices.Contains(row.Through, row.Dot) {
				t.Fatalf("stage %s needs %v, but is drawn from %v at %d among %v", row.Name, row.Needs, needs, row.Dot, row.Through)
			}
			below := map[int]string{}
			for _, x := range row.Through {
				below[x] = above[x]
			}
			above = below
			if row.Onward {
				above[row.Dot] = row.Name
			}
		}
	})
}

func TestFindings(t *testing.T) {
	feature := func(name string, coefficient float64, tier kingmodel.Tier) kingmodel.Feature {
		return kingmodel.Feature{Name: name, Coefficient: coefficient, StdError: 0.1, Tier: tier, SubsetCoefficient: new(0.0)}
	}
	model := &kingmodel.Model{Features: []kingmodel.Feature{
		feature("army", 2, kingmodel.Tier1), feature("shelter", -1.5, kingmodel.Tier1), feature("files", 1, kingmodel.Tier1),
		feature("twin", 0.98, kingmodel.Tier1), feature("storm", 0.5, kingmodel.Tier3), feature("luck", 0.1, kingmodel.Noise),
		feature("holes", 0.4, kingmodel.Tier2),
	}}
	model.Features[2].PerUnit, model.Features[6].PerUnit = 1, 2
	previous := `{"version": 1, "features": [{"name": "files", "coefficient": 0.95}, {"name": "storm", "coefficient": 0.2}, {"name": "old"}]}`
	var v studyView
	v.addModel(model, &stage{Stage: Stage{Previous: []byte(previous)}}, []string{"army"})
	want := findings{
		Top: &v.Terms[2], Odds: math.Exp(1), Equals: []string{"twin"}, Lighter: []comparison{{"holes", 2.5, 0.5}}, Safer: []string{"shelter"},
		Noise: []string{"luck"}, Unstable: []string{"storm"}, Moved: []string{"storm"}, Gone: []string{"old"},
	}
	if !reflect.DeepEqual(v.Findings, want) {
		t.Errorf("got  %+v\nwant %+v", v.Findings, want)
	}
}

func TestAFunnelStopsWhereItsInputHasBeenRebuilt(t *testing.T) {
	built := func(kind string, counts ...manifest.Count) *stage {
		m := &manifest.Manifest{Code: manifest.Code{Package: "recipes/" + kind}, Outputs: []manifest.Output{{Rows: 70}}}
		m.Counts = counts
		return &stage{Stage: Stage{Name: kind, Manifest: m}}
	}
	games := built("games", manifest.Count{Name: "read", N: 4}, manifest.Count{Name: "duplicates", N: 1}, manifest.Count{Name: "kept", N: 3})
	fengen := built("fengen", manifest.Count{Name: "positions", N: 100}, manifest.Count{Name: "book", N: 30}, manifest.Count{Name: "rows", N: 70})
	fengen.Manifest.Inputs = []manifest.Input{{Role: "games", Stage: "games"}}
	w := &workspace{stages: []*stage{games, fengen}}

	const rows = "{positions 100 positions 100 []} {rows written 70 positions 70 [{book 30}]}]"
	if got := fmt.Sprint(newFunnel(w, "", fengen).Steps); got != "[{games read 4 games 100 []} {games kept 3 games 75 [{duplicates 1}]} "+rows {
		t.Errorf("the funnel is %s", got)
	}
	games.Manifest.Outputs[0].Digest[0]++
	if got := fmt.Sprint(newFunnel(w, "", fengen).Steps); got != "["+rows {
		t.Errorf("with other games, the funnel is %s", got)
	}
}
