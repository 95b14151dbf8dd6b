// How the study's rows were chosen: where controls come from, and what matching did.

package report

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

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

// matching returns the rules of matching among a stage's parameters, which may have none.
func (s *stage) matching(table string) (p study.Pairing) {
	read := func(key string, into any) { _ = json.Unmarshal([]byte(s.Manifest.Params[table+"."+key]), into) }
	read("exact_cols", &p.Matching.ExactCols)
	read("radius_cols", &p.Matching.RadiusCols)
	read("max_radius", &p.MaxRadius)
	p.Matching.Radii = map[string]float64{}
	for key := range s.Manifest.Params {
		if column, ok := strings.CutPrefix(key, table+".radii."); ok {
			var radius float64
			read("radii."+column, &radius)
			p.Matching.Radii[column] = radius
		}
	}
	return p
}

// matchedColumns lists those that a model's pairs are alike in. The rules are the model's if it
// checked a user's pairs or matched again, and else those of the stage that matched, which may be nil.
func matchedColumns(model, matched *stage) []string {
	columns := slices.Concat(model.matchingColumns("matching"), model.matchingColumns("pairing"))
	if matched != nil {
		columns = append(columns, matched.matchingColumns(matched.Manifest.Section)...)
	}
	return columns
}

func (s *stage) matchingColumns(table string) []string {
	m := s.matching(table).Matching
	return slices.Concat(m.ExactCols, m.RadiusColumns())
}

func balanceOf(w *workspace, matched *stage) *balanceView {
	rules, columns := matched.matching(matched.Manifest.Section), matched.matchingColumns(matched.Manifest.Section)
	for _, name := range []string{study.Ply, study.Color} {
		if !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	features, _ := matched.input("features")
	var before, after []difference
	read := func(into *[]difference) func(*study.Table) error {
		return func(t *study.Table) (err error) {
			*into, err = differences(t, columns)
			return err
		}
	}
	if !w.scan(features.File, read(&before)) || !w.scan(matched.Manifest.Outputs[0].File, read(&after)) {
		return nil
	}
	v := &balanceView{}
	extent := []float64{-study.MaxImbalance, study.MaxImbalance}
	for i, name := range columns {
		row := balanceRow{Name: name, Rule: "not matched", Before: before[i], After: after[i]}
		if slices.Contains(rules.Matching.ExactCols, name) {
			row.Rule = "equal"
		} else if rules.Matching.Matches(name) {
			row.Rule = fmt.Sprint("within ", rules.Matching.Radius(name, rules.MaxRadius))
		}
		if name == study.Color {
			row.Name = "white"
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

// differences gives NaN for a column of text, which can be matched on but has no mean, or one that the file lacks.
func differences(t *study.Table, names []string) ([]difference, error) {
	columns := make([]int, len(names))
	for i, name := range names {
		columns[i] = t.Index(name)
	}
	balances := make([]study.Balance, len(columns))
	err := t.Each(func(t *study.Table, row *study.Row) error {
		for i, column := range columns {
			value := math.NaN()
			if names[i] == study.Color {
				value = float64(1 - row.Defender())
			} else if column >= 0 {
				if number, ok := t.Parse(row.Cells[column]); ok {
					value = number
				}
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
