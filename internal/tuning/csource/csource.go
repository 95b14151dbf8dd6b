// Package csource finds the constants in an engine's C or C++, and rewrites
// the sources so that chosen ones are read from the environment at start-up.
package csource

import (
	"fmt"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

// A Constant is a scalar, array, struct, enumerator or macro whose value has numbers in it.
// Definitions of one name in one file, as under #if and #else, make one constant.
type Constant struct {
	File, Name string
	Line       int
	Literals   []lexer.Literal
	// Ranged means that it is declared by a line such as SEARCH_PARAM(name, 40, 0, 100).
	Ranged bool

	definitions []*definition
}

// A Program is all the sources of an engine.
type Program struct {
	// Constants are in the order of the files, and then of their text.
	Constants []*Constant

	files    []*source
	included map[string]bool // by base name
	aliases  map[string]lexer.Tokens
	// byName has the definitions of each name, and users those whose values mention it.
	byName, users map[string][]*definition
}

// Parse reads the files. What it cannot make sense of, it passes over.
func Parse(files []lexer.File) *Program {
	p := &Program{included: map[string]bool{}, aliases: map[string]lexer.Tokens{}, byName: map[string][]*definition{}, users: map[string][]*definition{}}
	for _, file := range files {
		p.files = append(p.files, &source{File: file})
	}
	// A first reading learns the typedefs, which may be in a later file than their uses.
	for range 2 {
		for _, file := range p.files {
			code, directives := lex(file.Text)
			*file = source{File: file.File, code: code}
			reader := parser{Program: p, file: file}
			for _, directive := range directives {
				reader.directive(directive)
			}
			reader.scope(code, inFile)
		}
	}
	for _, file := range p.files {
		p.index(file)
	}
	return p
}

func (p *Program) index(file *source) {
	slices.SortStableFunc(file.definitions, func(a, b *definition) int { return a.name.Start - b.name.Start })
	constants := map[string]*Constant{}
	for _, d := range file.definitions {
		p.byName[d.name.Text] = append(p.byName[d.name.Text], d)
		for _, t := range d.value {
			if users := p.users[t.Text]; t.Kind == lexer.Word && (len(users) == 0 || users[len(users)-1] != d) {
				p.users[t.Text] = append(users, d)
			}
		}
		if len(d.literals) == 0 {
			continue
		}
		c := constants[d.name.Text]
		if c == nil {
			c = &Constant{File: file.Name, Name: d.name.Text, Line: d.name.Line, Ranged: d.kind == ranged}
			constants[c.Name], p.Constants = c, append(p.Constants, c)
		}
		c.Literals, c.definitions = append(c.Literals, d.literals...), append(c.definitions, d)
	}
}

// Rigidity says why the compiler needs the constant's value, naming the line at fault, or is empty if the
// constant can vary. It knows the common reasons; the compiler reports any other when it builds the probe.
func (p *Program) Rigidity(c *Constant) string {
	for _, d := range p.dependents(c.definitions) {
		subject := "it"
		if !slices.Contains(c.definitions, d) {
			subject = d.name.Text + ", which follows from it,"
		}
		if d.rigid != "" {
			return fmt.Sprintf("%s is %s at %s:%d", subject, d.rigid, d.file.Name, d.name.Line)
		}
		for _, file := range p.files {
			for _, demand := range file.demands {
				if uses := p.reads(file, demand.code, d); len(uses) > 0 {
					return fmt.Sprintf("%s is used %s at %s:%d", subject, demand.as, file.Name, uses[0].Line)
				}
			}
		}
	}
	return ""
}

// Mentioned returns the constants that a line of a file defines or depends on, as a compiler's error there would.
func (p *Program) Mentioned(file string, line int) (found []*Constant) {
	words := map[string]bool{}
	for _, source := range p.files {
		for _, t := range source.code {
			if source.Name == file && t.Line == line {
				words[t.Text] = true
			}
		}
	}
	for _, c := range p.Constants {
		defines := c.File == file && slices.ContainsFunc(c.definitions, func(d *definition) bool { return d.name.Line <= line && line <= d.value.At(len(d.value)-1).Line })
		if defines || slices.ContainsFunc(p.dependents(c.definitions), func(d *definition) bool { return words[d.name.Text] }) {
			found = append(found, c)
		}
	}
	return found
}

// dependents returns the roots, and then every definition whose value follows from theirs when compiling.
func (p *Program) dependents(roots []*definition) []*definition {
	all, seen := slices.Clone(roots), map[*definition]bool{}
	for _, d := range roots {
		seen[d] = true
	}
	for i := 0; i < len(all); i++ {
		for _, user := range p.users[all[i].name.Text] {
			if !seen[user] && !user.isWorkedOut() && len(p.reads(user.file, user.value, all[i])) > 0 {
				seen[user], all = true, append(all, user)
			}
		}
	}
	return all
}

// isWorkedOut reports whether a variable gets its value each time its function runs or its object is made.
func (d *definition) isWorkedOut() bool {
	return d.kind == variable && d.statement.scope != inFile && !d.statement.specifiers.Has("static", "constexpr")
}

// reads returns the places where code in a file takes the value of d, and not just its address or size.
func (p *Program) reads(file *source, code lexer.Tokens, d *definition) (uses lexer.Tokens) {
	for i, t := range code {
		if t.Text != d.name.Text {
			continue
		}
		before, after := code.At(i-1), code.At(i+1)
		switch {
		case before.Is(".", "->", "sizeof"), before.Is("(") && code.At(i-2).Is("sizeof", "size"):
		case before.Is("&") && code.At(i-2).Is("", "{", ",", "="):
		case before.Is("(") && after.Is(")") && p.takesAddress(code.At(i-2).Text):
		case after.Is(".") && code.At(i+2).Is("size"):
		case d.kind == function && !after.Is("(", "<"):
		case d.isArray() && !after.Is("[") && code.At(0).Is("{") && !code.Inside(0).Has(";") && before.Is("{", ",", "="):
		case p.sees(file, t, d):
			uses = append(uses, t)
		}
	}
	return uses
}

// takesAddress reports whether a name is that of a macro which takes the address of its argument, as one that lists weights by name does.
func (p *Program) takesAddress(name string) bool {
	for _, d := range p.byName[name] {
		for i, t := range d.value {
			isUnary := d.value.At(i-1).Is("", "{", "(", ",") || d.value.At(i-1).Is(")") && d.value.At(i-2).Is("*")
			if d.kind == function && d.statement == nil && t.Is("&") && isUnary {
				return true
			}
		}
	}
	return false
}

// sees reports whether a name in a file may stand for d.
func (p *Program) sees(file *source, name lexer.Token, d *definition) bool {
	switch namesakes := p.byName[name.Text]; {
	case d.body != nil:
		return file == d.file && name.Start > d.name.Start && name.Start < d.body[len(d.body)-1].Start
	case file == d.file:
		return true
	case slices.ContainsFunc(namesakes, func(o *definition) bool { return o.file == file && o.body == nil && o.value != nil }):
		return false
	default:
		return p.included[path.Base(d.file.Name)] || len(p.externs(d)) > 0
	}
}

// externs returns the declarations through which other code reaches a variable.
func (p *Program) externs(d *definition) (found []*definition) {
	if d.kind != variable || d.statement.scope != inFile {
		return nil
	}
	private := d.statement.specifiers.Has("static")
	for _, other := range p.byName[d.name.Text] {
		if other == d || other.kind != variable || other.value != nil {
			continue
		}
		if other.file == d.file && other.statement.scope == inFile || !private && other.statement.specifiers.Has("extern") {
			found = append(found, other)
		}
	}
	return found
}

// rangeOf returns what a type can hold. It follows typedefs, of which it knows those that were read before.
func (p *Program) rangeOf(specifiers lexer.Tokens, depth int) lexer.Range {
	r := lexer.AnyInteger
	if specifiers.Has("{") {
		return r
	}
	for _, t := range specifiers {
		if narrow, ok := lexer.C.Integers[t.Text]; ok {
			r = narrow
		} else if alias, ok := p.aliases[t.Text]; ok && depth < 8 {
			r = p.rangeOf(alias, depth+1)
		}
	}
	if specifiers.Has("unsigned") && r.Min < 0 {
		r = lexer.Range{Min: 0, Max: min(r.Max*2+1, lexer.AnyInteger.Max)}
	}
	return r
}
