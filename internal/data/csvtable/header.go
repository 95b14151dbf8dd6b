// Package csvtable reads tables as spreadsheets and data frames save them: with commas,
// semicolons, tabs or bars between the cells, and perhaps a title above the header.
package csvtable

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"unicode"
)

// A Header is the row that names a table's columns.
type Header struct {
	Names     []string // as written, without the space around them
	Separator byte
	Line      int // from 1
}

// Find returns the column of the first of the names that the header has, or -1.
// The names must be in the form that PlainName gives.
func (h Header) Find(names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(h.Names, func(written string) bool { return PlainName(written) == name }); i >= 0 {
			return i
		}
	}
	return -1
}

// PlainName keeps the letters and digits of a column's name, in lower case and without
// a unit in parentheses. "Score (cp)" gives "score", and "White_Elo" "whiteelo".
func PlainName(name string) string {
	name, _, _ = strings.Cut(name, "(")
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
}

// mostTitleLines is how many lines may stand above a header.
const mostTitleLines = 50

// FindHeader returns the first line of head, which is the start of a text, that accept takes for a header.
func FindHeader(head []byte, accept func(Header) bool) (Header, bool) {
	number := 0
	for line := range bytes.Lines(head) {
		number++
		if number > mostTitleLines {
			break
		}
		if header, ok := ParseHeader(line, accept); ok {
			header.Line = number
			return header, true
		}
	}
	return Header{}, false
}

// ParseHeader splits a line at the separator that gives the most columns, of those with which accept takes it.
func ParseHeader(line []byte, accept func(Header) bool) (best Header, found bool) {
	for _, separator := range []byte(",\t;|") {
		names, err := newCSVReader(bytes.NewReader(line), separator).Read()
		if err != nil || len(names) <= len(best.Names) {
			continue
		}
		for i := range names {
			names[i] = strings.TrimSpace(names[i])
		}
		if header := (Header{Names: names, Separator: separator}); accept(header) {
			best, found = header, true
		}
	}
	return best, found
}

func setSeparator(reader *csv.Reader, separator byte) {
	reader.Comma = rune(separator)
	reader.TrimLeadingSpace = separator != '\t' // It would also swallow the tab after an empty cell.
}
