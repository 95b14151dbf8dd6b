// Regular expressions that are tried on every line of an engine's output.

package engineio

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// A pattern spares its expression the lines that cannot match. Package regexp
// does that only for an expression that starts with plain text.
type pattern struct {
	*regexp.Regexp
	// Each match holds one of the clues, if there are any. They are in lower case.
	clues []string
}

func compilePattern(expression string) (pattern, error) {
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return pattern{}, err
	}
	parsed, err := syntax.Parse(expression, syntax.Perl)
	return pattern{compiled, cluesOf(parsed)}, err
}

func cluesOf(re *syntax.Regexp) (clues []string) {
	switch re.Op {
	case syntax.OpLiteral:
		if slices.Max(re.Rune) <= unicode.MaxASCII {
			return []string{strings.ToLower(string(re.Rune))}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return cluesOf(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if other := cluesOf(sub); shortest(other) > shortest(clues) {
				clues = other
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			some := cluesOf(sub)
			if some == nil {
				return nil
			}
			clues = append(clues, some...)
		}
	default:
	}
	return clues
}

func shortest(clues []string) int {
	if clues == nil {
		return 0
	}
	return len(slices.MinFunc(clues, func(a, b string) int { return len(a) - len(b) }))
}

// mayMatch takes a line in lower case.
func (p pattern) mayMatch(lower string) bool {
	return p.clues == nil || slices.ContainsFunc(p.clues, func(clue string) bool { return strings.Contains(lower, clue) })
}
