// Package params holds the numbers that a tuner may change, whether they are constants
// in the sources, engine options or the contents of a file. Whichever they are, a Set
// starts the engine with other values, and writes the values that were found.
package params

import (
	"fmt"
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

	// These place it in a text. An option has none of them.
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
	Start int    `json:"start,omitempty"`
	End   int    `json:"end,omitempty"`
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
