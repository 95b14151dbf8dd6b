// Options that hold numbers, which are what a tuner can set.

package engineio

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A NumberOption is an option whose default is a number. Engines declare those with a fraction as strings, which have no range.
type NumberOption struct {
	Name string
	// Default is as the engine wrote it.
	Default  string
	Min, Max float64
}

// NumberOptions returns the options that hold numbers.
func (a About) NumberOptions() (options []NumberOption) {
	for _, o := range a.declared {
		if (o.kind == "spin" || o.kind == "string") && isNumber(o.fallback) {
			options = append(options, NumberOption{o.name, o.fallback, finiteOr(o.min, math.MinInt32), finiteOr(o.max, math.MaxInt32)})
		}
	}
	return options
}

func finiteOr(bound, otherwise float64) float64 {
	if math.IsInf(bound, 0) {
		return otherwise
	}
	return bound
}

// TunedOptions starts the name of a file of "name, value" lines among an engine's files. It holds options
// that another stage computes, which therefore cannot be in Settings. They are set after all others.
const TunedOptions = NamedDir + "/tuned-options"

// TunedValues returns the options that such files set. Later files win.
func TunedValues(files []recipe.File) (map[string]string, error) {
	values := map[string]string{}
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), TunedOptions) {
			continue
		}
		text, err := recipe.ReadAll(file)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			if comma := strings.LastIndex(line, ", "); comma >= 0 {
				values[line[:comma]] = strings.TrimSpace(line[comma+1:])
			}
		}
	}
	return values, nil
}

func (s *Session) setTunedOptions() error {
	values, err := TunedValues(s.files.Inputs(s.settings.Role))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		option, ok := s.protocol.about().option(name)
		if !ok {
			return fmt.Errorf("it has no option %q, which was tuned", name)
		}
		s.protocol.setOption(option, values[name])
	}
	return err
}
