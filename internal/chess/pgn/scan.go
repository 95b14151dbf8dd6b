// Small steps through text, shared by the cutter and the reader.

package pgn

import "bytes"

const bom = "\xef\xbb\xbf"

// isSpace includes the control characters, among them a stray NUL or Ctrl-Z.
func isSpace(c byte) bool   { return c <= ' ' }
func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }
func isDigit(c byte) bool   { return c-'0' < 10 }
func isLetter(c byte) bool  { return c|0x20-'a' < 26 }

// at returns text[i], or 0 outside the text.
func at(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// skipSpace passes white space and byte order marks.
func skipSpace(text []byte, i int) int {
	for i < len(text) {
		if c := text[i]; isSpace(c) {
			i++
		} else if c == bom[0] && hasPrefix(text[i:], bom) {
			i += len(bom)
		} else {
			break
		}
	}
	return i
}

// skipBlanks passes white space within a line.
func skipBlanks(text []byte, i int) int {
	for i < len(text) && isSpace(text[i]) && !isLineEnd(text[i]) {
		i++
	}
	return i
}

func skipDigits(text []byte, i int) int {
	for isDigit(at(text, i)) {
		i++
	}
	return i
}

// trimmedEnd returns where text[:i] ends without its trailing white space.
func trimmedEnd(text []byte, i int) int {
	for i > 0 && isSpace(text[i-1]) {
		i--
	}
	return i
}

func lineEnd(text []byte, i int) int {
	for i < len(text) && !isLineEnd(text[i]) {
		i++
	}
	return i
}

// endsLine reports whether only white space follows i on its line.
func endsLine(text []byte, i int) bool {
	i = skipBlanks(text, i)
	return i == len(text) || isLineEnd(text[i])
}

// startsLine reports whether only white space and byte order marks come before i on its line.
func startsLine(text []byte, i int) bool {
	for i > 0 && !isLineEnd(text[i-1]) {
		if isSpace(text[i-1]) {
			i--
		} else if i >= len(bom) && hasPrefix(text[i-len(bom):], bom) {
			i -= len(bom)
		} else {
			return false
		}
	}
	return true
}

// startsParagraph reports whether a blank line comes just before i.
func startsParagraph(text []byte, i int) bool { return countLines(text[trimmedEnd(text, i):i]) >= 2 }

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

// find returns the index of the first c in text[from:to], or to.
func find(text []byte, c byte, from, to int) int {
	if i := bytes.IndexByte(text[from:to], c); i >= 0 {
		return from + i
	}
	return to
}

// headerLookahead is how far startsHeader looks.
const headerLookahead = 4096

// startsHeader reports whether two whole lines of tag pairs in a row begin with
// the bracket at i. After movetext they start a game wherever they stand, even
// inside a comment. That one local rule lets shards be cut without parsing.
func startsHeader(text []byte, i int) bool {
	if !isLetter(at(text, skipBlanks(text, i+1))) || !startsLine(text, i) {
		return false
	}
	text = text[i:min(i+headerLookahead, len(text))]
	end, ok := tagLine(text, 0)
	if ok {
		_, ok = tagLine(text, skipSpace(text, end))
	}
	return ok
}

// tagLine reports whether tag pairs fill the line from i on, and where they end.
func tagLine(text []byte, i int) (end int, ok bool) {
	for {
		_, end = parseTag(text, i)
		if end == i || text[end-1] != ']' {
			return 0, false
		}
		if endsLine(text, end) {
			return end, true
		}
		i = skipBlanks(text, end)
	}
}

// findHeader returns the first place in text[from:to] where startsHeader holds, or to.
func findHeader(text []byte, from, to int) int {
	for i := find(text, '[', from, to); i < to; i = find(text, '[', i+1, to) {
		if startsHeader(text, i) {
			return i
		}
	}
	return to
}
