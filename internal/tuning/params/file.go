// The numbers of a text file.

package params

import (
	"bytes"
	"fmt"
	"math"
	"path"
	"regexp"
	"strconv"
)

// filePart matches a comment, a subscript, a number or a name. A name takes in its digits.
var filePart = regexp.MustCompile(`(?m)(#.*|//.*|^[ \t]*;.*|/\*(?s:.*?)\*/)|([\pL_][\pL\pN_]*(?:[.-][\pL_][\pL\pN_]*)*)(?:\[\d+\])*|([-+]?(?:\d+\.\d+|\.\d+|\d+))([eE][-+]\d+|[\pL\pN_.]*)`)

// FromFile finds the numbers in a text, outside its comments. Each belongs to the table that the
// last name before it gives, or else the file's own name.
func FromFile(c Choice, name string, text []byte) (*Set, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("file: %s is not text", name)
	}
	s := &Set{Version: Version, Kind: File, Texts: map[string][]byte{name: text}}
	table, sizes, line, counted := path.Base(name), map[string]int{}, 1, 0
	for _, at := range filePart.FindAllSubmatchIndex(text, -1) {
		if at[4] >= 0 {
			table = string(text[at[4]:at[5]])
		}
		if at[6] < 0 || at[9] > at[8] { // Such as 0x1f or 1e-3 could not be written back as they are.
			continue
		}
		number := string(text[at[6]:at[7]])
		value, _ := strconv.ParseFloat(number, 64)
		p := Parameter{Table: table, Index: sizes[table], Value: value, Decimals: decimalsOf(number), File: name, Start: at[6], End: at[7]}
		line, counted = line+bytes.Count(text[counted:p.Start], []byte("\n")), p.Start
		p.Line, p.Min, p.Max = line, min(value, math.MinInt32), max(value, math.MaxInt32)
		s.Parameters = append(s.Parameters, p)
		sizes[table]++
	}
	if len(s.Parameters) == 0 {
		return nil, fmt.Errorf("file: %s has no numbers outside its comments", name)
	}
	for i, p := range s.Parameters {
		s.Parameters[i].Scalar = sizes[p.Table] == 1
	}
	return s, s.fix(c.Fixed)
}
