// Package params holds the numbers that a tuner may change, whether they are constants
// in the sources, engine options or the contents of a file. Whichever they are, a Set
// starts the engine with other values, and writes the values that were found.
package params

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"strconv"
)

// Version is the format of a Set as JSON.
const Version = 1

// A Kind is where parameters are kept. It is the configuration key that names them.
type Kind string

// The kinds.
const (
	Tables  Kind = "tables"
	Options Kind = "options"
	File    Kind = "file"
)

// A Parameter is one number.
type Parameter struct {
	// Table is the name of its constant or option. In a file it is the last name before it.
	Table string `json:"table"`
	// Index counts the numbers of its table from 0, fixed ones too.
	Index int     `json:"index"`
	Value float64 `json:"value"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
	// Decimals is how many places it is written with, and 0 for an integer.
	Decimals int `json:"decimals,omitempty"`
	// Scalar marks the only number of its table.
	Scalar bool `json:"scalar,omitempty"`

	// Ranged means that Min and Max were declared beside it, as the range to tune it in.
	Ranged bool `json:"ranged,omitempty"`
	// Order is 1 if it must not be less than the entry before it, and -1 if not greater.
	Order int `json:"order,omitempty"`
	// Tie, if set, makes it follow another, which is its counterpart for the other colour.
	Tie *Tie `json:"tie,omitempty"`
	// Skipped counts the numbers before it that the probe build reads and the set no longer has.
	Skipped int `json:"skipped,omitempty"`

	// Row is as in lexer.Literal. Size counts the numbers of a constant, fixed ones too.
	Row  int `json:"row,omitempty"`
	Size int `json:"size,omitempty"`

	// These place it in a text. An option has none of them.
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
	Start int    `json:"start,omitempty"`
	End   int    `json:"end,omitempty"`
}

// A Tie gives a parameter the change of its leader, times Sign.
type Tie struct {
	Leader int     `json:"leader"`
	Sign   float64 `json:"sign"`
}

// Name is what the configuration calls it: "TEMPO" or "VALUE[3]".
func (p Parameter) Name() string {
	if p.Scalar {
		return p.Table
	}
	return fmt.Sprintf("%s[%d]", p.Table, p.Index)
}

// Unit is the least change that can be written.
func (p Parameter) Unit() float64 { return math.Pow10(-p.Decimals) }

// Round returns the nearest value that it can have.
func (p Parameter) Round(value float64) float64 {
	scale := math.Pow10(p.Decimals)
	return math.Round(min(max(value, p.Min), p.Max)*scale)/scale + 0 // The sum makes -0 into 0.
}

// Format writes the nearest value that it can have.
func (p Parameter) Format(value float64) string {
	return strconv.FormatFloat(p.Round(value), 'f', p.Decimals, 64)
}

// A Set is the parameters of one tune. Every list of values has one for each of them, in order.
type Set struct {
	Version    int         `json:"version"`
	Kind       Kind        `json:"kind"`
	Parameters []Parameter `json:"parameters"`
	// Texts holds the files that they stand in, by name.
	Texts map[string][]byte `json:"texts,omitempty"`
	// Originals holds those of them that were written otherwise, with a table of zeros in shorthand.
	Originals map[string][]byte `json:"originals,omitempty"`
	// Found means that nobody named the tables, so that one which gives trouble may be left out.
	Found bool `json:"found,omitempty"`
	// Rebuilt means that each list of values takes a build of the patched sources, which Build describes.
	// Otherwise the tables' probe build reads its values as it starts.
	Rebuilt bool            `json:"rebuilt,omitempty"`
	Build   json.RawMessage `json:"build,omitempty"`
}

// Written returns the values as they are written: rounded, and with each tied parameter following its leader.
func (s *Set) Written(values []float64) []float64 {
	written := make([]float64, len(values))
	for i, p := range s.Parameters {
		written[i] = p.Round(values[i])
		if p.Tie != nil {
			leader := s.Parameters[p.Tie.Leader]
			written[i] = p.Round(p.Value + p.Tie.Sign*(leader.Round(values[p.Tie.Leader])-leader.Value))
		}
	}
	return written
}

// Join ties a follower to a leader, whose range it narrows to what both can have.
func (s *Set) Join(follower int, tie Tie) {
	f, leader := &s.Parameters[follower], &s.Parameters[tie.Leader]
	f.Tie = &tie
	low, high := tie.Sign*(f.Min-f.Value), tie.Sign*(f.Max-f.Value)
	leader.Min, leader.Max = max(leader.Min, leader.Value+min(low, high)), min(leader.Max, leader.Value+max(low, high))
}

// Keep takes out the other parameters and their texts. A tied parameter must stay or go with its leader.
func (s *Set) Keep(wanted func(Parameter) bool) {
	var kept []Parameter
	places, files := make([]int, len(s.Parameters)), map[string]bool{}
	for i, p := range s.Parameters {
		if wanted(p) {
			p.Skipped += i - len(kept)
			places[i], files[p.File] = len(kept), true
			kept = append(kept, p)
		}
	}
	for i, p := range kept {
		if p.Tie != nil {
			kept[i].Tie = &Tie{places[p.Tie.Leader], p.Tie.Sign}
		}
	}
	s.Parameters = kept
	maps.DeleteFunc(s.Texts, func(name string, _ []byte) bool { return !files[name] })
	maps.DeleteFunc(s.Originals, func(name string, _ []byte) bool { return !files[name] })
}

// Renumber makes the set one for a probe build that reads just these parameters.
func (s *Set) Renumber() {
	for i := range s.Parameters {
		s.Parameters[i].Skipped = 0
	}
}

// Values returns those that the parameters have now.
func (s *Set) Values() []float64 {
	values := make([]float64, len(s.Parameters))
	for i, p := range s.Parameters {
		values[i] = p.Value
	}
	return values
}

// The outputs in which a stage gives an engine other values.
const (
	// PatchOutput is for tables and files, and ValuesOutput for options.
	PatchOutput  = "patch"
	ValuesOutput = "values"
	// TunedFolder holds each of the Texts with its new values, or else OptionsFile.
	TunedFolder = "tuned"
	OptionsFile = "options"
)
