// Options that hold numbers, which are what a tuner can set.

package engineio

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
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

var (
	uciNumber    = regexp.MustCompile(`^option\s+name\s+(.*?)\s+type\s+(?:spin|string)\s+(.*)`)
	xboardNumber = regexp.MustCompile(`^(.*?) -(?:spin|slider|string)\s+(\S+)(?:\s+(\S+)\s+(\S+))?\s*$`)
)

// NumberOptions picks the options that hold numbers out of an engine's declarations, in either protocol.
func NumberOptions(declarations []string) []NumberOption {
	var options []NumberOption
	for _, line := range declarations {
		var name, value, least, most string
		if m := uciNumber.FindStringSubmatch(line); m != nil {
			name, value, least, most = m[1], wordAfter(m[2], "default"), wordAfter(m[2], "min"), wordAfter(m[2], "max")
		} else if m := xboardNumber.FindStringSubmatch(line); m != nil {
			name, value, least, most = m[1], m[2], m[3], m[4]
		}
		if !math.IsNaN(numberOr(value, math.NaN())) {
			options = append(options, NumberOption{name, value, numberOr(least, math.MinInt32), numberOr(most, math.MaxInt32)})
		}
	}
	return options
}

func wordAfter(text, key string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if word == key {
			return wordAt(words, i+1)
		}
	}
	return ""
}

func numberOr(word string, otherwise float64) float64 {
	if n, err := strconv.ParseFloat(word, 64); err == nil && !math.IsInf(n, 0) {
		return n
	}
	return otherwise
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
		exact, ok := findOption(s.protocol.about().Options, name)
		if !ok {
			return fmt.Errorf("it has no option %q, which was tuned", name)
		}
		s.protocol.setOption(exact, values[name])
	}
	return err
}
