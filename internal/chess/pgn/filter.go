// Choosing games by their tags.

package pgn

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Filter is a list of terms that a game's tags must all satisfy.
type Filter struct {
	terms       []term
	requireTags bool
	// MatchCase makes the case of letters matter, in the names of tags and in their values.
	MatchCase bool
}

type term struct {
	text, tag, operator, value string
	// The value as each kind that can be ordered. A year alone is both.
	number           int64
	date             date
	isNumber, isDate bool
}

var termShape = regexp.MustCompile(`^([A-Za-z][\w.+#:/-]*)\s*(>=|<=|!=|=|<|>)\s*([^<>=].*)?$`)

// joinedTerm finds a second term within a value.
var joinedTerm = regexp.MustCompile(`(?i)(,|&|\|| and | or )\s*[a-z]\w*\s*(>|<|!?=)`)

// ParseFilter reads terms such as "WhiteElo>=2400;Date<2020.01.01". A game that
// lacks a term's tag passes that term, unless requireTags is set.
func ParseFilter(text string, requireTags bool) (Filter, error) {
	filter := Filter{requireTags: requireTags}
	for part := range strings.SplitSeq(text, ";") {
		part = strings.TrimSpace(part)
		if part == "" {
			continue
		}
		match := termShape.FindStringSubmatch(part)
		if match == nil {
			return Filter{}, fmt.Errorf("the term %q is not a tag, one of = != > < >= <=, and a value, as in WhiteElo>=2400", part)
		}
		t := term{text: part, tag: match[1], operator: match[2], value: strings.TrimSpace(match[3])}
		if len(t.value) >= 2 && t.value[0] == '"' && strings.HasSuffix(t.value, `"`) {
			t.value = t.value[1 : len(t.value)-1]
		} else if joinedTerm.MatchString(t.value) {
			return Filter{}, fmt.Errorf("%q seems to be several terms; join them by ; or put the value in quotes", part)
		}
		t.number, t.isNumber = parseInteger([]byte(t.value))
		t.date, t.isDate = parseDate([]byte(t.value))
		if t.operator != "=" && t.operator != "!=" && !t.isNumber && !t.isDate {
			return Filter{}, fmt.Errorf("the term %q needs an integer or a date such as 2020.12.31 after %s; terms are joined by ;", part, t.operator)
		}
		filter.terms = append(filter.terms, t)
	}
	return filter, nil
}

// Failed returns the first term that the tags do not satisfy, or "".
func (f Filter) Failed(tags Tags) string {
	for i := range f.terms {
		t := &f.terms[i]
		if tag, ok := f.find(tags, t.tag); ok && !t.holds(tag, f.MatchCase) || !ok && f.requireTags {
			return t.text
		}
	}
	return ""
}

// Tags returns the names that the terms ask for.
func (f Filter) Tags() (names []string) {
	for _, t := range f.terms {
		names = append(names, t.tag)
	}
	return names
}

// Lacking returns those of the names that are not among a game's tags, in the storage of names.
func (f Filter) Lacking(tags Tags, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		_, found := f.find(tags, name)
		return found
	})
}

func (f Filter) find(tags Tags, name string) (Tag, bool) {
	if tag, ok := tags.Find(name); ok || f.MatchCase {
		return tag, ok
	}
	for _, tag := range tags {
		if len(tag.Name) == len(name) && strings.EqualFold(string(tag.Name), name) {
			return tag, true
		}
	}
	return Tag{}, false
}

func (t *term) holds(tag Tag, matchCase bool) bool {
	if t.operator == "=" || t.operator == "!=" {
		value := tag.Value()
		equal := value == t.value || !matchCase && strings.EqualFold(value, t.value)
		return equal == (t.operator == "=")
	}
	order, ok := t.compare(bytes.TrimSpace(tag.Raw))
	switch {
	case !ok:
		return false
	case order == 0:
		return strings.HasSuffix(t.operator, "=")
	}
	return (order < 0) == (t.operator[0] == '<')
}

// compare orders a tag's value against the term's, if that can be done.
func (t *term) compare(value []byte) (order int, ok bool) {
	if n, ok := parseInteger(value); ok && t.isNumber {
		return cmp.Compare(n, t.number), true
	}
	d, ok := parseDate(value)
	if !ok || !t.isDate {
		return 0, false
	}
	// A date with unknown parts is any day that it could be, and must compare
	// alike on all of them. The term's own precision is the one that counts.
	known := slices.Index(append(t.date[:], 0), 0)
	first, last := d, d
	for i, limit := range (date{9999, 12, 31}) {
		if d[i] == 0 {
			first[i], last[i] = 1, limit
		}
	}
	early, late := slices.Compare(first[:known], t.date[:known]), slices.Compare(last[:known], t.date[:known])
	if t.operator == ">=" || t.operator == "<" {
		return early, (early < 0) == (late < 0)
	}
	return early, (early > 0) == (late > 0)
}

func parseInteger(text []byte) (int64, bool) {
	if len(text) == 0 || bytes.ContainsAny(text, ".?") {
		return 0, false // The common failures, without the cost of an error.
	}
	n, err := strconv.ParseInt(string(text), 10, 64)
	return n, err == nil
}

// A date is a year, month and day, of which the last two are 0 if unknown.
type date [3]int

// parseDate reads 2020.12.31, 2020-12-31, 2020/12/31, 2020.??.??, 2020.12 or 2020.
func parseDate(text []byte) (d date, ok bool) {
	part, digits := 0, 0
	for _, c := range text {
		switch {
		case isDigit(c) && digits < 4:
			d[part] = d[part]*10 + int(c-'0')
			digits++
		case c == '?' && part > 0 && d[part] == 0:
		case (c == '.' || c == '-' || c == '/') && part < 2:
			part, digits = part+1, 0
		default:
			return d, false
		}
	}
	return d, d[0] >= 1000 && d[1] <= 12 && d[2] <= 31
}
