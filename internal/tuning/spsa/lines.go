// The lines in which OpenBench and Fishtest describe parameters.

package spsa

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/data/csvtable"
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

// columns are those of a line, in OpenBench's order.
var columns = []string{"name", "type", "value", "min", "max", "c_end", "r_end"}

// ParseLine reads one line.
func ParseLine(text string) (Line, error) { return parseCells(splitRow(text)) }

// splitRow returns the cells of a row, without the empty ones at its end. Each row is split by itself,
// since a table need have no header, and lines from several places are often pasted together.
func splitRow(row string) []string {
	// With any other separator, such as a decimal comma or a tab that lines columns up, the right one is left in the cells after the name.
	split, ok := csvtable.ParseHeader([]byte(row), func(h csvtable.Header) bool {
		return len(h.Names) > 1 && !strings.ContainsAny(h.Names[1], ";\t") && !strings.HasPrefix(h.Names[1], ",")
	})
	cells := split.Names
	if !ok {
		cells = []string{strings.TrimSpace(row)}
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func parseCells(cells []string) (l Line, err error) {
	notALine := fmt.Errorf(`%q is not "name, int or float, value, min, max, c_end, r_end"`, strings.Join(cells, ", "))
	if len(cells) < 2 {
		return l, notALine
	}
	l.Name, cells = cells[0], cells[1:]
	if kind := strings.ToLower(cells[0]); kind == Int || kind == Float || len(cells) == 6 {
		l.Type, cells = kind, cells[1:]
	}
	switch {
	case len(cells) != 5:
		return l, notALine
	case l.Name == "":
		return l, fmt.Errorf("%w, as it has no name", notALine)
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
		*into, err = parseNumber(cells[i])
		if err != nil {
			return l, fmt.Errorf("%s has the %s %q, which %w", l.Name, columns[i+2], cells[i], err)
		}
	}
	return l, l.check()
}

// groupedDigits matches a number whose comma may mark either thousands or a fraction.
var groupedDigits = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)

func parseNumber(cell string) (float64, error) {
	cell = strings.Replace(cell, "−", "-", 1)
	if groupedDigits.MatchString(cell) {
		return 0, errors.New("may have a decimal comma or one for thousands; write it with a point, or with no comma")
	}
	number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if usable := math.Abs(number) < 1e15; err != nil || !usable {
		return 0, errors.New("is not a usable number")
	}
	return number, nil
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

// ParseFile reads a table as OpenBench shows it or a spreadsheet saves it, and names every bad line.
// It passes over empty rows, comments that begin with #, a title, a row of totals, and a header, which may order the columns.
func ParseFile(name, text string) ([]Line, error) {
	var lines []Line
	var errs []error
	var order header
	for i, row := range lineEnd.Split(strings.TrimPrefix(text, "\ufeff"), -1) {
		cells := splitRow(row)
		isTitle := len(lines)+len(errs) == 0 && len(cells) == 1 && len(digits.FindAllString(row, 3)) < 3
		if len(cells) == 0 || isTitle || notData.MatchString(row) {
			continue
		}
		found, err := headerOf(cells)
		if found != nil {
			order = found
			if len(lines) == 0 {
				errs = nil // Those rows were a title.
			}
			continue
		}
		var line Line
		if strings.Count(row, `"`)%2 == 1 {
			err = errors.New("a quote is not closed; a cell cannot hold a line break")
		} else if err == nil {
			line, err = parseCells(order.arrange(cells))
		}
		switch {
		case err != nil:
			errs = append(errs, fmt.Errorf("%s:%d: %w", name, i+1, err))
		case !isTotal(line, lines):
			lines = append(lines, line)
		}
	}
	if len(lines)+len(errs) == 0 {
		return nil, fmt.Errorf(`%s describes no parameter in a line of "name, int or float, value, min, max, c_end, r_end"`, name)
	}
	return lines, errors.Join(errs...)
}

// isTotal tells a spreadsheet's row of sums from a parameter of that name.
func isTotal(l Line, above []Line) bool {
	sum := 0.0
	for _, other := range above {
		sum += other.Max
	}
	return (strings.EqualFold(l.Name, "total") || strings.EqualFold(l.Name, "sum")) && l.Type == "" && math.Abs(l.Max-sum) < 1e-6
}

var (
	lineEnd = regexp.MustCompile(`\r*\n|\r`)
	digits  = regexp.MustCompile(`[\d.]+`)
	// notData matches a comment, an empty row, the fence of a block pasted from Markdown, and Excel's note of the separator.
	notData = regexp.MustCompile("^[ \t\"]*(#|```|sep=)|^[ \t,;\"]*$")
)

// A header gives the place in a row of each of the columns, or -1. A nil one leaves rows as they are.
type header []int

// titles holds what each of the columns is called, by OpenBench, Fishtest or a person.
var titles = [][]string{
	{"name", "parameter", "param", "option"}, {"type", "datatype"}, {"value", "start", "default"},
	{"min", "minimum"}, {"max", "maximum"}, {"cend"}, {"rend"},
}

// headerOf returns nil for a row that is no header.
func headerOf(cells []string) (header, error) {
	var places header
	var missing []string
	for i, column := range columns {
		place := csvtable.Header{Names: cells}.Find(titles[i]...)
		if optional := column == "type" || column == "value"; place < 0 && !optional {
			missing = append(missing, column)
		}
		places = append(places, place)
	}
	switch {
	case len(missing) == 0:
		return places, nil
	case len(missing) <= 2:
		return nil, fmt.Errorf("the header has no column %s", strings.Join(missing, " or "))
	}
	return nil, nil
}

// arrange puts a row's cells into the order of columns.
func (h header) arrange(cells []string) []string {
	if h == nil {
		return cells
	}
	arranged := make([]string, len(h))
	for i, place := range h {
		if place >= 0 && place < len(cells) {
			arranged[i] = cells[place]
		}
	}
	return arranged
}
