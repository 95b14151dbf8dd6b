// The numbers of a text file.

package params

import (
	"bytes"
	"fmt"
	"math"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// The kinds of token in a file, in the order in which they are tried.
const (
	commentToken = `(?P<comment>#[^\r\n]*|//[^\r\n]*|(?:^|\r)[ \t]*;[^\r\n]*|/\*(?s:.*?)\*/)`
	// A key is all that stands between the start of a line, or of an entry in a list, and = or a colon.
	// A section's heading and a quoted phrase are names as well. Digits in any of them are never tuned.
	keyToken     = `(?P<key>(?:^|\r)[^\r\n=:,;{}()<#/]+[=:]|[,;{][ \t]*["'\pL_][^\r\n=:,;{}()<#/]*[=:])`
	headingToken = `(?P<heading>(?:^|\r)[ \t]*\[[\pL_][\pL\pN_ .-]*\]|"[\pL_][\pL\pN_ .-]*")`
	nameToken    = `(?P<name>` + plainName + `)(?:\[\d+\])*`
	dateToken    = `(?P<date>\d+-\d+-\d+)`
	numberToken  = `(?P<number>[-+−]?(?:\d+\.\d+|\.\d+|\d+)(?:[eE][-+]?\d+)?)(?P<suffix>[-−][\d.]+|[\pL\pN_.]*)`

	plainName = `[\pL_][\pL\pN_]*(?:[.-][\pL\pN_]+)*`
)

var subscript = regexp.MustCompile(`\[\d+\]`)

// mostDecimals keeps the least change of a number within what a float64 can hold.
const mostDecimals = 100

// FromFile finds the numbers in a text, outside its comments and keys. Each belongs to the table that the
// last name before it gives, or else the file's own name.
func FromFile(c Choice, name string, text []byte) (*Set, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("file: %s is not text", name)
	}
	s := &Set{Version: Version, Kind: File, Texts: map[string][]byte{name: text}}
	table, sizes := path.Base(name), map[string]int{}
	line, counted := 1, 0
	// These are compiled here because they are slow to compile, and few runs tune a file.
	fileToken := regexp.MustCompile(`(?m)` + strings.Join([]string{commentToken, keyToken, headingToken, nameToken, dateToken, numberToken}, "|"))
	nameInKey := regexp.MustCompile(plainName)
	for _, at := range fileToken.FindAllSubmatchIndex(text, -1) {
		group := func(name string) string {
			i := 2 * fileToken.SubexpIndex(name)
			return string(text[max(at[i], 0):max(at[i+1], 0)])
		}
		if named := tableName(group("key")+group("heading")+group("name"), nameInKey); named != "" {
			table = named
		}
		number, suffix := group("number"), group("suffix")
		if number == "" {
			continue
		}
		line, counted = line+lineBreaks(text[counted:at[0]]), at[0]
		if strings.HasPrefix(suffix, "-") || strings.HasPrefix(suffix, "−") {
			return nil, fmt.Errorf("file: %s:%d: %s may be a range or two numbers; put a space or a comma between them, or move it into a comment", name, line, number+suffix)
		}
		number = strings.Replace(number, "−", "-", 1)
		if isFloat := strings.EqualFold(suffix, "f") && strings.Contains(number, "."); suffix != "" && !isFloat {
			continue // A mask such as 0x1f, a version such as 1.2.3 or a quantity such as 5ms is no weight.
		}
		value, err := strconv.ParseFloat(number, 64)
		if err != nil || decimalsOf(number) > mostDecimals {
			return nil, fmt.Errorf("file: %s:%d: %s is too large or too small to tune", name, line, number)
		}
		s.Parameters = append(s.Parameters, Parameter{
			Table: table, Index: sizes[table], Value: value, Decimals: decimalsOf(number),
			Min: min(value, math.MinInt32), Max: max(value, math.MaxInt32),
			File: name, Line: line, Start: at[0], End: at[1] - len(suffix),
		})
		sizes[table]++
	}
	if len(s.Parameters) == 0 {
		return nil, fmt.Errorf("file: %s has no numbers outside its comments", name)
	}
	for i, p := range s.Parameters {
		s.Parameters[i].Scalar = sizes[p.Table] == 1
	}
	return s, s.constrain(c)
}

// tableName returns the last name in a key, or "" if it has none. Where a number stands
// among the words, as in "Rank 7 bonus", only the whole key tells it from its neighbours.
func tableName(key string, nameInKey *regexp.Regexp) string {
	key = subscript.ReplaceAllString(key, "")
	names := nameInKey.FindAllString(key, -1)
	switch {
	case len(names) == 0:
		return ""
	case strings.ContainsAny(nameInKey.ReplaceAllString(key, ""), "0123456789"):
		return strings.Join(strings.Fields(strings.Trim(key, "\ufeff \t\r=:,;{[]\"'")), " ")
	}
	return names[len(names)-1]
}

// lineBreaks counts line ends, whether they are LF, CRLF or CR.
func lineBreaks(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}
