// The numbers of an initialiser.

package lexer

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Literal is a number in a source, with its sign.
type Literal struct {
	// Start and End are offsets in the file.
	Start, End, Line int
	Value            float64
	// Decimals is how many places a new value is written with, and 0 for an integer.
	Decimals int
	// Range is what its type can hold, as far as that is known.
	Range
	// Row counts the innermost brackets of its initialiser from 0, so that the two numbers of S(mg, eg) share one.
	Row int
	// Operand marks one that is part of an expression, and Bits one that is written in hexadecimal or binary.
	Operand, Bits bool
}

// A Range is the least and the greatest of some values.
type Range struct{ Min, Max float64 }

// AnyInteger is the range of a number whose type is not known.
var AnyInteger = Range{math.MinInt32, math.MaxInt32}

var (
	signed8    = Range{math.MinInt8, math.MaxInt8}
	unsigned8  = Range{0, math.MaxUint8}
	signed16   = Range{math.MinInt16, math.MaxInt16}
	unsigned16 = Range{0, math.MaxUint16}
	unsigned   = Range{0, math.MaxInt32}
)

// Literals returns the numbers of an initialiser, without its subscripts, keys and sizes. It finds none
// in code, such as a lambda, nor where one is too large for an int, which makes the rest bit masks.
func (l *Language) Literals(value Tokens, limits Range) []Literal {
	if l.Zeros != Semicolon && slices.ContainsFunc(value, func(t Token) bool { return t.Is(";") }) {
		return nil
	}
	var literals []Literal
	row := 0
	arguments := 0 // Up to this index, numbers are arguments, whose type is not the table's.
	for i := 0; i < len(value); i++ {
		switch t := value[i]; {
		case t.Is("[") && (!l.IsList(value, i) || value.Inside(i).Has(";")), t.Is("(") && value.At(i-1).Is("sizeof", "alignof", "_Alignof", "offsetof"):
			i = value.Next(i) - 1
		case value.AfterAngles(i) > i && value.At(value.AfterAngles(i)).Is("(", "{", "::"):
			i = value.AfterAngles(i) - 1
		case t.Is("(") && l == C:
			arguments = max(arguments, value.Next(i))
		case t.Is(")", "]", "}") && len(literals) > 0:
			row = literals[len(literals)-1].Row + 1
		case t.Kind == Number && (l == C || !value.At(i+1).Is(":")):
			literal, ok := literalAt(value, i)
			if math.Abs(literal.Value) > math.MaxInt32 {
				return nil
			} else if !ok {
				continue
			}
			literal.Range, literal.Row = limits, row
			if i < arguments || literal.Value < limits.Min || literal.Value > limits.Max {
				literal.Range = AnyInteger
			}
			if strings.ContainsAny(Suffix(t.Text), "uU") {
				literal.Min = min(0, literal.Value)
			}
			literals = append(literals, literal)
		}
	}
	return withPrecision(literals)
}

// IsList reports whether the square bracket at i opens a list, and not a subscript or the size in a type.
func (l *Language) IsList(ts Tokens, i int) bool {
	if l == C || l.NameFirst {
		return false
	}
	before, after := ts.At(i-1), ts.At(ts.Next(i))
	if before.Is("]", ")") || before.Kind == Word && !before.Is("in", "of", "return", "new") {
		return false
	}
	isType := (after.Kind == Word || after.Is("[")) && after.Line == ts[i].Line && ts[i].Span <= 2
	return !isType
}

var suffixPattern = regexp.MustCompile(`(?i)(_?[iuf](8|16|32|64|128|size)|[ulfdm]+)$`)

func isBits(digits string) bool {
	return len(digits) > 2 && digits[0] == '0' && strings.ContainsRune("xXbB", rune(digits[1]))
}

// Suffix returns the end of a number that gives its type, such as "f" or "_i32".
func Suffix(number string) string {
	if isBits(number) {
		return number[len(strings.TrimRight(number, "uUlL")):]
	}
	return suffixPattern.FindString(number)
}

// literalAt reads the number at i with its sign. One with an exponent could not be written back in its own style.
func literalAt(ts Tokens, i int) (Literal, bool) {
	t := ts[i]
	digits := strings.NewReplacer("'", "", "_", "").Replace(strings.TrimSuffix(t.Text, Suffix(t.Text)))
	literal := Literal{Start: t.Start, End: t.End(), Line: t.Line, Bits: isBits(digits)}
	_, fraction, hasPoint := strings.Cut(digits, ".")
	if hasPoint || !literal.Bits && strings.ContainsAny(Suffix(t.Text), "fFdD") {
		value, err := strconv.ParseFloat(digits, 64)
		if err != nil || strings.ContainsAny(digits, "eEpP") {
			return Literal{}, false
		}
		literal.Value, literal.Decimals = value, max(1, len(fraction))
	} else {
		value, err := strconv.ParseUint(digits, 0, 64)
		if err != nil {
			return Literal{}, false
		}
		literal.Value = float64(value)
	}
	before := ts.At(i - 1)
	if earlier := ts.At(i - 2); before.Is("-", "+") && before.Line == t.Line && earlier.Kind == Punctuation && !earlier.Is(")", "]", "}") {
		literal.Start = before.Start
		if before.Is("-") {
			literal.Value = 0 - literal.Value // which, unlike negation, never gives -0
		}
		before = earlier
	}
	literal.Operand = !before.Is("", ",", "(", "[", "{", ":", "=", ")") || !ts.At(i+1).Is("", ",", ")", "]", "}", "as")
	return literal, true
}

// withPrecision gives the fractions of a table four significant digits of its largest, since 0.5 does not
// mean that tenths are enough. It leaves out those that would then not fit an int without their point.
func withPrecision(literals []Literal) []Literal {
	const mostDecimals = 6
	largest := 0.0
	for _, l := range literals {
		largest = max(largest, math.Abs(l.Value))
	}
	places := 3
	if largest > 0 {
		places = min(3-int(math.Floor(math.Log10(largest))), mostDecimals)
	}
	for i := range literals {
		if l := &literals[i]; l.Decimals > 0 {
			l.Decimals = max(l.Decimals, places)
			most := math.Floor(math.MaxInt32 / math.Pow10(l.Decimals))
			l.Range = Range{max(l.Min, -most), min(l.Max, most)}
		}
	}
	return slices.DeleteFunc(literals, func(l Literal) bool { return l.Value < l.Min || l.Value > l.Max })
}

// Ranged reads "40, 0, 100", which may go on, as the number 40 with that range.
func (l *Language) Ranged(arguments Tokens) (Literal, bool) {
	var numbers []Literal
	for len(numbers) < 3 {
		end := arguments.Find(",")
		if end < 0 {
			end = len(arguments)
		}
		found := l.Literals(arguments[:end], AnyInteger)
		if len(found) != 1 || found[0].Operand {
			return Literal{}, false
		}
		numbers = append(numbers, found[0])
		arguments = arguments[min(end+1, len(arguments)):]
	}
	literal := numbers[0]
	literal.Range = Range{numbers[1].Value, numbers[2].Value}
	return literal, literal.Min < literal.Max && literal.Min <= literal.Value && literal.Value <= literal.Max
}
