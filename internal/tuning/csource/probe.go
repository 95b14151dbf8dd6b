// The probe build's sources.
//
// Each chosen literal becomes a call. C++ then needs only to lose its constexpr. C allows no
// call in a static initialiser, so there a table loses its const, starts with its usual values,
// and is assigned again by a constructor that runs before the engine's own. The compiler, not
// the file's name, picks between the two, since a header may serve either.

package csource

import (
	"cmp"
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

// ValuesVariable is the environment variable from which a probe build reads
// "NUMBER=VALUE,...". A literal that it does not list keeps its value. A fraction is given without its point.
const ValuesVariable = "KINGMAKER_VALUES"

// perVariable keeps each variable below the 128 kB that Linux allows. The prelude has the same figure.
const perVariable = 5000

// Variables returns the environment that gives a probe build these settings, each "NUMBER=VALUE".
// Those that do not fit in ValuesVariable go on in others, whose names end in B, C and so on.
func Variables(settings []string) map[string]string {
	variables := map[string]string{ValuesVariable: ""}
	name := ValuesVariable
	for part := range slices.Chunk(settings, perVariable) {
		variables[name] = strings.Join(part, ",")
		name = ValuesVariable + string(rune('A'+len(variables)))
	}
	return variables
}

//go:embed prelude.h
var prelude string

// A Place is where a literal starts.
type Place struct {
	File  string
	Start int
}

// An edit replaces a file's bytes from start to end.
type edit struct {
	start, end int
	text       string
}

type rewriter struct {
	*Program
	edits   map[*source][]edit
	varying []*definition
	// ranks order the constructors, so that each runs after those that it reads.
	ranks map[*definition]int
	// loosened holds the statements that have lost their const.
	loosened    map[*statement]bool
	freedMacros map[string]bool
}

// Probe returns the files that have to change for the chosen literals, numbered from 0,
// to be read at start-up. Every line keeps its number for the compiler's messages.
func (p *Program) Probe(chosen []Place) []lexer.File {
	r := rewriter{Program: p, edits: map[*source][]edit{}, ranks: map[*definition]int{}, loosened: map[*statement]bool{}, freedMacros: map[string]bool{}}
	r.varying = p.dependents(r.replaceLiterals(chosen))
	for _, d := range r.varying {
		r.rank(d)
	}
	for _, d := range r.varying {
		switch d.kind {
		case variable:
			r.freeVariable(d)
		case enumerator:
			r.freeEnumerator(d)
		case function:
			r.freeFunction(d)
		case ranged:
			r.freeMacro(d.declaredBy)
		}
	}
	var files []lexer.File
	for _, file := range p.files {
		r.dropChecks(file)
		if len(r.edits[file]) == 0 {
			continue
		}
		start := len(file.Text) - len(strings.TrimPrefix(file.Text, lexer.ByteOrderMark))
		text := strings.ReplaceAll(prelude, "KINGMAKER_COUNT", fmt.Sprint(len(chosen))) + "#line 1\n" + r.edited(file, start, len(file.Text))
		files = append(files, lexer.File{Name: file.Name, Text: text})
	}
	return files
}

func (r *rewriter) replaceLiterals(chosen []Place) (roots []*definition) {
	numbers := map[Place]int{}
	for n, place := range chosen {
		numbers[place] = n
	}
	for _, c := range r.Constants {
		for _, d := range c.definitions {
			before := len(r.edits[d.file])
			for _, l := range d.literals {
				if n, ok := numbers[Place{c.File, l.Start}]; ok {
					r.edit(d.file, l.Start, l.End, readAtStartUp(n, l, d.file.Text[l.End-1]))
				}
			}
			if len(r.edits[d.file]) > before {
				roots = append(roots, d)
			}
		}
	}
	return roots
}

// readAtStartUp returns what replaces literal n, whose text ends in last. A fraction is passed as a whole number of its last place.
func readAtStartUp(n int, l lexer.Literal, last byte) string {
	scale := math.Pow10(l.Decimals)
	call := fmt.Sprintf(" KINGMAKER_AT(%d, %.0f)", n, l.Value*scale)
	switch {
	case l.Decimals == 0:
		return call
	case last == 'f' || last == 'F':
		return fmt.Sprintf(" ((float)(%s / %.1f))", call, scale)
	}
	return fmt.Sprintf(" (%s / %.1f)", call, scale)
}

// freeMacro lets the variables that a macro declares, and those of the macros that it uses, be set at start-up.
func (r *rewriter) freeMacro(name string) {
	if r.freedMacros[name] {
		return
	}
	r.freedMacros[name] = true
	for _, d := range r.byName[name] {
		if d.kind != function || d.statement != nil {
			continue
		}
		for _, t := range d.value {
			if t.Is("constexpr") {
				r.replace(d.file, t, "const")
			} else if t.Kind == lexer.Word {
				r.freeMacro(t.Text)
			}
		}
	}
}

func (r *rewriter) edit(file *source, start, end int, text string) {
	r.edits[file] = append(r.edits[file], edit{start, end, text})
}

func (r *rewriter) replace(file *source, t lexer.Token, text string) {
	r.edit(file, t.Start, t.End(), text)
}

// blank puts text in the place of some code, and keeps its lines.
func (r *rewriter) blank(file *source, code lexer.Tokens, text string) {
	start, end := code[0].Start, code[len(code)-1].End()
	r.edits[file] = slices.DeleteFunc(r.edits[file], func(e edit) bool { return e.start >= start && e.end <= end })
	r.edit(file, start, end, text+strings.Repeat("\n", code[len(code)-1].Line-code[0].Line))
}

// insert puts whole lines at an offset on a line.
func (r *rewriter) insert(file *source, at, line int, lines ...string) {
	r.edit(file, at, at, fmt.Sprintf("\n%s\n#line %d\n", strings.Join(lines, "\n"), line))
}

// edited returns a part of a file with the edits so far.
func (r *rewriter) edited(file *source, start, end int) string {
	edits := slices.DeleteFunc(slices.Clone(r.edits[file]), func(e edit) bool { return e.start < start || e.end > end })
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var text strings.Builder
	for _, e := range edits {
		if e.start >= start {
			text.WriteString(file.Text[start:e.start] + e.text)
			start = e.end
		}
	}
	return text.String() + file.Text[start:end]
}

func (r *rewriter) valueOf(d *definition) string {
	return r.edited(d.file, d.value[0].Start, d.value[len(d.value)-1].End())
}

// sourcesOf returns the varying definitions that d's value reads.
func (r *rewriter) sourcesOf(d *definition) (found []*definition) {
	for _, other := range r.varying {
		if other != d && slices.Contains(r.users[other.name.Text], d) && len(r.reads(d.file, d.value, other)) > 0 {
			found = append(found, other)
		}
	}
	return found
}

func (r *rewriter) rank(d *definition) int {
	if _, known := r.ranks[d]; !known {
		r.ranks[d] = 0 // in case of a cycle
		for _, other := range r.sourcesOf(d) {
			r.ranks[d] = max(r.ranks[d], r.rank(other)+1)
		}
	}
	return r.ranks[d]
}

// Priorities up to 100 are reserved, so no constructor of the engine's comes before these.
const firstPriority, lastPriority = 90, 100

func (r *rewriter) freeVariable(d *definition) {
	s := d.statement
	if d.isWorkedOut() {
		return
	}
	r.loosen(d)
	if s.scope == inClass || s.scope == inFunction && !s.specifiers.Has("static") {
		return
	}
	for _, other := range r.sourcesOf(d) {
		if other.kind != variable || other.isArray() {
			continue
		}
		for _, t := range r.reads(d.file, d.value, other) {
			r.replace(d.file, t, "KINGMAKER_LATE("+t.Text+")")
		}
	}
	assign := fmt.Sprintf("__typeof__(%s) kingmaker_new = %s;\n__builtin_memcpy((void *)&%[1]s, (const void *)&kingmaker_new, sizeof kingmaker_new);",
		d.name.Text, r.valueOf(d))
	constructor := fmt.Sprintf("__attribute__((constructor(%d))) static void kingmaker_set_%s_%d(void)",
		min(firstPriority+r.ranks[d], lastPriority), d.name.Text, d.name.Start)
	after := []string{constructor + " {", assign, "}"}
	if s.scope == inFunction {
		after = []string{"{ static int kingmaker_done; if (!kingmaker_done) {", assign, "kingmaker_done = 1; } }"}
	} else if r.isReadEarly(d) {
		after = append(after, "#else", constructor+" { if (__is_trivially_copyable(__typeof__("+d.name.Text+"))) {", assign, "} }")
	}
	inC := func(at, late string, more ...string) []string {
		return slices.Concat([]string{"#ifndef __cplusplus", "#undef KINGMAKER_AT", "#undef KINGMAKER_LATE",
			"#define KINGMAKER_AT(index, value) " + at, "#define KINGMAKER_LATE(name) " + late}, more, []string{"#endif"})
	}
	r.insert(d.file, d.value[0].Start, d.value[0].Line, inC("(value)", "1")...)
	r.insert(d.file, s.semicolon.End(), s.semicolon.Line, inC("kingmaker_value(index, value)", "name", after...)...)
}

// isReadEarly reports whether C++ too needs the constructor, and can take it. Another file's
// static objects may be made before this file's, and would find a shared table still empty.
func (r *rewriter) isReadEarly(d *definition) bool {
	return r.ranks[d] == 0 && len(r.externs(d)) > 0 && !d.statement.specifiers.At(len(d.statement.specifiers)-1).Is("::") && (d.isArray() || !d.value[0].Is("{", "("))
}

// loosen lets a statement's variables be set at start-up, here and wherever they are declared.
func (r *rewriter) loosen(d *definition) {
	s := d.statement
	if r.loosened[s] {
		return
	}
	r.loosened[s] = true
	// The const of a pointer's specifiers belongs to what it points at.
	constant := d.isPointer()
	for i := 0; i < len(s.specifiers); i = max(s.specifiers.Next(i), s.specifiers.AfterAngles(i)) {
		var words []string
		for _, t := range r.expanded(s.specifiers[i]) {
			switch {
			case t.Is("static") && s.scope == inClass && !s.specifiers.Has("inline"):
				words = append(words, "static inline")
			case t.Is("const") && !d.isPointer(), t.Is("constexpr"):
				if !constant {
					constant, words = true, append(words, "KINGMAKER_CONST")
				}
				if t.Is("constexpr") && s.scope == inFunction && !s.specifiers.Has("static") {
					words = append(words, "KINGMAKER_STATIC") // so that a lambda still need not capture it
				}
			case !t.Is("constinit"):
				words = append(words, t.Text)
			}
		}
		if text := strings.Join(words, " "); text != s.specifiers[i].Text {
			r.replace(d.file, s.specifiers[i], text)
		}
	}
	for _, sibling := range s.definitions {
		if name := slices.Index(sibling.declarator, sibling.name); sibling.declarator.At(name - 1).Is("const") {
			r.replace(d.file, sibling.declarator[name-1], "KINGMAKER_CONST")
		}
		for _, other := range r.externs(sibling) {
			r.loosen(other)
		}
	}
}

// expanded returns the words of a macro that hides a const, as an engine with a tuner of its own often has, or else the token itself.
func (r *rewriter) expanded(t lexer.Token) lexer.Tokens {
	for _, d := range r.byName[t.Text] {
		if d.kind == macro && d.value.Has("const", "constexpr") && !slices.ContainsFunc(d.value, func(t lexer.Token) bool { return t.Kind != lexer.Word }) {
			return d.value
		}
	}
	return lexer.Tokens{t}
}

// freeEnumerator renames it, and after the enum gives its name to something that can vary.
func (r *rewriter) freeEnumerator(d *definition) {
	// The first of an enum's members to come here does them all, in their own order.
	s := d.statement
	if r.loosened[s] || s.semicolon.Text == "" {
		return
	}
	r.loosened[s] = true
	var lines []string
	for _, e := range s.definitions {
		if _, varies := r.ranks[e]; !varies || e.kind != enumerator {
			continue
		}
		name, value, storage := e.name.Text, r.valueOf(e), "static const"
		if s.scope == inClass {
			storage = "static inline const"
		}
		r.replace(e.file, e.name, "kingmaker_was_"+name)
		r.blank(e.file, e.value, "0")
		lines = append(lines, "#ifdef __cplusplus", fmt.Sprintf("%s %s %s = (%[2]s)(%[4]s);", storage, cmp.Or(e.enum, "int"), name, value),
			"#else", fmt.Sprintf("#define %s ((int)(%s))", name, oneLine(value)), "#endif")
	}
	r.insert(d.file, s.semicolon.End(), s.semicolon.Line, lines...)
}

func oneLine(code string) string {
	ts, _ := lex(code)
	var text strings.Builder
	for i, t := range ts {
		if t.Start > ts.At(i-1).End() {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

func (r *rewriter) freeFunction(d *definition) {
	if d.statement == nil {
		return
	}
	head, text := d.statement.specifiers, "inline"
	if head.Has("inline") {
		text = ""
	}
	r.replace(d.file, head[head.Find("constexpr", "consteval")], text)
}

// dropChecks removes what would test a varying value when compiling.
func (r *rewriter) dropChecks(file *source) {
	code := file.code
	for i, t := range code {
		asserts := t.Is("static_assert", "_Static_assert")
		if !code.At(i+1).Is("(") || !asserts && (!t.Is("constexpr") || !code.At(i-1).Is("if")) {
			continue
		}
		tested := code.Inside(i + 1)
		if !slices.ContainsFunc(r.varying, func(d *definition) bool { return len(r.reads(file, tested, d)) > 0 }) {
			continue
		}
		if asserts {
			r.blank(file, tested, `1, ""`)
		} else {
			r.replace(file, t, "")
		}
	}
}
