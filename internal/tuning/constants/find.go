// Finding definitions in the languages other than C. This is no grammar of any of
// them: it looks for an equals sign, with a name before it and data after it.

package constants

import (
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

type finder struct {
	language *lexer.Language
	file     lexer.File
	tokens   lexer.Tokens
	aliases  map[string]lexer.Tokens
	found    []*Constant
	byName   map[string]*Constant
}

// noteAliases learns other names for types: "type Score = i16", "type Score int16" and "const Score = i16".
func noteAliases(aliases map[string]lexer.Tokens, ts lexer.Tokens) {
	for i, t := range ts {
		at := i + 2
		if ts.At(at).Is("=") {
			at++
		}
		if t.Is("type", "typealias", "const") && ts.At(i+1).Kind == lexer.Word && ts.At(at).Kind == lexer.Word && !ts.At(at+1).Is("=") {
			aliases[ts[i+1].Text] = ts[at : at+1]
		}
	}
}

func (f *finder) find() []*Constant {
	f.byName = map[string]*Constant{}
	f.block(f.tokens, false, 0)
	return f.found
}

// deepest bounds the nesting of blocks that are searched.
const deepest = 100

// block reads the statements between two braces, or those of a file.
func (f *finder) block(ts lexer.Tokens, inFunction bool, depth int) {
	functionColumn := -1 // In an indented language, that of the def that the statement is in.
	for len(ts) > 0 && depth < deepest {
		statement := ts[:f.statementLength(ts)]
		ts = ts[len(statement):]
		if f.language.Indented {
			if column := f.column(statement[0]); column <= functionColumn || functionColumn < 0 {
				functionColumn = -1
				if statement.Has("def") {
					functionColumn = column
				}
			}
			inFunction = functionColumn >= 0
		}
		if !f.definition(statement, inFunction) && !f.language.Indented {
			f.innerBlocks(statement, inFunction, depth+1)
		}
	}
}

func (f *finder) column(t lexer.Token) int {
	return t.Start - (strings.LastIndexByte(f.file.Text[:t.Start], '\n') + 1)
}

// statementLength ends a statement after its semicolon, after a block, or where the language lets a line end it.
func (f *finder) statementLength(ts lexer.Tokens) int {
	assigns := false
	for i := 0; i < len(ts); i = ts.Next(i) {
		last, next := ts[ts.Next(i)-1], ts.At(ts.Next(i))
		assigns = assigns || f.isAssignment(ts[i])
		continues := last.Kind == lexer.Punctuation && !last.Is(")", "]", "}", "++", "--", ":")
		if ts[i].Is(";") || ts[i].Is("{") && !assigns && !next.Is("=") || f.language.LineEnds && next.Line > last.Line && !continues {
			return ts.Next(i)
		}
	}
	return len(ts)
}

func (f *finder) isAssignment(t lexer.Token) bool {
	return t.Is("=", ":=") || f.language.Properties && t.Is("=>")
}

// innerBlocks searches a statement's braces, and Go's lists of declarations. The values in an enum are codes.
func (f *finder) innerBlocks(statement lexer.Tokens, inFunction bool, depth int) {
	for i := 0; i < len(statement) && !statement[i].Is("enum"); i = statement.Next(i) {
		head := statement[:i]
		switch {
		case statement[i].Is("(") && head.At(i-1).Is("const", "var"):
			f.block(statement.Inside(i), inFunction && head[i-1].Is("var"), depth)
		case statement[i].Is("{"):
			isType := head.Has("class", "struct", "impl", "mod", "object", "namespace", "record") && !head.Has("fn", "func", "fun")
			f.block(statement.Inside(i), !isType && (inFunction || head.Has("(")), depth)
		}
	}
}

// codeWords show that a value is worked out, and is not data.
var codeWords = []string{"=>", "->", "|", "||", "?", "fn", "func", "fun", "function", "lambda", "for", "while", "if", "match", "struct", "let", "class"}

// definition reads a statement that gives names their data, and reports whether it is one.
func (f *finder) definition(statement lexer.Tokens, inFunction bool) bool {
	if statement[len(statement)-1].Is(";") {
		statement = statement[:len(statement)-1]
	}
	equals := 0
	for equals < len(statement) && !f.isAssignment(statement[equals]) {
		equals = statement.Next(equals)
	}
	if equals == 0 || equals >= len(statement)-1 {
		return false
	}
	head, value := statement[:equals], statement[equals+1:]
	if head.Has("if", "for", "while", "return", "else", "case") || slices.ContainsFunc(value, func(t lexer.Token) bool { return t.Is(codeWords...) }) {
		return false
	}
	name, ok := f.nameIn(head)
	if !ok || inFunction && readsVariables(value) {
		return false
	}
	if literal, ok := f.language.Ranged(value); ok && !f.language.Indented && !head.Has(",") {
		f.add(name, []lexer.Literal{literal}, false).Ranged = true // as in a macro's "name = 40, 0, 100;"
		return true
	}
	limits := f.rangeOf(slices.Concat(head, value), 0)
	immutable := head.Has(f.language.Immutable...) && !head.Has("mut")
	// The statement may go on with further names: "int a = 1, b = 2".
	for {
		data := value
		comma := value.Find(",")
		another := comma >= 0 && value.At(comma+1).Kind == lexer.Word && value.At(comma+2).Is("=")
		if another {
			data = value[:comma]
		}
		f.addData(name, data, limits, inFunction && !immutable, inFunction && !immutable && !head.Has("self", "this"))
		if !another {
			return true
		}
		name, value = value[comma+1], value[comma+3:]
	}
}

// readsVariables reports whether a value has a word that is no type, constructor or key.
func readsVariables(value lexer.Tokens) bool {
	for i, t := range value {
		if t.Kind == lexer.Word && !t.Is("new") && !value.At(i-1).Is("new") && !value.At(i+1).Is("(", "{", "::", ":", "!") {
			return true
		}
	}
	return false
}

// addData takes a value's numbers but for those in expressions. In a function a few numbers are mostly a variable's start or a call's arguments.
func (f *finder) addData(name lexer.Token, value lexer.Tokens, limits lexer.Range, local, needsTable bool) {
	const smallestTable = 4
	literals := slices.DeleteFunc(f.language.Literals(value, limits), func(l lexer.Literal) bool { return l.Operand })
	repeated := value.Has("*") && value.Has("[") || slices.ContainsFunc(value, func(t lexer.Token) bool { return t.Is("new") }) && len(literals) == 1
	if len(literals) > 0 && !repeated && (!needsTable || len(literals) >= smallestTable) {
		f.add(name, literals, local)
	}
}

func (f *finder) add(name lexer.Token, literals []lexer.Literal, local bool) *Constant {
	c := f.byName[name.Text]
	if c == nil {
		c = &Constant{File: f.file.Name, Name: name.Text, Line: name.Line, local: local}
		f.byName[c.Name] = c
		f.found = append(f.found, c)
	}
	firstRow := 0
	if n := len(c.Literals); n > 0 {
		firstRow = c.Literals[n-1].Row + 1
	}
	for _, l := range literals {
		l.Row += firstRow
		c.Literals = append(c.Literals, l)
	}
	return c
}

// nameIn finds the name among the words before an equals sign: the last before any type, and outside any subscripts.
func (f *finder) nameIn(head lexer.Tokens) (name lexer.Token, ok bool) {
	for i := 0; i < len(head) && !head[i].Is(":"); i = max(head.Next(i), head.AfterAngles(i)) {
		if head[i].Kind != lexer.Word || head[i].Is("var", "const", "let", "val", "mut") {
			continue
		}
		name, ok = head[i], true
		if f.language.NameFirst && !head.At(i+1).Is(".") {
			break
		}
	}
	return name, ok
}

// rangeOf returns the range of the narrowest integer type that a definition mentions.
func (f *finder) rangeOf(definition lexer.Tokens, depth int) lexer.Range {
	r := lexer.AnyInteger
	for _, t := range definition {
		narrow, known := f.language.Integers[t.Text]
		if alias, ok := f.aliases[t.Text]; !known && ok && depth < 8 {
			narrow, known = f.rangeOf(alias, depth+1), true
		}
		if known {
			r = lexer.Range{Min: max(r.Min, narrow.Min), Max: min(r.Max, narrow.Max)}
		}
	}
	return r
}
