// The integer literals of an initialiser.

package csource

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Literal is an integer in a source, with its sign.
type Literal struct {
	// Start and End are offsets in the file.
	Start, End, Line int
	Value            int
	// Min and Max are what its type can hold, as far as that is known.
	Min, Max int
}

type valueRange struct{ min, max int }

var anyInteger = valueRange{math.MinInt32, math.MaxInt32}

func narrowRange(typeName string) (_ valueRange, known bool) {
	switch typeName {
	case "bool":
		return valueRange{0, 1}, true
	case "int8_t", "char":
		return valueRange{math.MinInt8, math.MaxInt8}, true
	case "uint8_t":
		return valueRange{0, math.MaxUint8}, true
	case "int16_t", "short":
		return valueRange{math.MinInt16, math.MaxInt16}, true
	case "uint16_t":
		return valueRange{0, math.MaxUint16}, true
	case "uint32_t", "uint64_t", "size_t":
		return valueRange{0, math.MaxInt32}, true
	}
	return valueRange{}, false
}

// rangeOf follows typedefs, of which it knows those that were read before.
func (p *Program) rangeOf(specifiers tokens, depth int) valueRange {
	r := anyInteger
	if specifiers.has("{") {
		return r
	}
	for _, t := range specifiers {
		if narrow, ok := narrowRange(t.text); ok {
			r = narrow
		} else if alias, ok := p.aliases[t.text]; ok && depth < 8 {
			r = p.rangeOf(alias, depth+1)
		}
	}
	if specifiers.has("unsigned") && r.min < 0 {
		r = valueRange{0, int(min(int64(r.max)*2+1, math.MaxInt32))}
	}
	return r
}

// literalsOf leaves out subscripts, designators and sizes. It finds none in code, such
// as a lambda, nor where one is too large for an int, which makes the rest bit masks.
func literalsOf(value tokens, limits valueRange) (literals []Literal) {
	if slices.ContainsFunc(value, func(t token) bool { return t.is(";") }) {
		return nil
	}
	parenthesised := 0 // up to this index, literals are arguments and not elements
	for i := 0; i < len(value); i++ {
		switch t := value[i]; {
		case t.is("["), t.is("(") && value.at(i-1).is("sizeof", "alignof", "_Alignof", "offsetof"):
			i = value.next(i) - 1
		case value.afterAngles(i) > i && value.at(value.afterAngles(i)).is("(", "{", "::"):
			i = value.afterAngles(i) - 1
		case t.is("("):
			parenthesised = max(parenthesised, value.next(i))
		case t.kind == number:
			n, whole := parseInteger(t.text)
			if !whole {
				continue
			} else if n > math.MaxInt32 {
				return nil
			}
			l := Literal{Start: t.start, End: t.end(), Line: t.line, Value: int(n), Min: limits.min, Max: limits.max}
			if sign, before := value.at(i-1), value.at(i-2); sign.is("-", "+") && sign.line == t.line &&
				before.kind == punctuation && !before.is(")", "]", "}") {
				l.Start = sign.start
				if sign.is("-") {
					l.Value = -l.Value
				}
			}
			if i < parenthesised || l.Value < l.Min || l.Value > l.Max {
				l.Min, l.Max = anyInteger.min, anyInteger.max
			}
			if strings.ContainsAny(t.text, "uU") {
				l.Min = min(0, l.Value)
			}
			literals = append(literals, l)
		}
	}
	return literals
}

func parseInteger(text string) (uint64, bool) {
	digits := strings.ReplaceAll(strings.TrimRight(text, "uUlL"), "'", "")
	n, err := strconv.ParseUint(digits, 0, 64)
	return n, err == nil && !strings.Contains(digits, "_")
}
