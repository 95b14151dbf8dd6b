// Package constants finds the named numbers in an engine's sources, in any language
// that the lexer knows, and says which of them the sources show to be no weights.
package constants

import (
	"slices"

	"github.com/kingmaker/kingmaker/internal/tuning/csource"
	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

// A Constant is a name with numbers in its value. Definitions of one name in one file make one constant.
type Constant struct {
	File, Name string
	Line       int
	Literals   []lexer.Literal
	// Ranged means that it is declared with its range, as the parameters of a search are.
	Ranged bool

	// local marks a variable of a function.
	local bool
	c     *csource.Constant
}

// A Program is all the sources of an engine.
type Program struct {
	// Files have their tables of zeros written out. The offsets of literals are in these texts.
	Files []lexer.File
	// Constants are in the order of the files, and then of their text.
	Constants []*Constant
	// C is the part that is C or C++.
	C *csource.Program

	uses map[string]*uses
}

// Parse reads those of the files that are in a known language. What it cannot make sense of, it passes over.
func Parse(files []lexer.File) *Program {
	files = slices.DeleteFunc(slices.Clone(files), func(f lexer.File) bool { return lexer.LanguageOf(f.Name) == nil })
	p := &Program{Files: files, uses: map[string]*uses{}}
	tokens := make([]lexer.Tokens, len(files))
	for i, file := range files {
		language := lexer.LanguageOf(file.Name)
		tokens[i] = language.Tokens(file.Text)
		p.noteUses(file.Name, language, tokens[i])
	}
	p.findConstants(tokens)
	if p.expandZeros(tokens) {
		p.findConstants(tokens)
	}
	return p
}

func (p *Program) findConstants(tokens []lexer.Tokens) {
	var cFiles []lexer.File
	aliases := map[string]lexer.Tokens{}
	for i, file := range p.Files {
		if lexer.LanguageOf(file.Name) == lexer.C {
			cFiles = append(cFiles, file)
		} else {
			noteAliases(aliases, tokens[i])
		}
	}
	p.C = csource.Parse(cFiles)
	p.Constants = nil
	for _, c := range p.C.Constants {
		p.Constants = append(p.Constants, &Constant{File: c.File, Name: c.Name, Line: c.Line, Literals: c.Literals, Ranged: c.Ranged, c: c})
	}
	for i, file := range p.Files {
		if language := lexer.LanguageOf(file.Name); language != lexer.C {
			f := finder{language: language, file: file, tokens: tokens[i], aliases: aliases}
			p.Constants = append(p.Constants, f.find()...)
		}
	}
}

// Rigidity says why a C compiler needs the constant's value, or is empty if it can vary.
func (p *Program) Rigidity(c *Constant) string {
	if c.c == nil {
		return ""
	}
	return p.C.Rigidity(c.c)
}

// Text returns one of the Files.
func (p *Program) Text(name string) string {
	return p.Files[slices.IndexFunc(p.Files, func(f lexer.File) bool { return f.Name == name })].Text
}
