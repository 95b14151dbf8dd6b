// Finding definitions. This is no grammar of either language: it follows brackets
// and a few keywords, and passes over whatever it does not recognise.

package csource

import (
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

type scope uint8

const (
	inFile scope = iota // or in a namespace
	inClass
	inFunction
)

type definitionKind uint8

const (
	variable definitionKind = iota
	enumerator
	macro
	function // only a constexpr one, or a macro with parameters
	ranged   // a variable that a macro declares, given its name, value and range
)

// A statement holds one or more definitions.
type statement struct {
	scope scope
	// specifiers are the words that its definitions share, such as "static const int".
	specifiers  lexer.Tokens
	semicolon   lexer.Token
	definitions []*definition
}

// A definition gives a name its value, or with no value declares one that is defined elsewhere.
type definition struct {
	kind       definitionKind
	file       *source
	name       lexer.Token
	value      lexer.Tokens
	statement  *statement
	declarator lexer.Tokens
	// body is the function that it is local to.
	body lexer.Tokens
	// enum is the name of an enumerator's type, if that has one.
	enum string
	// declaredBy is the macro that declares a ranged one.
	declaredBy string
	// rigid says what it is, if that alone means that it has to be known when compiling.
	rigid    string
	literals []lexer.Literal
}

func (d *definition) isArray() bool   { return d.declarator.Has("[") }
func (d *definition) isPointer() bool { return d.declarator.Has("*") }

// A demand is code that has to be known when compiling.
type demand struct {
	code lexer.Tokens
	as   string
}

type source struct {
	lexer.File
	code        lexer.Tokens
	definitions []*definition
	demands     []demand
}

type parser struct {
	*Program
	file *source
	body lexer.Tokens
}

func (p *parser) define(d *definition) {
	d.file, d.body = p.file, p.body
	p.file.definitions = append(p.file.definitions, d)
	if d.statement != nil {
		d.statement.definitions = append(d.statement.definitions, d)
	}
}

func (p *parser) demand(code lexer.Tokens, as string) {
	p.file.demands = append(p.file.demands, demand{code, as})
}

func (p *parser) directive(ts lexer.Tokens) {
	switch name := ts.At(1); {
	case ts.At(0).Is("if", "elif"):
		var tested lexer.Tokens
		for i, t := range ts {
			if !ts.At(i-1).Is("defined") && (!ts.At(i-1).Is("(") || !ts.At(i-2).Is("defined")) {
				tested = append(tested, t)
			}
		}
		p.demand(tested, "in an #if")
	case ts.At(0).Is("include") && len(ts) > 1:
		quotedName := p.file.Text[name.Start:ts[len(ts)-1].End()]
		p.included[path.Base(quotedName[1:max(1, len(quotedName)-1)])] = true
	case !ts.At(0).Is("define") || name.Kind != lexer.Word:
	case ts.At(2).Is("(") && ts[2].Start == name.End():
		p.define(&definition{kind: function, name: name, value: ts[ts.Next(2):]})
	default:
		d := &definition{kind: macro, name: name, value: ts[2:]}
		if d.value.Pair() && !d.value.Has(";", "=", "__attribute__", "alignas", "__declspec") {
			d.literals = lexer.C.Literals(d.value, lexer.AnyInteger)
		}
		p.define(d)
	}
}

// scope reads the statements of a file, class or function.
func (p *parser) scope(ts lexer.Tokens, in scope) {
	for len(ts) > 0 {
		switch first := ts[0]; {
		case first.Is("case") && ts.Has(":"):
			p.demand(ts[:ts.Find(":")], "as a case label")
			ts = ts[ts.Find(":")+1:]
		case first.Kind == lexer.Word && ts.At(1).Is(":") && !first.Is("enum", "struct", "class"):
			ts = ts[2:]
		case first.Is("template") && ts.AfterAngles(1) > 1:
			ts = ts[ts.AfterAngles(1):]
		case in == inFile && p.rangedParameter(ts):
			ts = ts[ts.Next(1):]
		case first.Kind == lexer.Word && !first.Is(attributes...) && ts.At(1).Is("(") && ts.At(ts.Next(1)).Is(openers...):
			ts = ts[ts.Next(1):] // a macro that needs no semicolon
		default:
			ts = ts[p.statement(ts, in):]
		}
	}
}

// rangedParameter reads a line such as SEARCH_PARAM(name, 40, 0, 100), if the tokens start with one.
func (p *parser) rangedParameter(ts lexer.Tokens) bool {
	if ts[0].Kind != lexer.Word || !ts.At(1).Is("(") || ts.At(2).Kind != lexer.Word || !ts.At(3).Is(",") || ts[1].Span < 4 {
		return false
	}
	arguments := ts.Inside(1)[2:]
	literal, ok := lexer.C.Ranged(arguments)
	if ok {
		value := arguments[:arguments.Find(",")]
		p.define(&definition{kind: ranged, name: ts[2], value: value, declaredBy: ts[0].Text, literals: []lexer.Literal{literal}})
	}
	return ok
}

var (
	openers = []string{"namespace", "enum", "struct", "class", "union", "const", "constexpr", "static", "template", "typedef", "inline", "extern", "using"}
	// attributes are followed by parentheses, but are not functions.
	attributes = []string{"__attribute__", "__declspec", "alignas", "_Alignas", "decltype", "typeof", "__typeof__"}
)

// statement reads the first statement, and returns its length.
func (p *parser) statement(ts lexer.Tokens, in scope) int {
	s := &statement{scope: in}
	assigns, call, typed := false, -1, false
	for i := 0; i < len(ts); {
		switch t, head := ts[i], ts[:i]; {
		case t.Is(";"):
			s.semicolon = t
			p.declarators(s, head)
			return i + 1
		case assigns:
		case ts.AfterAngles(i) > i:
			i = ts.AfterAngles(i)
			continue
		case t.Is("=") && !ts.At(i-1).Is("operator"):
			assigns = true
		case t.Is("(") && call < 0 && !ts.At(i-1).Is(attributes...):
			call, assigns = i, constructs(ts, i) && head.Has("const", "constexpr") && !head.Has("if")
		case !t.Is("{") || typed:
		case head.Has("namespace") || ts.At(i-1).Kind == lexer.Quoted:
			p.scope(ts.Inside(i), inFile)
			return ts.Next(i)
		case call < 0 && head.Has("enum"):
			typed = true
			p.enumerators(s, head, ts.Inside(i))
		case call < 0 && head.Has("struct", "class", "union"):
			typed = true
			p.scope(ts.Inside(i), inClass)
		case call < 0 && i > 1 && !ts[0].Is(",", "else") && (ts[i-1].Kind == lexer.Word || ts[i-1].Is("]")):
			assigns = true
		default:
			p.block(head, call, ts[i:ts.Next(i)], in)
			return ts.Next(i)
		}
		i = ts.Next(i)
	}
	return len(ts)
}

// block reads the braces of a function, or of a statement in one.
func (p *parser) block(head lexer.Tokens, call int, braces lexer.Tokens, in scope) {
	inner := *p
	if in != inFunction {
		inner.body = braces
		if call > 0 && head.Has("constexpr", "consteval") {
			p.define(&definition{kind: function, name: head[call-1], value: braces, statement: &statement{specifiers: head}})
		}
	}
	inner.scope(braces.Inside(0), inFunction)
}

func (p *parser) enumerators(s *statement, head, body lexer.Tokens) {
	var enum string
	if name := head.At(head.Find("enum") + 1); name.Kind == lexer.Word {
		enum = name.Text
	}
	var previous *definition
	for _, item := range split(body) {
		equals := item.Find("=")
		if equals < 0 {
			if previous != nil && len(item) > 0 { // It numbers those after it, and is no weight.
				previous.literals, previous.rigid = nil, "the start of a count of enumerators"
			}
			previous = nil
			continue
		}
		value := item[equals+1:]
		previous = &definition{kind: enumerator, name: item[0], value: value, statement: s, enum: enum, literals: lexer.C.Literals(value, lexer.AnyInteger)}
		if head.Has("class", "struct") {
			previous.rigid = "a member of an enum class"
		}
		p.define(previous)
	}
}

// split cuts at the commas that lie outside brackets and template arguments.
func split(ts lexer.Tokens) (parts []lexer.Tokens) {
	start := 0
	for i := 0; i < len(ts); i = max(ts.Next(i), ts.AfterAngles(i)) {
		if ts[i].Is(",") {
			parts, start = append(parts, ts[start:i]), i+1
		}
	}
	return append(parts, ts[start:])
}

// declarators reads a statement that may declare variables.
func (p *parser) declarators(s *statement, ts lexer.Tokens) {
	if ts.At(0).Is("using") && ts.At(2).Is("=") {
		p.aliases[ts[1].Text] = ts[3:]
	}
	if ts.At(0).Is("using", "return", "namespace", "friend") {
		return
	}
	for n, part := range split(ts) {
		name, declarator, value := dissect(part)
		if n == 0 {
			if name < 1 {
				return
			}
			s.specifiers = part[:name]
			if star := s.specifiers.Find("*"); star >= 0 {
				s.specifiers = part[:star]
			}
			declarator = declarator[len(s.specifiers):]
		}
		if name < 0 || s.scope == inFunction && !s.specifiers.Has("const", "constexpr", "static", "extern") {
			continue
		}
		p.sizes(part[:len(part)-len(value)])
		d := &definition{name: part[name], value: value, statement: s, declarator: declarator}
		switch {
		case s.specifiers.Has("typedef"):
			p.aliases[d.name.Text] = s.specifiers
			continue
		case d.isPointer():
		case s.scope != inFunction || isData(value):
			d.literals = lexer.C.Literals(value, p.rangeOf(s.specifiers, 0))
		}
		p.designators(value)
		p.define(d)
	}
}

// dissect finds the name in one declarator, or gives -1, and cuts it from its initialiser.
func dissect(part lexer.Tokens) (name int, declarator, value lexer.Tokens) {
	name = -1
	sized := false
	for i := 0; i < len(part); i = max(part.Next(i), part.AfterAngles(i)) {
		switch t := part[i]; {
		case t.Is("="):
			return name, part[:i], part[i+1:]
		case t.Is("{") && name >= 0 && part.Next(i) == len(part):
			if part[:i].Has("struct", "class", "union", "enum") {
				return -1, nil, nil
			}
			return name, part[:i], part[i:]
		case t.Is("(") && !part.At(i-1).Is(attributes...) && !sized:
			if constructs(part, i) {
				return name, part[:i], part[i:]
			}
			return -1, nil, nil
		case t.Is("[") && !part.At(i+1).Is("["):
			sized = true
		case t.Kind == lexer.Word && !sized && !t.Is(attributes...):
			name = i
		}
	}
	return name, part, nil
}

// constructs tells the parenthesis of `Score bonus(1, 2)` from that of a function's parameters.
func constructs(ts lexer.Tokens, i int) bool {
	return ts.At(i+1).Kind == lexer.Number || ts.At(i+1).Is("-")
}

func (p *parser) sizes(head lexer.Tokens) {
	for i := 0; i < len(head); i = max(head.Next(i), head.AfterAngles(i)) {
		if head[i].Is("[") {
			p.demand(head.Inside(i), "as an array's size")
		} else if end := head.AfterAngles(i); end > i {
			p.demand(head[i:end], "as a template's argument")
		}
	}
}

func (p *parser) designators(value lexer.Tokens) {
	for i, t := range value {
		if t.Is("[") && value.At(i-1).Is("{", ",") && value.At(value.Next(i)).Is("=", "[", ".") {
			p.demand(value.Inside(i), "as a designator")
		}
	}
}

// isData tells a local table or weight from a value that the function works out.
func isData(value lexer.Tokens) bool {
	if value.At(0).Is("{") {
		return true
	}
	for i, t := range value {
		if t.Kind == lexer.Word && !value.At(i+1).Is("(", "{", "::") || t.Is("?", "[") {
			return false
		}
	}
	return !slices.ContainsFunc(value, func(t lexer.Token) bool { return t.Is(".", "->") })
}
