// Package lexer cuts an engine's sources into tokens, and finds the numbers in an initialiser.
// One lexer serves every language: what differs between them is a row in Languages.
package lexer

import (
	"path"
	"slices"
	"strings"
)

// A Language is what must be known of one to find its constants.
type Language struct {
	Name       string
	Extensions []string

	// LineComments start a comment that runs to the end of the line. BlockComments are /* and */.
	LineComments                  []string
	BlockComments, NestedComments bool
	// LongQuotes open and close a string that may span lines.
	LongQuotes []string
	// Lifetimes means that an apostrophe need not open a character.
	Lifetimes bool
	// Preprocessed languages splice lines at a backslash, and put apostrophes between digits.
	Preprocessed bool

	// LineEnds means that the end of a line ends a statement. Indented means that blocks have no braces.
	LineEnds, Indented bool
	// Immutable are the keywords that make a local variable a constant.
	Immutable []string
	// NameFirst means that a declaration's type follows its name with no colon between them.
	NameFirst bool
	// Properties are defined with => as well as with =.
	Properties bool
	// Zeros is how a table of zeros is written without listing them.
	Zeros Zeros
	// Integers gives the ranges of the types that hold less than any 32-bit integer.
	Integers map[string]Range
}

// Zeros is a shorthand for a table of zeros.
type Zeros int

// The shorthands.
const (
	NoShorthand   Zeros = iota
	SizeAfterName       // int table[64] = {0}
	SizeInValue         // [64]int{} or new int[64]
	Semicolon           // [0; 64]
	Multiplied          // [0] * 64
)

// C is the row for both C and C++, since a header may be either.
var C = &Language{
	Name:         "C or C++",
	Extensions:   strings.Fields(".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inc .inl .ipp .tpp .tcc"),
	LineComments: slashes, BlockComments: true, Preprocessed: true, Zeros: SizeAfterName,
	Integers: map[string]Range{
		"bool": {0, 1}, "int8_t": signed8, "char": signed8, "uint8_t": unsigned8, "int16_t": signed16, "short": signed16,
		"uint16_t": unsigned16, "uint32_t": unsigned, "uint64_t": unsigned, "size_t": unsigned,
	},
}

// Languages are those whose constants can be tuned.
var Languages = []*Language{
	C,
	{
		Name: "Rust", Extensions: []string{".rs"}, LineComments: slashes, BlockComments: true, NestedComments: true,
		LongQuotes: []string{`"`}, Lifetimes: true, Immutable: []string{"const", "static", "let"}, Zeros: Semicolon, Integers: sizedIntegers,
	},
	{
		Name: "Go", Extensions: []string{".go"}, LineComments: slashes, BlockComments: true, LongQuotes: []string{"`"},
		LineEnds: true, Immutable: []string{"const"}, NameFirst: true, Zeros: SizeInValue,
		Integers: map[string]Range{
			"int8": signed8, "uint8": unsigned8, "byte": unsigned8, "int16": signed16, "uint16": unsigned16,
			"uint": unsigned, "uint32": unsigned, "uint64": unsigned,
		},
	},
	{
		Name: "Java", Extensions: []string{".java"}, LineComments: slashes, BlockComments: true, LongQuotes: []string{`"""`},
		Immutable: []string{"final"}, Zeros: SizeInValue, Integers: map[string]Range{"byte": signed8, "short": signed16, "char": unsigned16},
	},
	{
		Name: "Kotlin", Extensions: []string{".kt"}, LineComments: slashes, BlockComments: true, NestedComments: true,
		LongQuotes: []string{`"""`}, LineEnds: true, Immutable: []string{"val"},
		Integers: map[string]Range{"Byte": signed8, "byteArrayOf": signed8, "Short": signed16, "shortArrayOf": signed16},
	},
	{
		Name: "C#", Extensions: []string{".cs"}, LineComments: []string{"//", "#"}, BlockComments: true, LongQuotes: []string{`"""`},
		Immutable: []string{"const"}, Properties: true, Zeros: SizeInValue,
		Integers: map[string]Range{"sbyte": signed8, "byte": unsigned8, "short": signed16, "ushort": unsigned16, "uint": unsigned, "ulong": unsigned},
	},
	{Name: "Zig", Extensions: []string{".zig"}, LineComments: []string{"//", `\\`}, Immutable: []string{"const"}, Integers: sizedIntegers},
	{
		Name: "Python", Extensions: []string{".py"}, LineComments: []string{"#"}, LongQuotes: []string{`"""`, `'''`},
		LineEnds: true, Indented: true, Zeros: Multiplied,
	},
	{
		Name: "JavaScript", Extensions: []string{".js", ".mjs", ".cjs", ".ts"}, LineComments: slashes, BlockComments: true,
		LongQuotes: []string{"`"}, LineEnds: true, Immutable: []string{"const"},
		Integers: map[string]Range{"Int8Array": signed8, "Uint8Array": unsigned8, "Int16Array": signed16, "Uint16Array": unsigned16},
	},
}

var (
	slashes       = []string{"//"}
	sizedIntegers = map[string]Range{
		"i8": signed8, "u8": unsigned8, "i16": signed16, "u16": unsigned16, "u32": unsigned, "u64": unsigned, "usize": unsigned,
	}
)

// LanguageOf returns the language that a file's name implies, or nil.
func LanguageOf(name string) *Language {
	extension := strings.ToLower(path.Ext(name))
	for _, language := range Languages {
		if slices.Contains(language.Extensions, extension) {
			return language
		}
	}
	return nil
}

// A File is a source, named by its path in the tree.
type File struct {
	Name, Text string
}
