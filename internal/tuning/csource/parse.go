// Finding definitions. This is no grammar of either language: it follows brackets
// and a few keywords, and passes over whatever it does not recognise.

package csource

import (
	"path"
	"slices"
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
)

// A statement holds one or more definitions.
type statement struct {
	scope scope
	// specifiers are the words that its definitions share, such as "static const int".
	specifiers  tokens
	semicolon   token
	definitions []*definition
}

// A definition gives a name its value, or with no value declares one that is defined elsewhere.
type definition struct {
	kind       definitionKind
	file       *source
	name       token
	value      tokens
	statement  *statement
	declarator tokens
	// body is the function that it is local to.
	body tokens
	// enum is the name of an enumerator's type, if that has one.
	enum string
	// rigid says what it is, if that alone means that it has to be known when compiling.
	rigid    string
	literals []Literal
}

func (d *definition) isArray() bool   { return d.declarator.has("[") }
func (d *definition) isPointer() bool { return d.declarator.has("*") }

// A demand is code that has to be known when compiling.
type demand struct {
	code tokens
	as   string
}

type source struct {
	File
	code        tokens
	definitions []*definition
	demands     []demand
}

type parser struct {
	*Program
	file *source
	body tokens
}

func (p *parser) define(d *definition) {
	d.file, d.body = p.file, p.body
	p.file.definitions = append(p.file.definitions, d)
	if d.statement != nil {
		d.statement.definitions = append(d.statement.definitions, d)
	}
}

func (p *parser) demand(code tokens, as string) {
	p.file.demands = append(p.file.demands, demand{code, as})
}

func (p *parser) directive(ts tokens) {
	switch name := ts.at(1); {
	case ts.at(0).is("if", "elif"):
		var tested tokens
		for i, t := range ts {
			if !ts.at(i-1).is("defined") && (!ts.at(i-1).is("(") || !ts.at(i-2).is("defined")) {
				tested = append(tested, t)
			}
		}
		p.demand(tested, "in an #if")
	case ts.at(0).is("include") && len(ts) > 1:
		quotedName := p.file.Text[name.start:ts[len(ts)-1].end()]
		p.included[path.Base(quotedName[1:max(1, len(quotedName)-1)])] = true
	case !ts.at(0).is("define") || name.kind != word:
	case ts.at(2).is("(") && ts[2].start == name.end():
		p.define(&definition{kind: function, name: name, value: ts[ts.next(2):]})
	default:
		d := &definition{kind: macro, name: name, value: ts[2:]}
		if d.value.pair() && !d.value.has(";", "=", "__attribute__", "alignas", "__declspec") {
			d.literals = literalsOf(d.value, anyInteger)
		}
		p.define(d)
	}
}

// scope reads the statements of a file, class or function.
func (p *parser) scope(ts tokens, in scope) {
	for len(ts) > 0 {
		switch first := ts[0]; {
		case first.is("case") && ts.has(":"):
			p.demand(ts[:ts.find(":")], "as a case label")
			ts = ts[ts.find(":")+1:]
		case first.kind == word && ts.at(1).is(":") && !first.is("enum", "struct", "class"):
			ts = ts[2:]
		case first.is("template") && ts.afterAngles(1) > 1:
			ts = ts[ts.afterAngles(1):]
		case first.kind == word && !first.is(attributes...) && ts.at(1).is("(") && ts.at(ts.next(1)).is(openers...):
			ts = ts[ts.next(1):] // a macro that needs no semicolon
		default:
			ts = ts[p.statement(ts, in):]
		}
	}
}

var (
	openers = []string{"namespace", "enum", "struct", "class", "union", "const", "constexpr", "static", "template", "typedef", "inline", "extern", "using"}
	// attributes are followed by parentheses, but are not functions.
	attributes = []string{"__attribute__", "__declspec", "alignas", "_Alignas", "decltype", "typeof", "__typeof__"}
)

// statement reads the first statement, and returns its length.
func (p *parser) statement(ts tokens, in scope) int {
	s := &statement{scope: in}
	assigns, call, typed := false, -1, false
	for i := 0; i < len(ts); {
		switch t, head := ts[i], ts[:i]; {
		case t.is(";"):
			s.semicolon = t
			p.declarators(s, head)
			return i + 1
		case assigns:
		case ts.afterAngles(i) > i:
			i = ts.afterAngles(i)
			continue
		case t.is("=") && !ts.at(i-1).is("operator"):
			assigns = true
		case t.is("(") && call < 0 && !ts.at(i-1).is(attributes...):
			call, assigns = i, constructs(ts, i) && head.has("const", "constexpr") && !head.has("if")
		case !t.is("{") || typed:
		case head.has("namespace") || ts.at(i-1).kind == quoted:
			p.scope(ts.inside(i), inFile)
			return ts.next(i)
		case call < 0 && head.has("enum"):
			typed = true
			p.enumerators(s, head, ts.inside(i))
		case call < 0 && head.has("struct", "class", "union"):
			typed = true
			p.scope(ts.inside(i), inClass)
		case call < 0 && i > 1 && !ts[0].is(",", "else") && (ts[i-1].kind == word || ts[i-1].is("]")):
			assigns = true
		default:
			p.block(head, call, ts[i:ts.next(i)], in)
			return ts.next(i)
		}
		i = ts.next(i)
	}
	return len(ts)
}

// block reads the braces of a function, or of a statement in one.
func (p *parser) block(head tokens, call int, braces tokens, in scope) {
	inner := *p
	if in != inFunction {
		inner.body = braces
		if call > 0 && head.has("constexpr", "consteval") {
			p.define(&definition{kind: function, name: head[call-1], value: braces, statement: &statement{specifiers: head}})
		}
	}
	inner.scope(braces.inside(0), inFunction)
}

func (p *parser) enumerators(s *statement, head, body tokens) {
	var enum string
	if name := head.at(head.find("enum") + 1); name.kind == word {
		enum = name.text
	}
	var previous *definition
	for _, item := range split(body) {
		equals := item.find("=")
		if equals < 0 {
			if previous != nil && len(item) > 0 { // It numbers those after it, and is no weight.
				previous.literals, previous.rigid = nil, "the start of a count of enumerators"
			}
			previous = nil
			continue
		}
		value := item[equals+1:]
		previous = &definition{kind: enumerator, name: item[0], value: value, statement: s, enum: enum, literals: literalsOf(value, anyInteger)}
		if head.has("class", "struct") {
			previous.rigid = "a member of an enum class"
		}
		p.define(previous)
	}
}

// split cuts at the commas that lie outside brackets and template arguments.
func split(ts tokens) (parts []tokens) {
	start := 0
	for i := 0; i < len(ts); i = max(ts.next(i), ts.afterAngles(i)) {
		if ts[i].is(",") {
			parts, start = append(parts, ts[start:i]), i+1
		}
	}
	return append(parts, ts[start:])
}

// declarators reads a statement that may declare variables.
func (p *parser) declarators(s *statement, ts tokens) {
	if ts.at(0).is("using") && ts.at(2).is("=") {
		p.aliases[ts[1].text] = ts[3:]
	}
	if ts.at(0).is("using", "return", "namespace", "friend") {
		return
	}
	for n, part := range split(ts) {
		name, declarator, value := dissect(part)
		if n == 0 {
			if name < 1 {
				return
			}
			s.specifiers = part[:name]
			if star := s.specifiers.find("*"); star >= 0 {
				s.specifiers = part[:star]
			}
			declarator = declarator[len(s.specifiers):]
		}
		if name < 0 || s.scope == inFunction && !s.specifiers.has("const", "constexpr", "static", "extern") {
			continue
		}
		p.sizes(part[:len(part)-len(value)])
		d := &definition{name: part[name], value: value, statement: s, declarator: declarator}
		switch {
		case s.specifiers.has("typedef"):
			p.aliases[d.name.text] = s.specifiers
			continue
		case d.isPointer():
		case s.scope != inFunction || isData(value):
			d.literals = literalsOf(value, p.rangeOf(s.specifiers, 0))
		}
		p.designators(value)
		p.define(d)
	}
}

// dissect finds the name in one declarator, or gives -1, and cuts it from its initialiser.
func dissect(part tokens) (name int, declarator, value tokens) {
	name = -1
	sized := false
	for i := 0; i < len(part); i = max(part.next(i), part.afterAngles(i)) {
		switch t := part[i]; {
		case t.is("="):
			return name, part[:i], part[i+1:]
		case t.is("{") && name >= 0 && part.next(i) == len(part):
			if part[:i].has("struct", "class", "union", "enum") {
				return -1, nil, nil
			}
			return name, part[:i], part[i:]
		case t.is("(") && !part.at(i-1).is(attributes...) && !sized:
			if constructs(part, i) {
				return name, part[:i], part[i:]
			}
			return -1, nil, nil
		case t.is("[") && !part.at(i+1).is("["):
			sized = true
		case t.kind == word && !sized && !t.is(attributes...):
			name = i
		}
	}
	return name, part, nil
}

// constructs tells the parenthesis of `Score bonus(1, 2)` from that of a function's parameters.
func constructs(ts tokens, i int) bool { return ts.at(i+1).kind == number || ts.at(i+1).is("-") }

func (p *parser) sizes(head tokens) {
	for i := 0; i < len(head); i = max(head.next(i), head.afterAngles(i)) {
		if head[i].is("[") {
			p.demand(head.inside(i), "as an array's size")
		} else if end := head.afterAngles(i); end > i {
			p.demand(head[i:end], "as a template's argument")
		}
	}
}

func (p *parser) designators(value tokens) {
	for i, t := range value {
		if t.is("[") && value.at(i-1).is("{", ",") && value.at(value.next(i)).is("=", "[", ".") {
			p.demand(value.inside(i), "as a designator")
		}
	}
}

// isData tells a local table or weight from a value that the function works out.
func isData(value tokens) bool {
	if value.at(0).is("{") {
		return true
	}
	for i, t := range value {
		if t.kind == word && !value.at(i+1).is("(", "{", "::") || t.is("?", "[") {
			return false
		}
	}
	return !slices.ContainsFunc(value, func(t token) bool { return t.is(".", "->") })
}
