// Writing out the tables of zeros that a source gives in shorthand, so that each entry can get a value.

package constants

import (
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

// mostZeros is the size of twelve tapered piece-square tables. A larger table of zeros is a buffer.
const mostZeros = 12 * 64 * 2

// expandZeros rewrites the Files and their tokens, and reports whether any changed. Every line keeps its number.
func (p *Program) expandZeros(tokens []lexer.Tokens) (changed bool) {
	e := expander{sizes: map[string]int{}}
	for _, c := range p.Constants {
		if len(c.Literals) == 1 && !c.Literals[0].Operand {
			e.sizes[c.Name] = int(c.Literals[0].Value)
		}
	}
	for n, file := range p.Files {
		language, ts := lexer.LanguageOf(file.Name), tokens[n]
		var text strings.Builder
		done := 0
		for i, t := range ts {
			if !t.Is("=") || i+1 == len(ts) || t.Start < done {
				continue
			}
			value, expansion := e.expand(language, file.Text, ts, i)
			if len(value) == 0 || value[0].Line != value[len(value)-1].Line || p.isVariable(ts, i) {
				continue
			}
			text.WriteString(file.Text[done:value[0].Start] + expansion)
			done = value[len(value)-1].End()
		}
		if done > 0 {
			p.Files[n].Text = text.String() + file.Text[done:]
			tokens[n] = language.Tokens(p.Files[n].Text)
			changed = true
		}
	}
	return changed
}

// isVariable reports whether a word on the line before an equals sign is assigned elsewhere too.
func (p *Program) isVariable(ts lexer.Tokens, equals int) bool {
	for i := equals - 1; i >= 0 && ts[i].Line == ts[equals].Line && !ts[i].Is(";", "{"); i-- {
		if u := p.uses[ts[i].Text]; ts[i].Is("mut") || u != nil && u.changes() && ts.At(i+1).Is("=", "[", ":") {
			return true
		}
	}
	return false
}

type expander struct {
	// sizes are the values of the scalar constants.
	sizes map[string]int
}

// size reads a number or a constant's name. It gives 0 for anything else.
func (e expander) size(ts lexer.Tokens) int {
	if len(ts) != 1 {
		return 0
	}
	if n, err := strconv.Atoi(ts[0].Text); err == nil {
		return n
	}
	return e.sizes[ts[0].Text]
}

// dimensions reads the sizes in the square brackets from i on, and returns the index after them.
func (e expander) dimensions(ts lexer.Tokens, i int) (sizes []int, end int) {
	for ; ts.At(i).Is("["); i = ts.Next(i) {
		sizes = append(sizes, e.size(ts.Inside(i)))
	}
	return sizes, i
}

// expand returns the shorthand that follows an equals sign and its full form, or nothing.
func (e expander) expand(language *lexer.Language, text string, ts lexer.Tokens, equals int) (value lexer.Tokens, expansion string) {
	rest := ts[equals+1:]
	var sizes []int
	element, brackets, prefix := "0", "{}", ""
	switch {
	case language.Zeros == lexer.SizeAfterName && isEmptyBraces(rest, 0):
		first := equals
		for ts.At(first-1).Is("]") && ts.At(first-3).Is("[") {
			first -= 3
		}
		if ts.At(first-1).Kind == lexer.Word {
			sizes, _ = e.dimensions(ts, first)
		}
		value = rest[:rest.Next(0)]
	case language.Zeros == lexer.SizeInValue && rest[0].Is("new") && rest.At(1).Is("int", "short"):
		var end int
		sizes, end = e.dimensions(rest, 2)
		value, prefix = rest[:end], "new "+rest[1].Text+strings.Repeat("[]", len(sizes))+" "
		if len(sizes) > 1 || !rest.At(end).Is(";") {
			return nil, ""
		}
	case language.Zeros == lexer.SizeInValue && rest[0].Is("["):
		var end int
		sizes, end = e.dimensions(rest, 0)
		if !strings.HasPrefix(rest.At(end).Text, "int") || !isEmptyBraces(rest, end+1) {
			return nil, ""
		}
		value, prefix = rest[:rest.Next(end+1)], text[rest[0].Start:rest[end].End()]
	case language.Zeros == lexer.Semicolon && rest[0].Is("["):
		value, brackets = rest[:rest.Next(0)], "[]"
		inner := value
		for inner.At(0).Is("[") && inner.Inside(0).Find(";") > 0 {
			list := inner.Inside(0)
			sizes = append(sizes, e.size(list[list.Find(";")+1:]))
			inner = list[:list.Find(";")]
		}
		element = text[inner[0].Start:inner[len(inner)-1].End()]
		if !strings.Contains(element, "0") || strings.ContainsAny(element, "123456789") {
			return nil, ""
		}
	case language.Zeros == lexer.Multiplied && rest[0].Is("[") && rest.At(1).Is("0") && rest.At(3).Is("*") && len(rest) > 4 && rest.At(5).Line != rest[0].Line:
		value, sizes, brackets = rest[:5], []int{e.size(rest[4:5])}, "[]"
	}
	total := 1
	for i := len(sizes) - 1; i >= 0; i-- {
		if sizes[i] <= 0 || sizes[i] > mostZeros/total {
			return nil, ""
		}
		total *= sizes[i]
		element = brackets[:1] + strings.Repeat(element+", ", sizes[i]-1) + element + brackets[1:]
	}
	if total == 1 {
		return nil, ""
	}
	return value, prefix + element
}

// isEmptyBraces accepts {}, {0} and {{0}} at i.
func isEmptyBraces(ts lexer.Tokens, i int) bool {
	if !ts.At(i).Is("{") || ts[i].Span == 0 {
		return false
	}
	inside := ts.Inside(i)
	return len(inside) == 0 || len(inside) == 1 && inside[0].Is("0") || inside.Next(0) == len(inside) && isEmptyBraces(inside, 0)
}
