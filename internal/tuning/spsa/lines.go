// The lines in which OpenBench and Fishtest describe parameters.

package spsa

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The types that a line may state.
const (
	Int   = "int"
	Float = "float"
)

// A Line is "name, type, value, min, max, c_end, r_end".
type Line struct {
	Name  string
	Type  string   // empty in Fishtest's lines
	Value *float64 // nil if it was left blank

	Min, Max float64
	CEnd     float64 `key:"c_end"`
	REnd     float64 `key:"r_end"`
}

// ParseLine reads one line.
func ParseLine(text string) (l Line, err error) {
	cells := strings.Split(text, ",")
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	l.Name, cells = cells[0], cells[1:]
	if len(cells) > 0 && (cells[0] == Int || cells[0] == Float || len(cells) == 6) {
		l.Type, cells = cells[0], cells[1:]
	}
	switch {
	case l.Name == "" || len(cells) != 5:
		return l, fmt.Errorf(`%q is not "name, int or float, value, min, max, c_end, r_end"`, strings.TrimSpace(text))
	case l.Type != "" && l.Type != Int && l.Type != Float:
		return l, fmt.Errorf("%s has the type %q, but must be int or float", l.Name, l.Type)
	}
	if cells[0] != "" {
		l.Value = new(float64)
	}
	for i, into := range []*float64{l.Value, &l.Min, &l.Max, &l.CEnd, &l.REnd} {
		if into == nil {
			continue
		}
		*into, err = strconv.ParseFloat(cells[i], 64)
		if err != nil || !(math.Abs(*into) < 1e15) {
			return l, fmt.Errorf("%s has the %s %q, which is not a usable number", l.Name, []string{"value", "min", "max", "c_end", "r_end"}[i], cells[i])
		}
	}
	return l, l.check()
}

func (l Line) check() error {
	const least = 1e-12
	switch {
	case l.Min >= l.Max:
		return fmt.Errorf("%s has the min %g, which must be below its max %g", l.Name, l.Min, l.Max)
	case l.Value != nil && (*l.Value < l.Min || *l.Value > l.Max):
		return fmt.Errorf("%s has the value %g, outside its range of %g to %g", l.Name, *l.Value, l.Min, l.Max)
	case l.CEnd < least || l.REnd < least:
		return fmt.Errorf("%s needs a c_end and an r_end above 0, such as %.3g and 0.002", l.Name, (l.Max-l.Min)/rangeSteps)
	}
	return nil
}

// ParseFile reads lines, apart from blank ones and those that begin with #. It names every bad one.
func ParseFile(name, text string) (lines []Line, _ error) {
	var errs []error
	for i, row := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		row = strings.TrimSpace(row)
		if row == "" || row[0] == '#' {
			continue
		}
		line, err := ParseLine(row)
		lines = append(lines, line)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s:%d: %w", name, i+1, err))
		}
	}
	if len(lines) == 0 {
		return nil, fmt.Errorf("%s describes no parameter", name)
	}
	return lines, errors.Join(errs...)
}
