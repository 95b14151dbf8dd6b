// Tokens, and finding a way among their brackets.

package lexer

import "slices"

// A Kind is a sort of token.
type Kind uint8

// The kinds.
const (
	Punctuation Kind = iota
	Word
	Number
	Quoted
)

// A Token is a piece of a source, at an offset and on a line.
type Token struct {
	Kind        Kind
	Text        string
	Start, Line int
	// Span is the distance to the bracket that closes this one, or 0.
	Span int
}

// End is the offset after it.
func (t Token) End() int { return t.Start + len(t.Text) }

// Is reports whether it is one of the texts.
func (t Token) Is(texts ...string) bool { return slices.Contains(texts, t.Text) }

// Tokens is a run of them, in which looking past either end finds an empty one.
type Tokens []Token

// At returns token i.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// Next returns the index after token i, and after its brackets if it opens some.
func (ts Tokens) Next(i int) int { return min(i+ts[i].Span+1, len(ts)) }

// Inside returns what lies between the bracket at i and its partner.
func (ts Tokens) Inside(i int) Tokens { return ts[i+1 : min(i+max(1, ts[i].Span), len(ts))] }

// Find returns the first of the texts outside any brackets, or -1.
func (ts Tokens) Find(texts ...string) int {
	for i := 0; i < len(ts); i = ts.Next(i) {
		if ts[i].Is(texts...) {
			return i
		}
	}
	return -1
}

// Has reports whether one of the texts is there, outside any brackets.
func (ts Tokens) Has(texts ...string) bool { return ts.Find(texts...) >= 0 }

// AfterAngles returns the index after the template arguments that open at i, or i if that is a less-than sign.
func (ts Tokens) AfterAngles(i int) int {
	if !ts.At(i).Is("<") || ts.At(i-1).Kind != Word {
		return i
	}
	for depth, j := 0, i; j < len(ts) && !ts[j].Is(";", "{", "}", ")", "?", "&&", "||"); j = ts.Next(j) {
		if ts[j].Is("<") {
			depth++
		} else if ts[j].Is(">") {
			depth--
			if depth == 0 {
				return j + 1
			}
		}
	}
	return i
}

// Pair sets the span of each opening bracket, and reports whether all have partners.
func (ts Tokens) Pair() (balanced bool) {
	var open []int
	balanced = true
	for i := range ts {
		ts[i].Span = 0
		if ts[i].Is("(", "[", "{") {
			open = append(open, i)
		} else if kind := slices.Index([]string{")", "]", "}"}, ts[i].Text); kind >= 0 {
			if last := len(open) - 1; last >= 0 && ts[open[last]].Text == "([{"[kind:kind+1] {
				ts[open[last]].Span, open = i-open[last], open[:last]
			} else {
				balanced = false
			}
		}
	}
	return balanced && len(open) == 0
}
