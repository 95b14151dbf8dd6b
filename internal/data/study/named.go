// This file checks at once all the columns that the settings name.

package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

// Named lists columns that settings name.
type Named []NamedColumn

// A NamedColumn is a column, and the key under [king] that names it.
type NamedColumn struct{ Key, Name string }

// With adds the columns of a key.
func (n Named) With(key string, names ...string) Named {
	for _, name := range names {
		if name != "" {
			n = append(slices.Clip(n), NamedColumn{key, name})
		}
	}
	return n
}

// Named returns the columns that pairs are matched by.
func (m Matching) Named() Named {
	own := m.RadiusColumns()[len(m.RadiusCols):]
	return Named{}.With("exact_cols", m.ExactCols...).With("radius_cols", m.RadiusCols...).With("radii", own...)
}

// Check names every one that is no term among the columns, and then lists the terms.
func (n Named) Check(source string, columns []string) error {
	var faults []string
	for _, c := range n {
		if !slices.Contains(columns, c.Name) && !Describes(c.Name) {
			faults = append(faults, fmt.Sprintf("king.%s names %q, which is no column of %s%s", c.Key, c.Name, source, suggest.Hint(c.Name, columns)))
		}
	}
	if len(faults) == 0 {
		return nil
	}
	terms := slices.DeleteFunc(slices.Clone(columns), Describes)
	return fmt.Errorf("%s\nthe terms are: %s", strings.Join(faults, "\n"), strings.Join(terms, ", "))
}
