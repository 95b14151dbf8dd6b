// The tables of a set, and their shapes.

package params

import "slices"

// A Table is the parameters that share a name.
type Table struct {
	File, Name string
	// Entries holds the parameter at each index of the table, or -1 where that is fixed.
	Entries []int
	// Pairs means that its numbers come two by two, as those of S(mg, eg) do.
	Pairs bool `json:",omitempty"`
}

// Tables returns them in order.
func (s *Set) Tables() []Table {
	var tables []Table
	places := map[[2]string]int{}
	for i, p := range s.Parameters {
		at, seen := places[[2]string{p.File, p.Table}]
		if !seen {
			at = len(tables)
			places[[2]string{p.File, p.Table}] = at
			tables = append(tables, Table{File: p.File, Name: p.Table})
		}
		t := &tables[at]
		for len(t.Entries) < max(p.Size, p.Index+1) {
			t.Entries = append(t.Entries, -1)
		}
		t.Entries[p.Index] = i
	}
	for i := range tables {
		t := &tables[i]
		t.Pairs = len(t.Entries) >= 4 && !slices.ContainsFunc(t.Members(), func(j int) bool { return s.Parameters[j].Row != s.Parameters[j].Index/2 })
	}
	return tables
}

// Members returns the table's parameters.
func (t Table) Members() []int {
	return slices.DeleteFunc(slices.Clone(t.Entries), func(i int) bool { return i < 0 })
}

// Stride is the distance between two entries of the same sort.
func (t Table) Stride() int {
	if t.Pairs {
		return 2
	}
	return 1
}

// Sequences returns the runs of parameters that follow each other: a row of
// a table of rows, or the first or the second numbers of a table of pairs.
func (t Table) Sequences(s *Set) (sequences [][]int) {
	members := t.Members()
	// In a table such as {S(1), S(2)} each number has its own brackets, which are no rows.
	hasRows := !t.Pairs && s.Parameters[members[len(members)-1]].Row < len(t.Entries)/2
	for lane := range t.Stride() {
		row := -1
		for _, i := range members {
			p := s.Parameters[i]
			if p.Index%t.Stride() != lane {
				continue
			}
			if row < 0 || hasRows && p.Row != row {
				sequences = append(sequences, nil)
			}
			row = p.Row
			sequences[len(sequences)-1] = append(sequences[len(sequences)-1], i)
		}
	}
	return sequences
}
