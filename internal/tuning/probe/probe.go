// Package probe measures how each parameter moves each position's static score,
// by asking the engine, and asks far less than once for each pair of them.
//
// A group's parameters are raised one after another, so that the k-th prefix has the first k raised.
// A position that scores the same under two prefixes is moved by nothing between them. Any
// other is asked about a prefix in between, and so on down to single parameters.
package probe

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
)

// An Engine scores positions under some values.
type Engine func(values []float64, positions []*chess.Position) (engineio.Scores, error)

// A Group is parameters that are probed together.
type Group struct {
	Parameters []int
	// Steps are what is added to each.
	Steps []float64
	// Splits are the prefixes to ask about, in the order of a walk that takes a range and then its two parts.
	Splits []int
	// Settled means that the members' effects do not depend on the values, so that their columns hold for good.
	Settled bool `json:"-" hash:"-"`
}

// Raised returns the values with the group's first n parameters raised.
func (g Group) Raised(values []float64, n int) []float64 {
	values = slices.Clone(values)
	for i, p := range g.Parameters[:n] {
		values[p] += g.Steps[i]
	}
	return values
}

// A Column lists the positions that a parameter's step moves, in order: for each, as varints,
// its distance from the last and its change in centipawns.
type Column []byte

// Add appends a position that lies gap after the last one, or after position 0.
func (c Column) Add(gap int, change int32) Column {
	return binary.AppendVarint(binary.AppendUvarint(c, uint64(gap)), int64(min(max(change, -math.MaxInt16), math.MaxInt16)))
}

// Next returns the first entry and the rest.
func (c Column) Next() (gap int, change int16, rest Column) {
	distance, n := binary.Uvarint(c)
	value, m := binary.Varint(c[n:])
	return int(distance), int16(value), c[n+m:]
}

// A pending position has its scores under the two prefixes that bound a range.
type pending struct{ index, low, high int32 }

type search struct {
	Group
	engine    Engine
	values    []float64
	positions []*chess.Position
	columns   []Column
}

// Probe returns a column for each parameter. base has the scores under values.
func (g Group) Probe(engine Engine, values []float64, positions []*chess.Position, base []int32) ([]Column, error) {
	s := &search{Group: g, engine: engine, values: values, positions: positions, columns: make([]Column, len(g.Parameters))}
	var all []pending
	for i, eval := range base {
		if eval != engineio.NoEval {
			all = append(all, pending{int32(i), eval, eval})
		}
	}
	if len(all) == 0 {
		return s.columns, nil
	}
	moved, _, err := s.ask(len(g.Parameters), all)
	if err == nil {
		err = s.divide(0, len(g.Parameters), g.Splits, moved)
	}
	return s.columns, err
}

// ask returns the positions that move before a prefix, and those that move after it.
func (s *search) ask(prefix int, open []pending) (before, after []pending, _ error) {
	positions := make([]*chess.Position, len(open))
	for i, p := range open {
		positions[i] = s.positions[p.index]
	}
	got, err := s.engine(s.Raised(s.values, prefix), positions)
	for i, eval := range got.Evals {
		p := open[i]
		if eval != p.low && eval != engineio.NoEval {
			before = append(before, pending{p.index, p.low, eval})
		}
		if eval != p.high && eval != engineio.NoEval {
			after = append(after, pending{p.index, eval, p.high})
		}
	}
	return before, after, err
}

func (s *search) divide(from, to int, splits []int, moved []pending) error {
	if len(moved) == 0 {
		return nil
	}
	if to-from == 1 {
		last := int32(0)
		for _, p := range moved {
			s.columns[from], last = s.columns[from].Add(int(p.index-last), p.high-p.low), p.index
		}
		return nil
	}
	middle := splits[0]
	before, after, err := s.ask(middle, moved)
	if err == nil {
		err = s.divide(from, middle, splits[1:], before)
	}
	if err == nil {
		err = s.divide(middle, to, splits[middle-from:], after)
	}
	return err
}
