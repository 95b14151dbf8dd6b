// What makes a fair pair, and the checks that the pairs in a file are fair.

package study

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// MaxImbalance is the standardised mean difference under which two groups count as alike.
const MaxImbalance = 0.1

// Matching names the columns on which a control has to resemble its positive.
type Matching struct {
	ExactCols  []string `key:"exact_cols" default:"minorsathome" help:"Columns that must be equal in a pair."`
	RadiusCols []string `key:"radius_cols" default:"attackerarmyscaler" help:"Columns that may differ in a pair by up to max_radius."`

	Radii map[string]float64 `key:"radii" help:"Columns that may differ in a pair by a radius of their own, as in { ply = 10 }."`
}

// Validate refuses a radius that nothing could meet.
func (m Matching) Validate() error {
	for _, name := range m.RadiusColumns() {
		if m.Radii[name] < 0 {
			return fmt.Errorf("radii gives %s the radius %g, but it must be at least 0", name, m.Radii[name])
		}
	}
	return nil
}

// RadiusColumns returns the names of all columns that may differ a little.
func (m Matching) RadiusColumns() []string {
	own := slices.DeleteFunc(slices.Sorted(maps.Keys(m.Radii)), func(name string) bool { return slices.Contains(m.RadiusCols, name) })
	return slices.Concat(m.RadiusCols, own)
}

// Radius returns by how much one of those may differ.
func (m Matching) Radius(column string, maxRadius int) float64 {
	if radius, own := m.Radii[column]; own {
		return radius
	}
	return float64(maxRadius)
}

// Matches reports whether pairs are made alike in a column.
func (m Matching) Matches(column string) bool {
	return slices.Contains(m.ExactCols, column) || slices.Contains(m.RadiusColumns(), column)
}

// Pairing is all that decides which kings may be a pair.
type Pairing struct {
	Matching  Matching `key:",inline"`
	MaxRadius int      `key:"max_radius"`
}

// Find returns the numbers of the exact and of the radius columns in a table.
func (m Matching) Find(t *Table) (exact, radius []int, err error) {
	if exact, err = t.Find("exact_cols", m.ExactCols...); err != nil {
		return nil, nil, err
	}
	if _, err = t.Find("radius_cols", m.RadiusCols...); err != nil {
		return nil, nil, err
	}
	radius, err = t.Find("radii", m.RadiusColumns()...)
	return exact, radius, err
}

// Key joins a row's cells in the given columns, so that equal values give equal
// keys even where one is written 1 and the other 1.0.
func (t *Table) Key(row *Row, columns []int) string {
	var key []byte
	for _, column := range columns {
		if value, ok := t.Parse(row.Cells[column]); ok {
			key = fmt.Appendf(key, "%g,", value+0)
		} else {
			key = fmt.Appendf(key, "%q,", row.Cells[column])
		}
	}
	return string(key)
}

// A Balance compares one column's values among controls and among positives.
type Balance struct{ controls, positives moments }

type moments struct{ n, mean, squares float64 }

// Add counts one row's value.
func (b *Balance) Add(mated bool, value float64) {
	m := &b.controls
	if mated {
		m = &b.positives
	}
	m.n++
	step := value - m.mean
	m.mean += step / m.n
	m.squares += step * (value - m.mean)
}

// Means returns the mean of each group.
func (b *Balance) Means() (controls, positives float64) { return b.controls.mean, b.positives.mean }

// Difference returns the positives' mean less the controls', in pooled standard
// deviations. It is infinite if the groups are constant and unequal.
func (b *Balance) Difference() float64 {
	if b.positives.mean == b.controls.mean {
		return 0
	}
	variance := (b.controls.squares/max(b.controls.n-1, 1) + b.positives.squares/max(b.positives.n-1, 1)) / 2
	return (b.positives.mean - b.controls.mean) / math.Sqrt(variance)
}

// PairChecks checks that the two rows of each pair are alike.
type PairChecks struct {
	matching      Matching
	exact, radius []int
	waiting       map[string]string // pair id to the exact columns of its first row
	unequal       faults
	balance       []Balance
}

// NewPairChecks returns checks for rows of t.
func NewPairChecks(t *Table, matching Matching) (*PairChecks, error) {
	exact, radius, err := matching.Find(t)
	return &PairChecks{
		matching: matching, exact: exact, radius: radius,
		waiting: map[string]string{}, balance: make([]Balance, len(radius)),
	}, err
}

// Add checks one row of the named pair.
func (c *PairChecks) Add(t *Table, row *Row, pair string) error {
	key := t.Key(row, c.exact)
	if first, ok := c.waiting[pair]; !ok {
		c.waiting[strings.Clone(pair)] = key
	} else if delete(c.waiting, pair); first != key {
		c.unequal.add(t, row)
	}
	for i, column := range c.radius {
		value, err := t.Number(row, column)
		if err != nil {
			return err
		}
		c.balance[i].Add(row.Mated, value)
	}
	return nil
}

// Record gives the outcomes, and reports whether none failed.
func (c *PairChecks) Record(r recipe.Reporter) bool {
	ok := len(c.exact) == 0 || c.unequal.record(r, "exact_columns", recipe.Fail,
		"every pair is equal in "+strings.Join(c.matching.ExactCols, ", "),
		"%d pairs differ in king.exact_cols, the first at %s: match them again, or change that key")
	if len(c.radius) == 0 {
		return ok
	}
	sizes := make([]float64, len(c.balance))
	for i := range sizes {
		sizes[i] = math.Abs(c.balance[i].Difference())
	}
	worst := slices.Index(sizes, slices.Max(sizes))
	detail := fmt.Sprintf("the standardised mean difference of %s is %.3f", c.matching.RadiusColumns()[worst], sizes[worst])
	if sizes[worst] < MaxImbalance {
		r.Check("radius_balance", recipe.Pass, detail)
	} else {
		r.Check("radius_balance", recipe.Warn, fmt.Sprintf(
			"%s, not under %g: give it a smaller radius in king.radii, or lower king.max_radius", detail, MaxImbalance))
	}
	return ok
}
