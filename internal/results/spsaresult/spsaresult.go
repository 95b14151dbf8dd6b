// Package spsaresult defines spsa.json.
package spsaresult

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
)

// Version is that of the format.
const Version = 1

// A Result is a finished tune.
type Result struct {
	Version    int    `json:"version"`
	Engine     string `json:"engine"`
	Limit      string `json:"limit"`
	Iterations int    `json:"iterations"`
	Pairs      int    `json:"pairs"` // in each iteration
	Forfeits   int    `json:"forfeits"`

	Parameters []Parameter `json:"parameters"`
	// Steps has an entry for each iteration or, where that would be too many, for each run of them.
	Steps []Step `json:"steps"`
}

// A Step is the games since the one before, as the plus side saw them.
type Step struct {
	Iteration int `json:"iteration"` // the last that it covers, from 1
	Wins      int `json:"wins"`
	Draws     int `json:"draws"`
	Losses    int `json:"losses"`
}

// A Parameter is a change, and how it came about.
type Parameter struct {
	Name string `json:"name"`
	tuneresult.Change
	// StdError is the standard deviation of the change that chance alone would have made.
	StdError float64 `json:"std_error"`
	Min      float64 `json:"min"`
	Max      float64 `json:"max"`
	CEnd     float64 `json:"c_end"`
	REnd     float64 `json:"r_end"`
	// History holds its real value at the start, and after each step.
	History []float64 `json:"history"`
}

// Moved returns how far it has gone, in standard errors.
func (p Parameter) Moved() float64 {
	if p.StdError == 0 || len(p.History) == 0 {
		return 0
	}
	return math.Abs(p.History[len(p.History)-1]-p.History[0]) / p.StdError
}

// Games returns how many were played.
func (r *Result) Games() int { return 2 * r.Pairs * r.Iterations }

// GateFlags returns the flags of a gate that tests the tune at its own limit. A node limit
// gets equal time, since search parameters can make a node slower, which the tune cannot see.
func (r *Result) GateFlags() []string {
	var flags []string
	for part := range strings.SplitSeq(r.Limit, ", ") {
		key, value, _ := strings.Cut(part, " ")
		if key == "soft_nodes" { // It has no flag.
			flags = append(flags, "--set", "gate.soft_nodes="+value)
		} else {
			flags = append(flags, "--"+key, value)
		}
	}
	if len(flags) == 2 && flags[0] == "--nodes" {
		flags = append(flags, "--set", "gate.equal_time=true")
	}
	return flags
}

// Clear reports whether a parameter has moved further than chance would take any of them in one tune of twenty.
func (r *Result) Clear(p Parameter) bool {
	return p.Moved() >= math.Sqrt2*math.Erfinv(1-0.05/float64(len(r.Parameters)))
}

// MostMoved returns up to n parameters, those that chance explains least first.
func (r *Result) MostMoved(n int) []Parameter {
	sorted := slices.SortedStableFunc(slices.Values(r.Parameters), func(a, b Parameter) int { return cmp.Compare(b.Moved(), a.Moved()) })
	return sorted[:min(n, len(sorted))]
}
