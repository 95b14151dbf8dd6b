// Putting new values into a text, and keeping its columns.

package params

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
	"github.com/kingmaker/kingmaker/internal/tuning/patch"
)

// Patch returns the changes that give the texts these values, for `patch -p1`. Options have no patch.
func (s *Set) Patch(values []float64) string {
	var all string
	for _, name := range slices.Sorted(maps.Keys(s.Texts)) {
		all += patch.Diff(name, s.original(name), s.Text(name, values))
	}
	return all
}

func (s *Set) original(name string) string {
	if text, ok := s.Originals[name]; ok {
		return string(text)
	}
	return string(s.Texts[name])
}

// Lines returns a line "name, value" for each parameter, as OpenBench takes and gives them.
func (s *Set) Lines(values []float64) string {
	var lines strings.Builder
	for i, value := range s.Written(values) {
		p := s.Parameters[i]
		fmt.Fprintf(&lines, "%s, %s\n", p.Name(), p.Format(value))
	}
	return lines.String()
}

// A change is a parameter with its new text, which may be the old.
type change struct {
	Parameter
	text string
}

// Text returns one of the Texts with these values in it.
// A table of zeros keeps its shorthand unless its line changes.
func (s *Set) Text(name string, values []float64) string {
	text := s.rewritten(name, s.Written(values))
	if s.Originals[name] == nil {
		return text
	}
	lines, before, original := strings.SplitAfter(text, "\n"), strings.SplitAfter(string(s.Texts[name]), "\n"), strings.SplitAfter(s.original(name), "\n")
	for i := range lines {
		if lines[i] == before[i] {
			lines[i] = original[i]
		}
	}
	return strings.Join(lines, "")
}

func (s *Set) rewritten(name string, values []float64) string {
	text := string(s.Texts[name])
	var changes []change
	tables := map[string][]Parameter{}
	for i, p := range s.Parameters {
		if p.File != name {
			continue
		}
		c := change{p, text[p.Start:p.End]}
		if p.Round(values[i]) != p.Round(p.Value) {
			c.text = inStyle(c.text, p, values[i])
		}
		changes, tables[p.Table] = append(changes, c), append(tables[p.Table], p)
	}
	slices.SortFunc(changes, func(a, b change) int { return a.Start - b.Start })
	layouts := map[string]layout{}
	for table, members := range tables {
		layouts[table] = layoutOf(text, members)
	}

	var out []byte
	done, excess := 0, 0 // excess is how much longer the line has grown
	for i, c := range changes {
		out = append(out, text[done:c.Start]...)
		excess += len(c.text) - (c.End - c.Start)
		if l := layouts[c.Table]; l.inColumns {
			out, excess = respace(out, excess, l.gapAfter(strings.TrimRight(string(out[max(0, len(out)-80):]), " ")))
		}
		if len(out) > 0 && out[len(out)-1] == '-' && c.text[0] == '-' {
			out = append(out, ' ') // or else it would be a decrement
		}
		out, done = append(out, c.text...), c.End
		if i+1 < len(changes) && changes[i+1].Line == c.Line {
			continue
		}
		if at := alignedComment(text, c.End); at > 0 {
			out, _ = respace(append(out, text[done:at]...), excess, 1)
			done = at
		}
		excess = 0
	}
	return string(out) + text[done:]
}

// inStyle writes a value with the base, suffix and plus sign of the text that it replaces.
func inStyle(old string, p Parameter, value float64) string {
	digits, negative := strings.CutPrefix(p.Format(value), "-")
	sign, body := "", strings.TrimLeft(old, "+- \t")
	if negative {
		sign = "-"
	} else if old[0] == '+' {
		sign = "+"
	}
	if size := int64(max(p.Round(value), -p.Round(value))); strings.HasPrefix(strings.ToLower(body), "0x") {
		digits = fmt.Sprintf("%s%X", body[:2], size)
	}
	return sign + digits + lexer.Suffix(body)
}

// respace takes spaces from the end of out, leaving at least gap, or adds some, to cancel the excess. It returns what is left of that.
func respace(out []byte, excess, gap int) ([]byte, int) {
	spaces := 0
	for spaces < len(out) && out[len(out)-1-spaces] == ' ' {
		spaces++
	}
	if excess < 0 {
		return append(out, strings.Repeat(" ", -excess)...), 0
	}
	taken := min(excess, max(0, spaces-gap))
	return out[:len(out)-taken], excess - taken
}

// A layout is how a table's author set it out.
type layout struct {
	// inColumns means that its numbers end in set columns. tight means that one may follow a comma directly.
	inColumns, tight bool
}

func layoutOf(text string, members []Parameter) (l layout) {
	ends := map[int][]int{} // by line
	for _, p := range members {
		before := text[strings.LastIndexByte(text[:p.Start], '\n')+1 : p.Start]
		padded := strings.HasSuffix(before, "  ") && strings.TrimSpace(before) != "" || strings.HasSuffix(before, "( ")
		l.inColumns, l.tight = l.inColumns || padded, l.tight || padded || strings.HasSuffix(before, ",")
		ends[p.Line] = append(ends[p.Line], len(before)+p.End-p.Start)
	}
	for line, columns := range ends {
		l.inColumns = l.inColumns || len(columns) >= 4 && slices.Equal(columns, ends[line+1])
	}
	return l
}

// gapAfter is how many spaces must stay between some text and the number after it.
func (l layout) gapAfter(text string) int {
	if strings.HasSuffix(text, "(") || strings.HasSuffix(text, "{") || strings.HasSuffix(text, "\n") || l.tight && strings.HasSuffix(text, ",") {
		return 0
	}
	return 1
}

// alignedComment returns the offset of a comment after from on its line, if it is padded or has another above or below it.
func alignedComment(text string, from int) int {
	start := strings.LastIndexByte(text[:from], '\n') + 1
	line, below, _ := strings.Cut(text[start:], "\n")
	below, _, _ = strings.Cut(below, "\n")
	above := text[strings.LastIndexByte(text[:max(0, start-1)], '\n')+1 : max(0, start-1)]
	for _, mark := range []string{" //", " /*", " #"} {
		column := strings.Index(line[from-start:], mark)
		if column < 0 {
			continue
		}
		column += from - start
		hasMark := func(other string) bool { return strings.HasPrefix(other[min(column, len(other)):], mark) }
		if line[column-1] == ' ' || hasMark(above) || hasMark(below) {
			return start + column + 1
		}
	}
	return 0
}
