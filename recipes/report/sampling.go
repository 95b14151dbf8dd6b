// How the study's rows were chosen: where controls come from, and what matching did.

package report

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

type balanceView struct {
	Axis    axis
	Columns []balanceRow
}

type balanceRow struct {
	Name, Rule    string
	Before, After difference
	Whisker       whisker
}

// A difference compares mated kings with controls in one column.
type difference struct{ Mated, Controls, Standardised float64 }

// addSampling follows the study back to its first file.
func (v *studyView) addSampling(w *workspace) {
	var first manifest.File
	for s := v.last; s != nil && slices.Contains(studyStages, s.kind()); s = w.source(s) {
		if s.kind() == "matched" {
			v.Balance = balanceOf(w, s)
		}
		if s.kind() != "model" {
			first = s.Manifest.Outputs[0].File
		}
		if in := s.Manifest.Inputs; len(in) > 0 && in[0].Imported {
			first = in[0].File
		}
	}
	if first.Path != "" {
		w.scan(first, v.addPlaces)
	}
}

func (w *workspace) scan(file manifest.File, read func(*study.Table) error) bool {
	return w.use(file, func(f recipe.File) error { return study.ReadFile(f, read) })
}

func (v *studyView) addPlaces(t *study.Table) error {
	const bins = 20
	var places []float64
	counts := make([]int64, bins)
	err := t.Each(func(_ *study.Table, row *study.Row) error {
		if !row.Mated && row.TotalPlies > 0 {
			places = append(places, share(row.Ply, row.TotalPlies))
			counts[min(row.Ply*bins/row.TotalPlies, bins-1)]++
		}
		return nil
	})
	if err == nil && len(places) > 0 {
		slices.Sort(places)
		caption := fmt.Sprintf("%s sound kings from drawn games, with the median %.0f%% of the way through. Openings and endings are left out on purpose.",
			count(len(places)), 100*places[(len(places)-1)/2])
		v.Plots = append(v.Plots, histogram("Where controls were sampled", caption, "% of the way through the game", 0, 100/bins, counts))
	}
	return err
}

// columns returns a parameter that lists columns, or nothing if the manifest has no such parameter.
func (s *stage) columns(name string) (columns []string) {
	_ = json.Unmarshal([]byte(s.Manifest.Params[name]), &columns)
	return columns
}

// matchingColumns asks the stage that matched, or else the model, which checked a user's pairs.
func matchingColumns(matched, model *stage) []string {
	s, table := model, "matching"
	if matched != nil {
		s, table = matched, matched.Manifest.Section
	}
	return slices.Concat(s.columns(table+".exact_cols"), s.columns(table+".radius_cols"))
}

func balanceOf(w *workspace, matched *stage) *balanceView {
	exact, columns := matched.columns(matched.Manifest.Section+".exact_cols"), matchingColumns(matched, nil)
	features, _ := matched.input("features")
	var before, after []difference
	read := func(into *[]difference) func(*study.Table) error {
		return func(t *study.Table) (err error) {
			*into, err = differences(t, columns)
			return err
		}
	}
	if len(columns) == 0 || !w.scan(features.File, read(&before)) || !w.scan(matched.Manifest.Outputs[0].File, read(&after)) {
		return nil
	}
	v := &balanceView{}
	extent := []float64{-study.MaxImbalance, study.MaxImbalance}
	for i, name := range columns {
		row := balanceRow{Name: name, Rule: "equal", Before: before[i], After: after[i]}
		if i >= len(exact) {
			row.Rule = "within " + string(matched.Manifest.Params[matched.Manifest.Section+".max_radius"])
		}
		if spread := row.Before.Standardised + row.After.Standardised; !math.IsNaN(spread) && !math.IsInf(spread, 0) {
			v.Columns, extent = append(v.Columns, row), append(extent, row.Before.Standardised, row.After.Standardised)
		}
	}
	v.Axis = newAxis("", 6, extent...)
	for i, row := range v.Columns {
		now := row.After.Standardised
		v.Columns[i].Whisker = whisker{v.Axis, now, now, now, &row.Before.Standardised, tone(math.Abs(now) < study.MaxImbalance, "warn")}
	}
	return v
}

// differences gives NaN for a column of text, which can be matched on but has no mean.
func differences(t *study.Table, names []string) ([]difference, error) {
	columns, err := t.Find("exact_cols", names...)
	if err != nil {
		return nil, err
	}
	balances := make([]study.Balance, len(columns))
	err = t.Each(func(t *study.Table, row *study.Row) error {
		for i, column := range columns {
			value, ok := t.Parse(row.Cells[column])
			if !ok {
				value = math.NaN()
			}
			balances[i].Add(row.Mated, value)
		}
		return nil
	})
	found := make([]difference, len(columns))
	for i := range found {
		found[i].Controls, found[i].Mated = balances[i].Means()
		found[i].Standardised = balances[i].Difference()
	}
	return found, err
}
