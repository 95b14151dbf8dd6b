// An engine's options, and the values that they allow. Engines ignore any other in silence.

package engineio

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

var (
	errNoOption = errors.New("it has no option")
	errBadValue = errors.New("it does not allow")
)

// A declaredOption is an option as the engine lists it, in either protocol.
type declaredOption struct {
	name string
	// kind is UCI's word for it: spin, check, combo, string or button. An xboard command that takes a value is a "command".
	kind     string
	fallback string // the default
	min, max float64
	choices  []string
	// fractions marks a spin that is declared with them, as some engines do for the sake of SPSA.
	fractions bool
}

var (
	uciDeclaration    = regexp.MustCompile(`^option\s+name\s+(.*?)\s+type\s+(\w+)(.*)`)
	uciChoice         = regexp.MustCompile(`\s+var\s+`)
	xboardDeclaration = regexp.MustCompile(`^(.*?) -(button|save|reset|check|string|spin|combo|slider|file|path)\b\s*(.*)`)
	xboardKinds       = strings.NewReplacer("slider", "spin", "file", "string", "path", "string", "save", "button", "reset", "button")
)

// addUCIOption reports whether the line declares an option.
func (a *About) addUCIOption(line string) bool {
	m := uciDeclaration.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	parts := uciChoice.Split(m[3], -1)
	option := declaredOption{
		name: m[1], kind: m[2], fallback: strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(parts[0]), "default")), choices: parts[1:],
		min: numberOr(wordAfter(m[3], "min"), math.Inf(-1)), max: numberOr(wordAfter(m[3], "max"), math.Inf(1)), fractions: strings.Contains(m[3], "."),
	}
	// A range may stand before a number's default, or after it.
	if value := wordAfter(m[3], "default"); isNumber(value) {
		option.fallback = value
	}
	a.addOption(option)
	return true
}

// addXboardOption takes the value of a feature "option".
func (a *About) addXboardOption(text string) {
	m := xboardDeclaration.FindStringSubmatch(text)
	if m == nil {
		return
	}
	words := strings.Fields(m[3])
	option := declaredOption{
		name: m[1], kind: xboardKinds.Replace(m[2]), fallback: m[3], fractions: strings.Contains(m[3], "."),
		min: numberOr(wordAt(words, 1), math.Inf(-1)), max: numberOr(wordAt(words, 2), math.Inf(1)),
	}
	if isNumber(wordAt(words, 0)) {
		option.fallback = words[0]
	}
	for choice := range strings.SplitSeq(m[3], "///") {
		option.choices = append(option.choices, strings.Trim(choice, " *")) // A star marks the default.
	}
	a.addOption(option)
}

func (a *About) addOption(option declaredOption) {
	a.Options, a.declared = append(a.Options, option.name), append(a.declared, option)
}

// option finds one by its name in any case, as UCI allows.
func (a *About) option(name string) (declaredOption, bool) {
	for _, option := range a.declared {
		if strings.EqualFold(option.name, name) {
			return option, true
		}
	}
	return declaredOption{}, false
}

func wordAt(words []string, i int) string {
	if i < len(words) {
		return words[i]
	}
	return ""
}

func wordAfter(text, key string) string {
	words := strings.Fields(text)
	if i := slices.Index(words, key); i >= 0 {
		return wordAt(words, i+1)
	}
	return ""
}

func numberOr(word string, otherwise float64) float64 {
	if n, err := strconv.ParseFloat(word, 64); err == nil && !math.IsInf(n, 0) {
		return n
	}
	return otherwise
}

func isNumber(word string) bool { return !math.IsNaN(numberOr(word, math.NaN())) }

// allowed returns a value as the engine spells it. If there is no such value, it says which there are.
func (o declaredOption) allowed(value string) (spelt, instead string) {
	switch o.kind {
	case "spin":
		number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		whole := number == math.Trunc(number) || o.fractions
		if err != nil || !whole || o.min <= o.max && (number < o.min || number > o.max) {
			return "", o.describeRange()
		}
	case "check":
		word := strings.NewReplacer("1", "true", "0", "false").Replace(strings.ToLower(value))
		if word != "true" && word != "false" {
			return "", "true or false"
		}
		return word, ""
	case "combo":
		i := slices.IndexFunc(o.choices, func(choice string) bool { return strings.EqualFold(strings.TrimSpace(choice), value) })
		if i >= 0 {
			return strings.TrimSpace(o.choices[i]), ""
		}
		if len(o.choices) > 0 && value != o.fallback {
			return "", "one of " + printable(strings.Join(o.choices, ", "))
		}
	}
	return value, ""
}

func (o declaredOption) describeRange() string {
	if math.IsInf(o.min, 0) || math.IsInf(o.max, 0) {
		return "a whole number"
	}
	return fmt.Sprintf("a whole number from %.0f to %.0f", o.min, o.max)
}

func (s *Session) setOptions() error {
	about := s.protocol.about()
	for _, book := range []string{"OwnBook", "Book"} {
		if option, ok := about.option(book); ok && !s.settings.HasOption(book) {
			s.protocol.setOption(option, "false")
		}
	}
	// Threads goes first, as the order in which an engine lists its options need not be safe.
	names := slices.Sorted(maps.Keys(s.settings.Options))
	if i := slices.Index(names, "Threads"); i > 0 {
		names[0], names[i] = names[i], names[0]
	}
	for _, name := range names {
		option, ok := about.option(name)
		if !ok {
			return fmt.Errorf("%w %q%s", errNoOption, name, suggest.Hint(name, about.Options))
		}
		value, instead := option.allowed(s.home.expand(s.settings.Options[name]))
		if instead != "" {
			return fmt.Errorf("%w %s = %s; that option takes %s", errBadValue, option.name, s.settings.Options[name], instead)
		}
		s.protocol.setOption(option, value)
	}
	return s.setTunedOptions()
}
