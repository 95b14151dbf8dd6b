// This file reads the lines that tuners and other tools write: a FEN, and then a result, a score or both.

package records

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/epd"
)

var errCutLine = errors.New("the file ends in what may be the first digit of a result; if it is whole, add a line break")

var startsRank = byteSet("12345678pnbrqkPNBRQK")

// isFiller accepts a blank line, a comment, a spreadsheet's empty row or `sep=` line, and a header.
func isFiller(line []byte) bool {
	if len(line) > 2 && startsRank[line[0]] && (startsRank[line[1]] || line[1] == '/') {
		return false // No header starts so, and nearly every line does.
	}
	if HasBoard(line) {
		return line[0] == '#' || line[0] == '/'
	}
	line = bytes.TrimLeft(bytes.TrimSpace(line), padding+",;|")
	return len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("sep=")) || isHeader(line)
}

// HasBoard reports whether a line seems to hold a FEN, and so is no header or note.
func HasBoard(line []byte) bool { return bytes.Count(line, []byte("/")) >= 5 }

func isHeader(line []byte) bool {
	words := strings.FieldsFunc(strings.ToLower(string(line)), func(c rune) bool { return !unicode.IsLetter(c) })
	if len(words) < 2 || !slices.Contains(fenNames, words[0]) {
		return false
	}
	return slices.Contains(resultNames, words[len(words)-1]) || slices.Contains(scoreNames, words[len(words)-1])
}

// A lone says what a value is taken for when it is the only one after a FEN.
type lone bool

const (
	loneResult lone = false
	loneScore  lone = true
)

// A shape says which labels a line has, and whether its score is EPD's ce, which is the mover's.
type shape struct{ score, result, ce bool }

// labels are a line's values, as text.
type labels struct {
	score, result []byte
	ce            bool
}

func noFENError(line []byte) error {
	return fmt.Errorf("the line %.40q has no FEN; if it is a title, a total or another note, start it with #", bytes.TrimSpace(line))
}

// parseLabelled reads a line in any of the forms.
func (r *Record) parseLabelled(line []byte, only lone) (shape, error) {
	if reason, ok := bytes.CutPrefix(line, []byte(faultMark)); ok {
		return shape{}, errors.New(string(trimBlanks(reason)))
	}
	if bytes.IndexByte(line, "\u00a0"[0]) >= 0 {
		line = bytes.ReplaceAll(line, []byte("\u00a0"), []byte(" "))
	}
	if len(line) > 0 && (endsField[line[0]] || line[0] < ' ' || line[0] >= 0x80) {
		line = bytes.TrimLeft(line, padding+",;|")
	}
	if bytes.IndexByte(line, '/') < 0 {
		return shape{}, noFENError(line)
	}
	fen, rest, fields := cutFEN(line)
	if err := r.parseFEN(fen); err != nil {
		return shape{}, err
	}
	l, err := r.findLabels(line, rest, only)
	if err != nil {
		return shape{}, err
	}
	switch {
	case fields == 5 && l.score == nil && l.result != nil && rest[0] == ' ' && bytes.HasPrefix(rest[1:], l.result):
		return shape{}, errors.New("the number before the result may be a score or a move counter; set the fields apart with |")
	case len(l.result) == 1 && l.result[0] != '*' && bytes.HasSuffix(line, l.result):
		return shape{}, errCutLine
	}
	return shape{l.score != nil, l.result != nil, l.ce}, r.applyLabels(l)
}

func (r *Record) applyLabels(l labels) (err error) {
	r.setLabels(0, NoResult)
	if l.result != nil {
		err = r.setResult(l.result)
	}
	if err == nil && l.score != nil {
		r.Score, err = parseScore(l.score, r.Position.Turn())
	}
	if l.ce && r.Position.Turn() == chess.Black {
		r.Score = negated(r.Score)
	}
	return err
}

func byteSet(members string) (set [256]bool) {
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

var endsField = byteSet(" \t\r\n,;|[\"'")

// cutFEN ends a FEN after four fields, and up to two more that are whole numbers.
func cutFEN(line []byte) (fen, rest []byte, fields int) {
	end := bytes.IndexByte(line, ' ') // The board is long, and a stray mark in it is the FEN's fault.
	if end < 0 {
		return line, nil, 1
	}
	for fields = 1; fields < 6; fields++ {
		start := end
		for start < len(line) && line[start] == ' ' {
			start++
		}
		stop, isNumber := start, true
		for ; stop < len(line) && !endsField[line[stop]]; stop++ {
			isNumber = isNumber && line[stop]-'0' <= 9
		}
		if stop == start || fields >= 4 && !isNumber {
			break
		}
		end = stop
	}
	return line[:end], line[end:], fields
}

// findLabels reads what follows the FEN, which is either operations or a list of values.
func (r *Record) findLabels(line, rest []byte, only lone) (labels, error) {
	first := 0
	for first < len(rest) && (rest[first] == ' ' || rest[first] == ';' || rest[first] == '\t') {
		first++
	}
	if (first == len(rest) || rest[first]-'a' >= 26) && !bytes.Contains(rest, []byte("c9 ")) {
		return listedLabels(rest, only)
	}
	var found operations
	if !found.addSimple(rest) {
		record, err := epd.ParseChess960(string(line))
		if err != nil {
			return labels{}, err
		}
		if !r.Position.NeedsChess960() {
			record.Position.DropChess960Castling()
		}
		r.Position = record.Position // It has the counters of hmvc and fmvn.
		found = operations{}
		for _, operation := range record.Operations {
			found.add([]byte(operation.Code), []byte(strings.Join(operation.Operands, " ")))
		}
	}
	return found.labels(), nil
}

// operations holds the operands of those that carry labels, in EPD and in FenGen's lines.
type operations struct {
	score, ce []byte
	// results is in order of preference.
	results [4][]byte
}

// add reports whether the operation is one that carries a label.
func (o *operations) add(code, operand []byte) bool {
	var kept *[]byte
	switch string(code) {
	case "score":
		kept = &o.score
	case "ce":
		kept = &o.ce
	case "outcome":
		kept = &o.results[0]
	case "c9":
		kept = &o.results[1]
	case "c2":
		kept = &o.results[2]
	case "c1", "c0": // These are free comments, unless they hold a result as PGN writes it.
		switch string(operand) {
		case "1-0", "0-1", "1/2-1/2", "*":
			kept = &o.results[3]
		}
	}
	if kept != nil && *kept == nil && len(operand) > 0 {
		*kept = operand
	}
	return kept != nil
}

// addSimple is a short cut round package epd, whose allocations cost several times the rest of a line. It
// gives up unless each operation ends at the next semicolon, and none changes the position.
func (o *operations) addSimple(text []byte) bool {
	for len(text) > 0 {
		operation := text
		text = nil
		if end := bytes.IndexByte(operation, ';'); end >= 0 {
			operation, text = operation[:end], operation[end+1:]
		}
		operation = trimBlanks(operation)
		size := 0
		for size < len(operation) && operation[size] != ' ' && operation[size] != ':' {
			size++
		}
		code, operand := operation[:size], trimBlanks(operation[min(size+1, len(operation)):])
		if len(operand) >= 2 && operand[0] == '"' && operand[len(operand)-1] == '"' {
			operand = operand[1 : len(operand)-1]
		}
		switch hasSpace := bytes.IndexByte(operand, ' ') >= 0; {
		case string(code) == "moves", string(code) == "hmvc", string(code) == "fmvn", bytes.IndexByte(operand, '"') >= 0:
			return false
		case o.add(code, operand) && hasSpace:
			return false
		}
	}
	l := o.labels()
	return l.score != nil || l.result != nil
}

func (o *operations) labels() (l labels) {
	switch {
	case o.score != nil:
		l.score = o.score
	case o.ce != nil:
		l.score, l.ce = o.ce, true
	}
	for _, result := range o.results {
		if l.result == nil {
			l.result = result
		}
	}
	return l
}

var (
	endsValue = byteSet(" \t\r\n,;|")
	// Where other marks part the values, a comma is a decimal one.
	endsDecimalValue = byteSet(" \t\r\n;|")
)

// listedLabels reads one value, or a score and a result. The result may be the first only if it looks like no score.
func listedLabels(text []byte, only lone) (labels, error) {
	ends := &endsValue
	if bytes.IndexByte(text, ',') >= 0 && hasDecimalComma(text) {
		ends = &endsDecimalValue
	}
	var values [2][]byte
	count, bars := 0, 0
	for i := 0; i < len(text) && !startsComment(text, i); {
		if ends[text[i]] {
			if text[i] == '|' {
				bars++
			}
			i++
			continue
		}
		start := i
		if text[i] == '[' {
			i += max(bytes.IndexByte(text[i:], ']'), 0) // There may be spaces within the brackets.
		}
		for i < len(text) && !ends[text[i]] {
			i++
		}
		if value := trimPadding(text[start:i]); len(value) > 0 {
			values[count&1] = value
			count++
		}
	}
	switch first, second := values[0], values[1]; {
	case count == 1 && bars > 1 && only == loneResult:
		return labels{}, errors.New("the score or the result is empty")
	case count <= 1 && only == loneScore:
		return labels{score: first}, nil
	case count <= 1:
		return labels{result: first}, nil
	case count > 2:
		return labels{}, fmt.Errorf("%d values follow the FEN, where a score and a result are expected; a header can name the columns", count)
	case first[0] == '[' || bytes.LastIndexByte(first, '-') > 0 && first[0]-'0' <= 9:
		return labels{score: second, result: first}, nil
	default:
		return labels{score: first, result: second}, nil
	}
}

func hasDecimalComma(text []byte) bool {
	return bytes.ContainsAny(trimBlanks(text), ";|\t") || bytes.Contains(text, []byte("[0,")) || bytes.Contains(text, []byte("[1,"))
}

// startsComment tells a remark at the end of a line from a mate such as #-3.
func startsComment(text []byte, i int) bool {
	if text[i] != '#' || i == 0 || text[i-1] != ' ' {
		return false
	}
	before := trimBlanks(text[:i])
	followsSeparator := len(before) > 0 && endsValue[before[len(before)-1]]
	return !followsSeparator || i+1 == len(text) || !startsNumber(text[i+1])
}

func startsNumber(c byte) bool { return c == '+' || c == '-' || c-'0' <= 9 }
