// Cutting a source into tokens, without running the preprocessor.

package csource

import (
	"slices"
	"strings"
)

type tokenKind uint8

const (
	punctuation tokenKind = iota
	word
	number
	quoted
)

type token struct {
	kind        tokenKind
	text        string
	start, line int
	// span is the distance to the bracket that closes this one, or 0.
	span int
}

func (t token) end() int { return t.start + len(t.text) }

func (t token) is(texts ...string) bool { return slices.Contains(texts, t.text) }

// tokens is a run of them, in which looking past either end finds an empty one.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

// next returns the index after token i, and after its brackets if it opens some.
func (ts tokens) next(i int) int { return min(i+ts[i].span+1, len(ts)) }

// inside returns what lies between the bracket at i and its partner.
func (ts tokens) inside(i int) tokens { return ts[i+1 : min(i+max(1, ts[i].span), len(ts))] }

// find returns the first of the texts outside any brackets, or -1.
func (ts tokens) find(texts ...string) int {
	for i := 0; i < len(ts); i = ts.next(i) {
		if ts[i].is(texts...) {
			return i
		}
	}
	return -1
}

func (ts tokens) has(texts ...string) bool { return ts.find(texts...) >= 0 }

// afterAngles returns the index after the template arguments that open at i, or i if that is a less-than sign.
func (ts tokens) afterAngles(i int) int {
	if !ts.at(i).is("<") || ts.at(i-1).kind != word {
		return i
	}
	for depth, j := 0, i; j < len(ts) && !ts[j].is(";", "{", "}", ")", "?", "&&", "||"); j = ts.next(j) {
		if ts[j].is("<") {
			depth++
		} else if ts[j].is(">") {
			depth--
			if depth == 0 {
				return j + 1
			}
		}
	}
	return i
}

// pair sets the span of each opening bracket, and reports whether all have partners.
func (ts tokens) pair() (balanced bool) {
	var open []int
	balanced = true
	for i := range ts {
		ts[i].span = 0
		if ts[i].is("(", "[", "{") {
			open = append(open, i)
		} else if kind := slices.Index([]string{")", "]", "}"}, ts[i].text); kind >= 0 {
			if last := len(open) - 1; last >= 0 && ts[open[last]].text == "([{"[kind:kind+1] {
				ts[open[last]].span, open = i-open[last], open[:last]
			} else {
				balanced = false
			}
		}
	}
	return balanced && len(open) == 0
}

// A conditional is an #if whose #endif has not been reached.
type conditional struct {
	branch     int  // where its present branch starts in the code
	dead, torn bool // that branch is #if 0; an earlier one left a bracket open
	directives int
}

// lex returns the code, and each directive without its #. All branches of an #if are kept, since
// the flags of the build are not known, except #if 0 and those that would open a bracket twice.
func lex(text string) (code tokens, directives []tokens) {
	var open []conditional
	l := lexer{text: text, at: len(text) - len(strings.TrimPrefix(text, byteOrderMark)), line: 1}
	for t, ok := l.token(false); ok; t, ok = l.token(false) {
		if !t.is("#") {
			code = append(code, t)
			continue
		}
		var directive tokens
		for t, ok := l.token(true); ok; t, ok = l.token(true) {
			directive = append(directive, t)
		}
		directive.pair()
		if name := directive.at(0); name.is("else", "elif", "elifdef", "elifndef", "endif") && len(open) > 0 {
			c := &open[len(open)-1]
			if c.dead {
				directives = directives[:c.directives]
			}
			if c.dead || c.torn {
				code = code[:c.branch]
			}
			*c = conditional{branch: len(code), torn: c.torn || !code[c.branch:].pair()}
			if name.is("endif") {
				open = open[:len(open)-1]
			}
		} else if name.is("if", "ifdef", "ifndef") {
			open = append(open, conditional{branch: len(code), dead: len(directive) == 2 && directive[1].is("0"), directives: len(directives)})
		}
		directives = append(directives, directive)
	}
	code.pair()
	return code, directives
}

const byteOrderMark = "\ufeff"

type lexer struct {
	text     string
	at, line int
}

func (l *lexer) advance(n int) {
	n = min(n, len(l.text)-l.at)
	l.line += strings.Count(l.text[l.at:l.at+n], "\n")
	l.at += n
}

// lengthTo returns the length of text up to the end of the first mark after from, or all of it.
func lengthTo(text string, from int, mark string) int {
	if i := strings.Index(text[from:], mark); i >= 0 {
		return from + i + len(mark)
	}
	return len(text)
}

// token skips space and comments. Within a directive it stops at the end of the line.
func (l *lexer) token(inDirective bool) (token, bool) {
	for l.at < len(l.text) {
		switch rest := l.text[l.at:]; {
		case rest[0] == '\n' && inDirective:
			return token{}, false
		case rest[0] <= ' ':
			l.advance(1)
		case strings.HasPrefix(rest, "\\\n"), strings.HasPrefix(rest, "\\\r\n"):
			l.advance(lengthTo(rest, 0, "\n"))
		case strings.HasPrefix(rest, "/*"):
			l.advance(lengthTo(rest, 2, "*/"))
		case strings.HasPrefix(rest, "//"):
			n := lengthTo(rest, 0, "\n")
			for n < len(rest) && strings.HasSuffix(strings.TrimSuffix(rest[:n-1], "\r"), `\`) {
				n = lengthTo(rest, n, "\n")
			}
			l.advance(len(strings.TrimSuffix(rest[:n], "\n")))
		default:
			kind, n := measure(rest)
			t := token{kind: kind, text: rest[:n], start: l.at, line: l.line}
			l.advance(n)
			return t, true
		}
	}
	return token{}, false
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isWordByte(c byte) bool {
	return isDigit(c) || (c|0x20)-'a' < 26 || c == '_' || c == '$' || c >= 0x80
}

// measure returns the kind and length of the token that starts text.
func measure(text string) (tokenKind, int) {
	n := 1
	switch c := text[0]; {
	case isDigit(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		for n < len(text) && (isWordByte(text[n]) || text[n] == '.' || text[n] == '\'' ||
			(text[n] == '+' || text[n] == '-') && strings.ContainsRune("eEpP", rune(text[n-1]))) {
			n++
		}
		return number, n
	case isWordByte(c):
		for n < len(text) && isWordByte(text[n]) {
			n++
		}
		if tag, _, ok := strings.Cut(text[n:min(len(text), n+18)], "("); ok && text[n-1] == 'R' && strings.HasPrefix(tag, `"`) {
			return quoted, lengthTo(text, n, ")"+tag[1:]+`"`)
		}
		return word, n
	case c == '"' || c == '\'':
		// A quote ends with its line, as prose under #if 0 or #error has stray ones.
		for ; n < len(text) && text[n] != c && text[n] != '\n'; n++ {
			if strings.HasPrefix(text[n:], "\\\r\n") {
				n += 2
			} else if text[n] == '\\' {
				n++
			}
		}
		if n < len(text) && text[n] == c {
			n++
		}
		return quoted, min(n, len(text))
	case len(text) > 1 && (text[1] == '=' && strings.ContainsRune("=!<>+-*/%&|^", rune(c)) ||
		text[1] == c && strings.ContainsRune(":<&|+-", rune(c)) || text[:2] == "->"):
		return punctuation, 2
	}
	return punctuation, 1
}
