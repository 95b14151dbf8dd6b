// From an engine's parameters, and the lines that describe some of them, to variables.

package spsa

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

const (
	// rangeSteps is how many times c_end goes into a range by default, as in Stockfish.
	rangeSteps = 20
	// looseRange is how many times wider than its value calls for an option's range may be, and still be meant.
	looseRange = 10
	// reachOfZero is how far from 0 an integer may go when nothing says how large it should be.
	reachOfZero = 10
	mostPlaces  = 12
)

// Variables returns one for each parameter of the set, whose Decimals it changes to suit.
// Those that no line describes get their range from their value, and the learning rate rEnd.
func Variables(set *params.Set, lines []Line, rEnd float64, warn func(format string, args ...any)) ([]Variable, error) {
	variables, sizes := make([]Variable, len(set.Parameters)), meanSizes(set)
	for i, p := range set.Parameters {
		low, high := usualRange(set, p, sizes[i])
		variables[i] = Variable{Integer: p.Decimals == 0, Start: p.Value, Min: low, Max: high, CEnd: (high - low) / rangeSteps, REnd: rEnd}
		if !isFree(set, p) {
			variables[i] = Variable{Start: p.Value, Min: p.Value, Max: p.Value, CEnd: 1}
		}
	}
	if !slices.ContainsFunc(set.Parameters, func(p params.Parameter) bool { return isFree(set, p) }) {
		return nil, errors.New("every chosen number is held still, so there is nothing to tune: choose those of both colours")
	}
	var errs []error
	find := finder(set)
	for _, line := range lines {
		found, err := find(line.Name)
		for _, i := range found {
			if !isFree(set, set.Parameters[i]) {
				continue
			}
			if variables[i], err = line.variable(set.Kind, set.Parameters[i], len(found) == 1, warn); err != nil {
				break
			}
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("params: %w", err))
		}
	}
	for i, v := range variables {
		switch p := &set.Parameters[i]; {
		case !isFree(set, *p):
		case v.Min >= v.Max && len(errs) == 0:
			return nil, fmt.Errorf("%s can only be %g, so there is nothing to tune: add it to fixed", p.Name(), v.Start)
		case set.Kind == params.Tables: // A probe build has been compiled for their places.
		case v.Integer:
			p.Decimals = 0
		default: // Enough to write a hundredth of a perturbation.
			p.Decimals = min(max(p.Decimals, 2-int(math.Floor(math.Log10(v.CEnd))), 1), mostPlaces)
		}
	}
	for i, p := range set.Parameters {
		if p.Tie != nil && set.Kind != params.Tables {
			set.Parameters[i].Decimals = set.Parameters[p.Tie.Leader].Decimals
		}
	}
	return variables, errors.Join(errs...)
}

// isFree is false for a number that follows its counterpart of the other colour, or is held still for want of one. Its variable never moves.
func isFree(set *params.Set, p params.Parameter) bool {
	return p.Tie == nil && (p.Min < p.Max || set.Kind == params.Options)
}

// Mirrored describes a number that starts elsewhere, and moves by sign times as much as v.
func (v Variable) Mirrored(start, sign float64) Variable {
	low, high := start+sign*(v.Min-v.Start), start+sign*(v.Max-v.Start)
	v.Start, v.Min, v.Max = start, min(low, high), max(low, high)
	return v
}

// usualRange runs from 0 to twice the value, which keeps its sign. A declared range serves, and
// so does an option's own unless it is only there to allow anything.
func usualRange(set *params.Set, p params.Parameter, meanSize float64) (low, high float64) {
	if p.Ranged {
		return p.Min, p.Max
	}
	low, high = min(2*p.Value, 0), max(2*p.Value, 0)
	if p.Value == 0 {
		high = 1
		if p.Decimals == 0 {
			high = max(math.Round(meanSize), reachOfZero)
		}
		low = -high
	}
	if set.Kind == params.Options && p.Max-p.Min <= looseRange*max(high-low, 2*reachOfZero) {
		return p.Min, p.Max
	}
	return max(low, p.Min), min(high, p.Max)
}

// meanSizes returns, for each parameter, that of the numbers in its table.
func meanSizes(set *params.Set) []float64 {
	sizes := make([]float64, len(set.Parameters))
	for _, table := range set.Tables() {
		members, sum := table.Members(), 0.0
		for _, i := range members {
			sum += math.Abs(set.Parameters[i].Value)
		}
		for _, i := range members {
			sizes[i] = sum / float64(len(members))
		}
	}
	return sizes
}

// finder returns a function that gives the parameters which a line describes. Every option
// that has a line is chosen by it, so one that is not in the set has been fixed.
func finder(set *params.Set) func(name string) ([]int, error) {
	byGlob := set.Finder()
	if set.Kind != params.Options {
		return byGlob.Find
	}
	options := map[string]int{}
	for i, p := range slices.Backward(set.Parameters) {
		options[strings.ToLower(p.Table)] = i
	}
	return func(name string) ([]int, error) {
		if i, ok := options[strings.ToLower(name)]; ok {
			return []int{i}, nil
		}
		found, _ := byGlob.Find(name)
		return found, nil
	}
}

// variable applies a line to a parameter. An option starts from the line's value. A number
// in a file starts from what the file says, so that a line is not outdated by its own tune.
func (l Line) variable(kind params.Kind, p params.Parameter, alone bool, warn func(string, ...any)) (Variable, error) {
	v := Variable{Integer: l.Type == Int || l.Type == "" && p.Decimals == 0, Start: p.Value, Min: max(l.Min, p.Min), Max: min(l.Max, p.Max), CEnd: l.CEnd, REnd: l.REnd}
	if v.Integer {
		v.Min, v.Max = math.Ceil(v.Min), math.Floor(v.Max)
	}
	if l.Value != nil && kind == params.Options {
		v.Start = *l.Value
	} else if l.Value != nil && *l.Value != p.Value && alone {
		warn("%s starts from %g, as %s:%d has it, and not from the %g in params", p.Name(), p.Value, p.File, p.Line, *l.Value)
	}
	switch {
	case !v.Integer && p.Decimals == 0 && (kind == params.Tables || kind == params.Options && p.Max < math.MaxInt32):
		return v, fmt.Errorf("%s is an integer to the engine, so its type must be int", p.Name())
	case v.Start < p.Min || v.Start > p.Max:
		return v, fmt.Errorf("%s starts from %g, but the engine allows only %g to %g", p.Name(), v.Start, p.Min, p.Max)
	case v.Start < v.Min || v.Start > v.Max:
		return v, fmt.Errorf("%s is %g, outside its range of %g to %g", p.Name(), v.Start, v.Min, v.Max)
	case l.Min < p.Min || l.Max > p.Max:
		warn("%s is kept from %g to %g, as the engine allows no more", p.Name(), v.Min, v.Max)
	}
	return v, nil
}
