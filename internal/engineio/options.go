// The values that an engine's options allow. Engines ignore any other in silence.

package engineio

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var errBadValue = errors.New("it does not allow")

// A declaredOption is an option as the engine lists it, in either protocol.
type declaredOption struct {
	// kind is UCI's word for it: spin, check, combo, string or button.
	kind     string
	fallback string // the default
	min, max float64
	choices  []string
}

var (
	uciDeclaration    = regexp.MustCompile(`^option\s+name\s+(.*?)\s+type\s+(\w+)(.*)`)
	uciChoice         = regexp.MustCompile(`\s+var\s+`)
	xboardDeclaration = regexp.MustCompile(`^(.*?) -(\w+)\s*(.*)`)
	xboardKinds       = strings.NewReplacer("slider", "spin", "file", "string", "path", "string")
)

// declared returns what the engine said of the option with exactly that name. Its kind is "" if it said nothing.
func (a *About) declared(name string) declaredOption {
	for _, line := range a.Declarations {
		if m := uciDeclaration.FindStringSubmatch(line); m != nil && m[1] == name {
			parts := uciChoice.Split(m[3], -1)
			return declaredOption{
				kind: m[2], fallback: strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(parts[0]), "default")), choices: parts[1:],
				min: numberOr(wordAfter(m[3], "min"), math.Inf(-1)), max: numberOr(wordAfter(m[3], "max"), math.Inf(1)),
			}
		}
		if m := xboardDeclaration.FindStringSubmatch(line); a.Protocol == Xboard && m != nil && m[1] == name {
			words := strings.Fields(m[3])
			option := declaredOption{
				kind: xboardKinds.Replace(m[2]), fallback: m[3], min: numberOr(wordAt(words, 1), math.Inf(-1)), max: numberOr(wordAt(words, 2), math.Inf(1)),
			}
			for choice := range strings.SplitSeq(m[3], "///") {
				option.choices = append(option.choices, strings.Trim(choice, " *")) // A star marks the default.
			}
			return option
		}
	}
	return declaredOption{}
}

// allowed returns a value as the engine spells it. If there is no such value, it says which there are.
func (o declaredOption) allowed(value string) (spelt, instead string) {
	switch o.kind {
	case "spin":
		number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		// Some engines declare a spin with fractions for the sake of SPSA.
		whole := number == math.Trunc(number) || strings.Contains(o.fallback, ".")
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

// setOption sends a configured value of the option that the engine calls name, unless the engine would ignore it.
func (s *Session) setOption(name, configured string) error {
	value, instead := s.protocol.about().declared(name).allowed(s.home.expand(configured))
	if instead != "" {
		return fmt.Errorf("%w %s = %s; that option takes %s", errBadValue, name, configured, instead)
	}
	s.protocol.setOption(name, value)
	return nil
}
