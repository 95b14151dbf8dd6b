// What the sources themselves show to be no weight. Each constant that is ruled out here saves
// a build, and some, such as a table of ranks, would move the score as smoothly as a weight does.

package constants

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

// uses is how a name appears in all the sources, whatever it stands for in each.
type uses struct {
	count int
	// declarations have a type or a keyword before the name. assignments do not.
	declarations, assignments int
	// assignedIn has the folders of the assignments.
	assignedIn []string
	// asIndex is within a subscript, and entryAsIndex the same with a subscript of its own.
	asIndex, entryAsIndex bool
	// asCode is in a test of equality or a case, and asBits beside a bitwise operator.
	asCode, asBits, asDivisor bool
}

// changes reports whether the name is given a value other than its first.
func (u *uses) changes() bool { return u.assignments+min(u.declarations, 1) > 1 }

func (p *Program) noteUses(file string, language *lexer.Language, ts lexer.Tokens) {
	subscriptEnd, divisorEnd := 0, 0
	for i, t := range ts {
		if t.Is("[") && i >= subscriptEnd && !language.IsList(ts, i) {
			subscriptEnd = ts.Next(i)
		}
		if t.Is("(") && ts.At(i-1).Is("/", "/=") {
			divisorEnd = max(divisorEnd, ts.Next(i))
		}
		if t.Kind != lexer.Word {
			continue
		}
		u := p.uses[t.Text]
		if u == nil {
			u = &uses{}
			p.uses[t.Text] = u
		}
		first, end := i, i+1
		for ts.At(first-1).Is(".", "::") && ts.At(first-2).Kind == lexer.Word && i-first < 10 {
			first -= 2
		}
		for ts.At(end).Is("[") {
			end = ts.Next(end)
		}
		before, after := ts.At(first-1), ts.At(end)
		u.count++
		switch declared := before.Line == t.Line && (before.Kind == lexer.Word && !before.Is("else") || before.Is("]", ">")); {
		case declared && after.Is("=", ":", ";") || before.Is("var") || after.Is(":="):
			u.declarations++
		case after.Is("=", "+=", "-=", "|=", "^=", "++", "--") || before.Is("++", "--"):
			u.assignments++
			if folder := path.Dir(file); !slices.Contains(u.assignedIn, folder) {
				u.assignedIn = append(u.assignedIn, folder)
			}
		}
		u.asIndex = u.asIndex || i < subscriptEnd
		u.entryAsIndex = u.entryAsIndex || i < subscriptEnd && end > i+1 && !after.Is(".")
		u.asCode = u.asCode || before.Is("case", "==", "!=") || after.Is("==", "!=") || after.Is("=>") && !language.Properties
		u.asBits = u.asBits || before.Is("<<", "^", "|", "|=", "&=", "^=", "~") || after.Is("<<", "^", "|", "&") ||
			before.Is(">") && ts.At(first-2).Is(">") || before.Is("&") && ts.At(first-2).Kind == lexer.Word
		u.asDivisor = u.asDivisor || before.Is("/", "%", "/=") || i < divisorEnd
	}
}

// NoWeight says what shows that a constant is no weight of the evaluation. It is empty if only a trial can tell.
func (p *Program) NoWeight(c *Constant) string {
	// A larger number is no code or index, although a namesake may be.
	const largestCode, largestIndex = 16, 128
	u, largest := p.uses[c.Name], 0.0
	for _, l := range c.Literals {
		largest = max(largest, math.Abs(l.Value))
	}
	scalar := len(c.Literals) == 1
	switch {
	case u == nil || u.count < 2 && !c.Ranged:
		return "it is never used"
	case slices.ContainsFunc(c.Literals, func(l lexer.Literal) bool { return l.Bits }), scalar && u.asBits:
		return "it is a mask or a shift"
	case !slices.ContainsFunc(c.Literals, func(l lexer.Literal) bool { return !l.Operand }):
		return "it is worked out"
	case u.changes() && (largest == 0 && slices.Contains(u.assignedIn, path.Dir(c.File)) || c.local && scalar):
		// What only another folder assigns to may be a weight of 0, which the engine's own tuner sets.
		return "it is a variable"
	case scalar && u.asIndex && largest <= largestCode, u.entryAsIndex && largest <= largestIndex, isGeometry(c.Literals):
		return "it is an index"
	case scalar && u.asCode && largest <= largestCode:
		return "it is a code"
	case scalar && u.asDivisor:
		return "it is a divisor"
	case strings.Contains(strings.ToLower(c.Name), "phase") && len(c.Literals) < 32:
		// Nothing that can be observed tells what a piece adds to the game phase from a small weight.
		return "it sets the game phase"
	}
	return p.Rigidity(c)
}

// isGeometry reports whether a table of 64 or more lists every square, or the rank or file of each.
func isGeometry(literals []lexer.Literal) bool {
	counts := map[float64]int{}
	for _, l := range literals {
		counts[l.Value]++
	}
	each := len(literals) / len(counts)
	for value := 1; value < len(counts); value++ {
		if counts[float64(value)] != each {
			return false
		}
	}
	return len(literals) >= 64 && (len(counts) == 8 || each == 1)
}
