// This file reads a table whose header names its columns. It gives the rows in the
// usual form, a line for a line, so that any piece of the result can be read alone.

package records

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/kingmaker/kingmaker/internal/data/csvtable"
)

var (
	fenNames    = []string{"fen", "position", "epd", "board"}
	scoreNames  = []string{"score", "scorecp", "cp", "centipawns", "eval", "evalcp", "evaluation"}
	resultNames = []string{"result", "gameresult", "outcome", "wdl", "label"}
)

// faultMark starts a line that stands for a bad row, and goes on with the reason.
const faultMark = "\x01"

// columns are the places of the cells in a table's rows, or -1.
type columns struct {
	fen, score, mate, result int
	// depth is set only where a position has a row for each line of each search, as in Hugging Face's copy of Lichess's evaluations.
	depth int
}

func columnsOf(h csvtable.Header) columns {
	c := columns{fen: h.Find(fenNames...), score: h.Find(scoreNames...), mate: h.Find("mate"), result: h.Find(resultNames...), depth: -1}
	if h.Find("line", "pv") >= 0 && c.result < 0 {
		c.depth = h.Find("depth")
	}
	return c
}

func namesRecords(h csvtable.Header) bool {
	c := columnsOf(h)
	return c.fen >= 0 && max(c.score, c.result) >= 0
}

// GroupsRows reports whether a line is the header of a table in which a position's rows must stay together.
func GroupsRows(line []byte) bool {
	header, ok := csvtable.ParseHeader(line, namesRecords)
	return ok && columnsOf(header).depth >= 0
}

func (c columns) format() Format {
	switch {
	case c.result < 0:
		return Scores
	case c.score < 0:
		return Texel
	}
	return Text
}

type tableReader struct {
	columns
	table *csvtable.Reader
	lines int // that have been written to ready or waiting
	ready bytes.Buffer
	err   error

	// waiting holds the rows of the present position, each marked to be skipped, until the best is known.
	waiting   []byte
	fen       []byte
	bestDepth int16
	bestEnd   int // where the best row's mark starts in waiting, or 0
}

func newTableReader(text io.Reader, header csvtable.Header) *tableReader {
	return &tableReader{columns: columnsOf(header), table: csvtable.NewReader(text, header)}
}

func (r *tableReader) Read(p []byte) (int, error) {
	for r.ready.Len() < len(p) && r.err == nil {
		r.err = r.readRow()
		if r.err == nil && len(r.table.Names) == 2 && r.columns.fen == 0 && r.score == 1 {
			r.copyScoredFENs()
		}
	}
	if r.err != nil {
		r.release()
	}
	if r.ready.Len() == 0 {
		return 0, r.err
	}
	return r.ready.Read(p)
}

func (r *tableReader) readRow() error {
	cells, line, err := r.table.ReadBytes()
	bad, isBad := errors.AsType[*csvtable.RowError](err)
	if err != nil && !isBad {
		return err
	}
	for ; r.lines < line-1; r.lines++ {
		r.waiting = append(r.waiting, '\n')
	}
	r.lines++
	switch {
	case isBad:
		r.addFault(bad.Err.Error())
	case r.isNote(cells):
		r.waiting = append(r.waiting, '\n')
	case len(cells) > len(r.table.Names) || len(cells) <= max(r.columns.fen, r.score, r.result, r.depth):
		r.addFault("the row does not have the header's columns")
	default:
		r.addRow(cells)
	}
	if r.bestEnd == 0 || len(r.waiting) > windowSize {
		r.release()
	}
	if errors.Is(err, csvtable.ErrTooLong) {
		return io.EOF
	}
	return nil
}

// copyScoredFENs is a short cut for the usual rows of a table such as Kaggle's, which need only a bar for their separator.
func (r *tableReader) copyScoredFENs() {
	text, size, lines := r.table.Buffered(), 0, 0
	for ; size < len(text) && startsRank[text[size]]; lines++ {
		line := text[size : size+lineLength(text[size:])]
		separator := bytes.IndexByte(line, r.table.Separator)
		if _, isScore := parseInt16(trimBlanks(line[separator+1:])); !isScore || separator < len("8/8/8/8/8/8/8/Kk w - -") {
			break
		}
		line[separator] = '|'
		size += len(line)
	}
	r.ready.Write(text[:size])
	r.table.Skip(size, lines)
	r.lines += lines
}

func (r *tableReader) addFault(reason string) {
	r.waiting = append(append(append(r.waiting, faultMark...), reason...), '\n')
}

// isNote accepts a comment and another header, which it follows from there on: tables may have been joined.
func (r *tableReader) isNote(cells [][]byte) bool {
	if first := cells[0]; len(first) > 0 && (first[0] == '#' || first[0] == '/') {
		isMate := r.score == 0 && len(first) > 1 && startsNumber(first[1])
		return !isMate
	}
	if r.columns.fen < len(cells) && bytes.IndexByte(cells[r.columns.fen], '/') >= 0 {
		return false
	}
	line := bytes.Join(cells, []byte{r.table.Separator})
	if header, ok := csvtable.ParseHeader(line, namesRecords); ok && columnsOf(header).format() == r.format() {
		r.table.Header, r.columns = header, columnsOf(header)
		return true
	}
	return isFiller(line)
}

// skipMark is the result of an unfinished game.
const skipMark = "|*\n"

func (r *tableReader) addRow(cells [][]byte) {
	fen := trimPadding(cells[r.columns.fen])
	if r.depth >= 0 && !bytes.Equal(fen, r.fen) {
		r.release()
		r.fen = append(r.fen[:0], fen...)
	}
	start := len(r.waiting)
	row := append(r.waiting, fen...)
	if r.score >= 0 {
		row = r.appendScore(append(row, '|'), cells)
	}
	if r.result >= 0 {
		row = appendResult(append(row, '|'), trimPadding(cells[r.result]))
	}
	switch {
	case bytes.IndexByte(row[start:], '\n') >= 0:
		r.addFault("a quoted cell runs past the end of the line")
	case r.depth >= 0:
		// The first line of the deepest search is the position's score.
		depth, ok := parseInt16(bytes.TrimSuffix(cells[r.depth], []byte(".0")))
		if !ok {
			r.addFault(fmt.Sprintf("the depth %.20q is not a whole number", cells[r.depth]))
			return
		}
		if r.bestEnd == 0 || depth > r.bestDepth {
			r.bestDepth, r.bestEnd = depth, len(row)
		}
		r.waiting = append(row, skipMark...)
	case r.result == len(cells)-1 && r.table.Unterminated():
		r.waiting = row // It may have been cut short.
	default:
		r.waiting = append(row, '\n')
	}
}

func (r *tableReader) appendScore(row []byte, cells [][]byte) []byte {
	score := trimPadding(cells[r.score])
	if r.mate >= 0 && r.mate < len(cells) && isMissing(score) && !isMissing(cells[r.mate]) {
		return append(append(row, '#'), cells[r.mate]...)
	}
	return append(row, score...)
}

// isMissing accepts the ways in which data frames write a cell that has no value.
func isMissing(cell []byte) bool {
	switch string(cell) {
	case "", "nan", "NaN", "NA", "<NA>", "None", "null", "NULL":
		return true
	}
	return false
}

// appendResult puts what may be a fraction in brackets, since the header has said that it is no score.
func appendResult(row, result []byte) []byte {
	if _, usual := usualResult(result); usual || len(result) == 0 || result[0] == '[' {
		return append(row, result...)
	}
	return append(append(append(row, '['), result...), ']')
}

// release makes the waiting lines ready, the best row without its mark.
func (r *tableReader) release() {
	rest := r.waiting
	if r.bestEnd > 0 {
		r.ready.Write(rest[:r.bestEnd])
		rest = rest[r.bestEnd+len(skipMark)-1:]
	}
	r.ready.Write(rest)
	r.waiting, r.bestEnd = r.waiting[:0], 0
}
