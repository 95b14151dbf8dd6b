// This file finds the layout of text that is in no usual form, and follows its header if it has one.

package records

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// A survey is what the start of a text shows.
type survey struct {
	format  Format
	columns *columns
	isPGN   bool
	// fault is that of the first line that has a board and is no record.
	fault     error
	faultLine int
}

func surveyText(head []byte) survey {
	head, _ = io.ReadAll(unpack.Text(bytes.NewReader(head))) // What was decoded will do.
	s := survey{format: detect(head), isPGN: bytes.Contains(head, []byte(`[Event "`))}
	if !s.format.Spec().IsText {
		s.format = Auto
	}
	number, scored, unscored := 0, 0, 0
	for line := range bytes.Lines(head) {
		number++
		if !hasBoard(line) && scored+unscored == 0 && s.fault == nil && s.columns == nil {
			s.columns = parseHeader(string(line), number)
		} else if hasBoard(line) && !isFiller(line) && !s.isPGN {
			switch has, err := new(Record).parseLabelled(line); {
			case err == nil && has:
				scored++
			case err == nil:
				unscored++
			case s.fault == nil && boardShape(line):
				s.fault, s.faultLine = err, number
			}
		}
	}
	switch {
	case s.columns != nil && s.columns.score >= 0, s.columns == nil && scored > 0 && scored >= unscored:
		s.format = Text
	case s.columns != nil, s.format == Auto && unscored > 0:
		s.format = Texel
	}
	return s
}

// boardShape tells a board, whose slashes are in one word of letters and digits, from a path or a web address.
func boardShape(line []byte) bool {
	return slices.ContainsFunc(bytes.FieldsFunc(line, func(c rune) bool { return c != '/' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }), func(word []byte) bool {
		return word[0] != '/' && hasBoard(word)
	})
}

// columns are the places of the cells in a table's rows, or -1.
type columns struct {
	line               int // of the header
	separator          string
	fen, score, result int
	width              int
}

var (
	fenNames    = []string{"fen", "position", "epd", "board"}
	scoreNames  = []string{"score", "scorecp", "cp", "centipawns", "eval", "evalcp", "evaluation"}
	resultNames = []string{"result", "gameresult", "outcome", "wdl", "label"}
)

// plainName keeps the letters of a column's name, without any unit in brackets.
func plainName(name string) string {
	name, _, _ = strings.Cut(name, "(")
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return !unicode.IsLetter(c) }), "")
}

func isHeader(line []byte) bool {
	words := strings.FieldsFunc(strings.ToLower(string(line)), func(c rune) bool { return !unicode.IsLetter(c) })
	return len(words) >= 2 && slices.Contains(fenNames, words[0]) && slices.Contains(resultNames, words[len(words)-1])
}

// parseHeader returns nil unless the line names a column of positions, and one of scores or results.
func parseHeader(line string, number int) *columns {
	for _, separator := range [...]string{"\t", "|", ";", ","} {
		c := &columns{line: number, separator: separator}
		names := c.split(line)
		for i := range names {
			names[i] = plainName(names[i])
		}
		find := func(wanted []string) int {
			for _, name := range wanted {
				if i := slices.Index(names, name); i >= 0 {
					return i
				}
			}
			return -1
		}
		c.fen, c.score, c.result, c.width = find(fenNames), find(scoreNames), find(resultNames), len(names)
		if c.fen >= 0 && max(c.score, c.result) >= 0 {
			return c
		}
	}
	return nil
}

func (c *columns) split(line string) []string {
	if strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = rune(c.separator[0]), true, c.separator != "\t"
		if cells, err := reader.Read(); err == nil {
			return cells
		}
	}
	return strings.Split(line, c.separator)
}

// rewrite gives a table's rows in the usual form, a line for a line, so that any piece of it can be read alone.
func (c *columns) rewrite(text io.Reader) io.Reader {
	return &rewriter{columns: *c, lines: bufio.NewReaderSize(text, windowSize)}
}

type rewriter struct {
	columns
	lines   *bufio.Reader
	number  int
	pending bytes.Buffer
	err     error
}

func (r *rewriter) Read(p []byte) (int, error) {
	for r.pending.Len() < len(p) && r.err == nil {
		var line []byte
		line, r.err = r.lines.ReadSlice('\n')
		if len(line) > 0 {
			r.number++
			r.pending.WriteString(r.row(string(line)))
		}
	}
	if r.pending.Len() == 0 {
		return 0, r.err
	}
	return r.pending.Read(p)
}

func (r *rewriter) row(line string) string {
	if r.number <= r.line {
		return "\n"
	}
	if !hasBoard([]byte(line)) {
		if again := parseHeader(line, r.line); again != nil && (again.score < 0) == (r.score < 0) && again.result >= 0 {
			r.columns = *again // Tables were joined.
			return "\n"
		}
	}
	cells := r.split(line)
	for len(cells) > r.width && strings.Trim(cells[len(cells)-1], padding) == "" {
		cells = cells[:len(cells)-1]
	}
	if isFiller([]byte(line)) {
		return "\n"
	} else if len(cells) > r.width || len(cells) <= max(r.fen, r.score, r.result) {
		return misfit + "\n"
	}
	row := strings.Trim(cells[r.fen], padding)
	if r.score >= 0 {
		row += " | " + strings.Trim(cells[r.score], padding)
	}
	row += " | " + strings.Trim(cells[r.result], padding)
	if r.result == len(cells)-1 && !strings.HasSuffix(line, "\n") {
		return row // It may have been cut short.
	}
	return row + "\n"
}

// misfit stands for a row whose cells cannot be told apart, and is the reason that is given for it.
const misfit = "the row does not have the header's columns"
