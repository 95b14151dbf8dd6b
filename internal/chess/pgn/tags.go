// Tag pairs.

package pgn

import (
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// A Tag is one tag pair, as it was written.
type Tag struct {
	Name []byte
	// Raw is what stands between the quotes, escapes and encoding included.
	Raw []byte
}

// Value returns the tag's value in UTF-8, without escapes.
func (t Tag) Value() string {
	value := unpack.String(t.Raw)
	if strings.ContainsAny(value, "\\\r\n") {
		return unescaper.Replace(value)
	}
	return value
}

var (
	unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`, "\r\n", " ", "\r", " ", "\n", " ")
	escaper   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "\r", " ", "\t", " ")
)

// AppendTag appends a tag pair and a line feed. Whatever value holds, it stays within its quotes.
func AppendTag(dst []byte, name, value string) []byte {
	dst = append(append(append(dst, '['), name...), ` "`...)
	return append(append(dst, escaper.Replace(value)...), "\"]\n"...)
}

// Tags are a game's tag pairs, in the order written.
type Tags []Tag

// Find returns the first tag of that name.
func (tags Tags) Find(name string) (Tag, bool) {
	for i := range tags {
		if string(tags[i].Name) == name {
			return tags[i], true
		}
	}
	return Tag{}, false
}

// Get returns the value of the first tag of that name, or "".
func (tags Tags) Get(name string) string {
	tag, _ := tags.Find(name)
	return tag.Value()
}

// ParseHeader appends the tags of a Game's Header to dst.
func ParseHeader(dst Tags, header []byte) Tags {
	dst, _, _ = readHeader(dst, header, 0)
	return dst
}

// readHeader appends the tags from i on, up to one more than maxTags. It returns
// where the last one ends, and whether the next game's tags follow at once.
func readHeader(tags Tags, text []byte, i int) (_ Tags, end int, again bool) {
	for end = i; i < len(text); i = skipSpace(text, i) {
		tag, next := parseTag(text, i)
		switch c := text[i]; {
		case next > i && len(tags) > 0 && beginsAnother(tags, tag):
			return tags, end, true
		case next > i:
			if len(tags) <= maxTags {
				tags = append(tags, tag)
			}
			tags, end = readPlainTags(tags, text, next)
			i = end
		case c == ';' || c == '%':
			i = lineEnd(text, i)
		default:
			return tags, end, false
		}
	}
	return tags, end, false
}

// beginsAnother tells the header of a game with no movetext from the next one.
func beginsAnother(tags Tags, tag Tag) bool {
	if string(tag.Name) == "Event" {
		_, repeated := tags.Find("Event")
		return repeated
	}
	return string(tag.Name) == string(tags[0].Name)
}

// parseTag reads the tag pair at i and returns where it ends, which is i if
// there is none. Only a value that is still open runs past the end of its line.
func parseTag(text []byte, i int) (Tag, int) {
	if at(text, i) != '[' {
		return Tag{}, i
	}
	if nameEnd, end := plainTag(text, i); end > i {
		return Tag{text[i+1 : nameEnd], text[nameEnd+2 : end-2]}, end
	}
	begin := skipBlanks(text, i+1)
	end := begin
	for end < len(text) && inName[text[end]] {
		end++
	}
	if !isLetter(at(text, begin)) {
		return Tag{}, i
	}
	name, open := text[begin:end], skipBlanks(text, end)
	if at(text, open) == '"' {
		raw, next := quotedValue(text, open+1)
		return Tag{name, raw}, next
	}
	// A bare value counts only on a line of its own, as in [Round 3].
	if open > end && startsLine(text, i) {
		if last := trimmedEnd(text, lineEnd(text, open)) - 1; last > open && text[last] == ']' {
			return Tag{name, text[open:last]}, last + 1
		}
	}
	return Tag{}, i
}

var inName = func() (set [256]bool) {
	for c := range byte(128) {
		set[c] = isLetter(c) || isDigit(c) || strings.IndexByte("_+#=:-./", c) >= 0
	}
	return set
}()

// quotedValue reads a value that starts at begin. Writers forget to escape
// quotes and backslashes, so the value ends at a quote and bracket that are
// either its first unescaped quote or the last thing before a line end or tag.
func quotedValue(text []byte, begin int) (raw []byte, next int) {
	fallback, clean, escaped := -1, true, false
	i := begin
	for ; i < len(text) && !isLineEnd(text[i]); i++ {
		if text[i] == '"' {
			if bracket := skipBlanks(text, i+1); at(text, bracket) == ']' {
				if clean && !escaped || endsLine(text, bracket+1) || !escaped && at(text, skipBlanks(text, bracket+1)) == '[' {
					return text[begin:i], bracket + 1
				}
				fallback = i
			}
			clean = clean && escaped
		}
		escaped = text[i] == '\\' && !escaped
	}
	if fallback >= 0 {
		return text[begin:fallback], skipBlanks(text, fallback+1) + 1
	}
	if quote := brokenValueEnd(text, i); clean && quote > i {
		return text[begin:max(trimmedEnd(text, quote), begin)], skipBlanks(text, quote+1) + 1
	}
	// The closing quote or bracket is missing.
	next = max(trimmedEnd(text, i), begin)
	if next > begin && (text[next-1] == ']' || text[next-1] == '"') {
		return text[begin : next-1], next
	}
	return text[begin:next], next
}

// brokenValueEnd returns the closing quote of a value that has a line break at i, or else i.
// It passes no opening bracket, so no header can start within the value.
func brokenValueEnd(text []byte, i int) int {
	const longest = 256
	for end := i; end < min(len(text), i+longest) && text[end] != '[' && text[end] != '{'; end++ {
		if text[end] != '"' {
			continue
		}
		if bracket := skipBlanks(text, end+1); at(text, bracket) == ']' && endsLine(text, bracket+1) {
			return end
		}
		break
	}
	return i
}
