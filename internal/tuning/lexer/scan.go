// Cutting a source into tokens.

package lexer

import "strings"

// ByteOrderMark may start a source, and is no token.
const ByteOrderMark = "\ufeff"

// A Scanner gives the tokens of a source, without its spaces and comments.
type Scanner struct {
	language *Language
	text     string
	at, line int
}

// NewScanner returns a scanner at the start of a text.
func (l *Language) NewScanner(text string) *Scanner {
	return &Scanner{language: l, text: text, at: len(text) - len(strings.TrimPrefix(text, ByteOrderMark)), line: 1}
}

// Tokens returns all those of a text, with their brackets paired.
func (l *Language) Tokens(text string) Tokens {
	var all Tokens
	scanner := l.NewScanner(text)
	for t, ok := scanner.Scan(); ok; t, ok = scanner.Scan() {
		all = append(all, t)
	}
	all.Pair()
	return all
}

// Scan returns the next token, or false at the end.
func (s *Scanner) Scan() (Token, bool) { return s.scan(false) }

// ScanInLine is Scan, but stops at the end of the line.
func (s *Scanner) ScanInLine() (Token, bool) { return s.scan(true) }

func (s *Scanner) scan(inLine bool) (Token, bool) {
	for s.at < len(s.text) {
		rest := s.text[s.at:]
		if rest[0] == '\n' && inLine {
			break
		}
		if n := s.language.blank(rest); n > 0 {
			s.advance(n)
			continue
		}
		kind, n := s.language.measure(rest)
		t := Token{Kind: kind, Text: rest[:n], Start: s.at, Line: s.line}
		s.advance(n)
		return t, true
	}
	return Token{}, false
}

func (s *Scanner) advance(n int) {
	s.line += strings.Count(s.text[s.at:s.at+n], "\n")
	s.at += n
}

// lengthTo returns the length of text up to the end of the first mark after from, or all of it.
func lengthTo(text string, from int, mark string) int {
	if i := strings.Index(text[from:], mark); i >= 0 {
		return from + i + len(mark)
	}
	return len(text)
}

// blank returns the length of the space or comment that starts text, or 0.
func (l *Language) blank(text string) int {
	switch {
	case text[0] <= ' ':
		return 1
	case strings.HasPrefix(text, "\\\n"), strings.HasPrefix(text, "\\\r\n"):
		return lengthTo(text, 0, "\n")
	case l.BlockComments && strings.HasPrefix(text, "/*"):
		return l.blockComment(text)
	}
	for _, mark := range l.LineComments {
		if !strings.HasPrefix(text, mark) {
			continue
		}
		n := lengthTo(text, 0, "\n")
		for l.Preprocessed && n < len(text) && strings.HasSuffix(strings.TrimSuffix(text[:n-1], "\r"), `\`) {
			n = lengthTo(text, n, "\n")
		}
		return len(strings.TrimSuffix(text[:n], "\n"))
	}
	return 0
}

func (l *Language) blockComment(text string) int {
	depth := 1
	for n := 2; n+1 < len(text); n++ {
		if text[n:n+2] == "*/" {
			depth--
			n++
		} else if l.NestedComments && text[n:n+2] == "/*" {
			depth++
			n++
		}
		if depth == 0 {
			return n + 1
		}
	}
	return len(text)
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isWordByte(c byte) bool {
	return isDigit(c) || (c|0x20)-'a' < 26 || c == '_' || c == '$' || c >= 0x80
}

// measure returns the kind and length of the token that starts text.
func (l *Language) measure(text string) (Kind, int) {
	for _, quote := range l.LongQuotes {
		if strings.HasPrefix(text, quote) {
			return Quoted, longString(text, quote)
		}
	}
	switch c := text[0]; {
	case isDigit(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		return Number, l.number(text)
	case isWordByte(c):
		return l.word(text)
	case c == '\'' && l.Lifetimes && len(text) > 2 && text[1] < 0x80 && isWordByte(text[1]) && text[2] != '\'':
		return Punctuation, 1
	case c == '"' || c == '\'':
		return Quoted, shortString(text)
	case len(text) > 1 && isOperator(text[:2]):
		return Punctuation, 2
	}
	return Punctuation, 1
}

// isOperator leaves out >>, which may close two lists of type arguments.
func isOperator(pair string) bool {
	switch pair {
	case "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", ":=", "::", "<<", "&&", "||", "++", "--", "->", "=>", "..":
		return true
	}
	return false
}

func (l *Language) number(text string) int {
	n := 1
	for ; n < len(text); n++ {
		switch c := text[n]; {
		case isWordByte(c), c == '\'' && l.Preprocessed:
		case c == '.' && !strings.HasPrefix(text[n:], ".."): // 0..8 is a range
		case (c == '+' || c == '-') && strings.ContainsRune("eEpP", rune(text[n-1])):
		default:
			return n
		}
	}
	return n
}

// word also takes the raw strings of C++ and Rust, which begin as one.
func (l *Language) word(text string) (Kind, int) {
	n := 1
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	rest := text[n:min(len(text), n+18)]
	if tag, _, ok := strings.Cut(rest, "("); l.Preprocessed && ok && text[n-1] == 'R' && strings.HasPrefix(tag, `"`) {
		return Quoted, lengthTo(text, n, ")"+tag[1:]+`"`)
	}
	if hashes, _, ok := strings.Cut(rest, `"`); l.Lifetimes && ok && text[:n] == "r" && strings.Trim(hashes, "#") == "" {
		return Quoted, lengthTo(text, n+len(hashes)+1, `"`+hashes)
	}
	return Word, n
}

func longString(text, quote string) int {
	for n := len(quote); n < len(text); n++ {
		if strings.HasPrefix(text[n:], quote) {
			return n + len(quote)
		}
		if text[n] == '\\' && quote != "`" {
			n++
		}
	}
	return len(text)
}

// shortString ends with its line at the latest, since prose under #if 0 and regular expressions have stray quotes.
func shortString(text string) int {
	n := 1
	for ; n < len(text) && text[n] != text[0] && text[n] != '\n'; n++ {
		if strings.HasPrefix(text[n:], "\\\r\n") {
			n += 2
		} else if text[n] == '\\' {
			n++
		}
	}
	if n < len(text) && text[n] == text[0] {
		n++
	}
	return min(n, len(text))
}
