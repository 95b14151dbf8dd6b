// Turning the columns of a dump into the features of the model.

package model

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

// A feature is a sum of columns.
type feature struct {
	name         string
	white, black []int  // the columns, for each colour of defender
	leftOut      string // why it is not fitted, if that is known before the fit
	adjusts      bool   // it stands for a circumstance, and is no term of the engine's
	numbers      bool   // some row has a number here
	notNumber    error  // about the first row that has none
}

// featuresOf lists a table's features in the order of their first columns.
func featuresOf(t *study.Table, p Params, r recipe.Reporter) ([]*feature, error) {
	var features []*feature
	named := func(name string) *feature {
		i := slices.IndexFunc(features, func(f *feature) bool { return f.name == name })
		if i < 0 {
			i, features = len(features), append(features, &feature{name: name})
		}
		return features[i]
	}
	used := map[string]bool{}
	for column, name := range t.Columns {
		if study.Describes(name) {
			continue
		}
		white, black, slot := sums(name, p)
		used[slot] = true
		if why := p.omits(used, name, white, black); why != "" {
			named(name).leftOut = why
			continue
		}
		f := named(white)
		f.white = append(f.white, column)
		f = named(black)
		f.black = append(f.black, column)
	}
	for _, f := range features {
		if f.leftOut == "" {
			f.leftOut = p.omits(used, f.name, f.columns(t)...)
		}
	}
	warnUnused(r, "front_slots", p.FrontSlots, used)
	warnUnused(r, "back_slots", p.BackSlots, used)
	warnUnused(r, "exclude", p.Exclude, used)
	return features, checkIncluded(t, p)
}

// omits says why a column or a feature is left out, given the names that
// it goes by in sums. It notes the pattern that excludes it. A name spelt out in include wins over
// exclude, which has a default that the user may never have seen.
func (p Params) omits(used map[string]bool, column string, summed ...string) string {
	pattern, isExcluded := matching(p.Exclude, column)
	used[pattern] = true
	isIncluded := func(name string) bool {
		_, ok := matching(p.Include, name)
		return ok
	}
	switch {
	case column == p.BaselineCol:
		return "the baseline"
	case isExcluded && !slices.Contains(p.Include, column):
		return "in king.exclude"
	case len(p.Include) > 0 && !isIncluded(column) && !slices.ContainsFunc(summed, isIncluded):
		return kingmodel.NotIncluded
	}
	return ""
}

// checkIncluded refuses a pattern that stands for nothing, since the fit would be another than was meant.
func checkIncluded(t *study.Table, p Params) error {
	var names []string
	for _, column := range t.Columns {
		if white, black, _ := sums(column, p); !study.Describes(column) {
			names = append(names, column, white, black)
		}
	}
	for _, pattern := range p.Include {
		if !slices.ContainsFunc(names, func(name string) bool {
			_, ok := matching([]string{pattern}, name)
			return ok
		}) {
			return fmt.Errorf("king.include names %q, which is no feature of %s%s", pattern, t.Name(), suggest.Hint(pattern, names))
		}
	}
	return nil
}

// sums returns the feature that a column adds to for each colour, and the ring
// slot that it belongs to, if any.
func sums(column string, p Params) (white, black, slot string) {
	for i, slot := range slices.Concat(p.FrontSlots, p.BackSlots) {
		rest, ok := strings.CutPrefix(column, slot)
		if !ok || rest != "" && rest[0] != '_' {
			continue
		}
		white, black = "front"+rest, "back"+rest
		if i >= len(p.FrontSlots) {
			white, black = black, white
		}
		if !p.MirrorSlots {
			black = white
		}
		return white, black, slot
	}
	return column, column, ""
}

func matching(patterns []string, name string) (pattern string, ok bool) {
	for _, pattern := range patterns {
		if ok, _ := path.Match(pattern, name); ok { // Validate has refused bad patterns.
			return pattern, true
		}
	}
	return "", false
}

func warnUnused(r recipe.Reporter, key string, names []string, used map[string]bool) {
	unused := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return used[name] })
	if len(unused) > 0 {
		r.Warn("king.%s names %s, which no column matches: correct it, or set it to []", key, strings.Join(unused, ", "))
	}
}

// columns names what the feature is a sum of.
func (f *feature) columns(t *study.Table) (names []string) {
	for _, column := range slices.Concat(f.white, f.black) {
		names = append(names, t.Columns[column])
	}
	return names
}

// value adds up the feature's columns in a row. A cell that is no number is not
// yet an error, because a user's file may have whole columns of text.
func (f *feature) value(t *study.Table, row *study.Row) (sum float64) {
	columns := f.white
	if row.Black {
		columns = f.black
	}
	for _, column := range columns {
		if value, ok := t.Parse(row.Cells[column]); ok {
			sum, f.numbers = sum+value, true
		} else if f.notNumber == nil {
			_, f.notNumber = t.Number(row, column)
		}
	}
	return sum
}
