// Package csource finds the constants in an engine's C or C++, and rewrites
// the sources so that chosen ones are read from the environment at start-up.
package csource

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// A File is a source, named by its path in the tree.
type File struct {
	Name, Text string
}

var extensions = []string{".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tpp", ".tcc"}

// IsSource reports whether a file's name is one that compilers take for C or C++.
func IsSource(name string) bool { return slices.Contains(extensions, strings.ToLower(path.Ext(name))) }

// A Constant is a scalar, array, struct, enumerator or macro whose value has integer literals.
// Definitions of one name in one file, as under #if and #else, make one constant.
type Constant struct {
	File, Name string
	Line       int
	Literals   []Literal

	definitions []*definition
}

// A Program is all the sources of an engine.
type Program struct {
	// Constants are in the order of the files, and then of their text.
	Constants []*Constant

	files    []*source
	included map[string]bool // by base name
	aliases  map[string]tokens
	// byName has the definitions of each name, and users those whose values mention it.
	byName, users map[string][]*definition
}

// Parse reads the files. What it cannot make sense of, it passes over.
func Parse(files []File) *Program {
	p := &Program{included: map[string]bool{}, aliases: map[string]tokens{}, byName: map[string][]*definition{}, users: map[string][]*definition{}}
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
	slices.SortStableFunc(file.definitions, func(a, b *definition) int { return a.name.start - b.name.start })
	constants := map[string]*Constant{}
	for _, d := range file.definitions {
		p.byName[d.name.text] = append(p.byName[d.name.text], d)
		for _, t := range d.value {
			if users := p.users[t.text]; t.kind == word && (len(users) == 0 || users[len(users)-1] != d) {
				p.users[t.text] = append(users, d)
			}
		}
		if len(d.literals) == 0 {
			continue
		}
		c := constants[d.name.text]
		if c == nil {
			c = &Constant{File: file.Name, Name: d.name.text, Line: d.name.line}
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
			subject = d.name.text + ", which follows from it,"
		}
		if d.rigid != "" {
			return fmt.Sprintf("%s is %s at %s:%d", subject, d.rigid, d.file.Name, d.name.line)
		}
		for _, file := range p.files {
			for _, demand := range file.demands {
				if uses := p.reads(file, demand.code, d); len(uses) > 0 {
					return fmt.Sprintf("%s is used %s at %s:%d", subject, demand.as, file.Name, uses[0].line)
				}
			}
		}
	}
	return ""
}

// dependents returns the roots, and then every definition whose value follows from theirs when compiling.
func (p *Program) dependents(roots []*definition) []*definition {
	all, seen := slices.Clone(roots), map[*definition]bool{}
	for _, d := range roots {
		seen[d] = true
	}
	for i := 0; i < len(all); i++ {
		for _, user := range p.users[all[i].name.text] {
			if !seen[user] && !user.isWorkedOut() && len(p.reads(user.file, user.value, all[i])) > 0 {
				seen[user], all = true, append(all, user)
			}
		}
	}
	return all
}

// isWorkedOut reports whether a variable gets its value each time its function runs or its object is made.
func (d *definition) isWorkedOut() bool {
	return d.kind == variable && d.statement.scope != inFile && !d.statement.specifiers.has("static", "constexpr")
}

// reads returns the places where code in a file takes the value of d, and not just its address or size.
func (p *Program) reads(file *source, code tokens, d *definition) (uses tokens) {
	for i, t := range code {
		if t.text != d.name.text {
			continue
		}
		before, after := code.at(i-1), code.at(i+1)
		switch {
		case before.is(".", "->", "sizeof"), before.is("(") && code.at(i-2).is("sizeof", "size"):
		case before.is("&") && code.at(i-2).is("", "{", ",", "="):
		case after.is(".") && code.at(i+2).is("size"):
		case d.kind == function && !after.is("(", "<"):
		case d.isArray() && !after.is("[") && code.at(0).is("{") && !code.inside(0).has(";") && before.is("{", ",", "="):
		case p.sees(file, t, d):
			uses = append(uses, t)
		}
	}
	return uses
}

// sees reports whether a name in a file may stand for d.
func (p *Program) sees(file *source, name token, d *definition) bool {
	switch namesakes := p.byName[name.text]; {
	case d.body != nil:
		return file == d.file && name.start > d.name.start && name.start < d.body[len(d.body)-1].start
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
	private := d.statement.specifiers.has("static")
	for _, other := range p.byName[d.name.text] {
		if other == d || other.kind != variable || other.value != nil {
			continue
		}
		if other.file == d.file && other.statement.scope == inFile || !private && other.statement.specifiers.has("extern") {
			found = append(found, other)
		}
	}
	return found
}
