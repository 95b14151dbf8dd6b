// This file reads the lines that tuners and other tools write: a FEN, then a result and perhaps a score.

package records

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/epd"
)

var errNoResult = errors.New("no result follows the FEN")

// padding is what spreadsheets and editors leave around a cell.
const padding = " \t\r\n\"'\x1a\u00a0\ufeff"

// isFiller accepts a comment, a spreadsheet's empty row, and a header.
func isFiller(line []byte) bool {
	if hasBoard(line) {
		return line[0] == '#' || line[0] == '/'
	}
	line = bytes.TrimLeft(line, padding+",;|")
	return len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) || isHeader(line)
}

func hasBoard(line []byte) bool { return bytes.Count(line, []byte("/")) >= 5 }

// parseLabelled reads a line in any of the forms, and reports whether it has a score.
func (r *Record) parseLabelled(line []byte) (scored bool, err error) {
	text := strings.TrimLeft(strings.ReplaceAll(string(line), "\u00a0", " "), padding+",;|")
	if text == misfit+"\n" {
		return false, errors.New(misfit)
	}
	if !strings.Contains(text, "/") {
		return false, fmt.Errorf("the line %.40q has no FEN; if it is a note, start it with #", strings.TrimSpace(text))
	}
	fen, rest, fields := cutFEN(text)
	if err := r.parseFEN([]byte(fen)); err != nil {
		return false, err
	}
	var l labels
	if strings.Contains(rest, "c9 ") || strings.Contains(rest, "c2 ") || strings.Contains(rest, "outcome:") {
		l, err = r.namedLabels(text)
	} else {
		l, err = listedLabels(rest)
	}
	switch {
	case err != nil:
		return false, err
	case fields == 5 && l.score == "" && strings.HasPrefix(rest, " "+l.result):
		return false, errors.New("the number before the result may be a score or a move counter; set the fields apart with |")
	case len(l.result) == 1 && strings.HasSuffix(text, l.result):
		return false, errCutLine
	}
	result, err := parseResult(l.result)
	score := 0
	if err == nil && l.score != "" {
		score, err = parseScore(l.score)
	}
	if l.byMover && r.Position.Turn() == chess.Black {
		score = min(-score, math.MaxInt16)
	}
	r.setLabels(int16(score), result)
	return l.score != "", err
}

// cutFEN ends a FEN after four fields, and up to two more that are whole numbers.
func cutFEN(line string) (fen, rest string, fields int) {
	end := 0
	for ; fields < 6; fields++ {
		word := strings.TrimLeft(line[end:], " ")
		size := strings.IndexAny(word, " \t\r\n,;|[\"'")
		if size < 0 {
			size = len(word)
		}
		if size == 0 || fields >= 4 && strings.Trim(word[:size], "0123456789") != "" {
			break
		}
		end = len(line) - len(word) + size
	}
	return line[:end], line[end:], fields
}

type labels struct {
	score, result string
	byMover       bool
}

// namedLabels reads EPD's operations, in which ce is the mover's, and FenGen's.
func (r *Record) namedLabels(line string) (labels, error) {
	record, err := epd.ParseChess960(line)
	if err != nil {
		return labels{}, err
	}
	if !r.Position.NeedsChess960() {
		record.Position.DropChess960Castling()
	}
	r.Position = record.Position // It has the counters of hmvc and fmvn.
	l := labels{score: record.Get("score")}
	if l.score == "" {
		l.score, l.byMover = record.Get("ce"), true
	}
	for _, code := range [...]string{"outcome", "c9", "c2"} {
		l.result = record.Get(code)
		if l.result != "" {
			return l, nil
		}
	}
	return l, errNoResult
}

// listedLabels reads a result, or a score and a result. The result may be the first only if it looks like no score.
func listedLabels(text string) (labels, error) {
	separators := " \t,;|"
	if strings.ContainsAny(text, ";|") || strings.Contains(strings.TrimSpace(text), "\t") || strings.Contains(text, "[0,") || strings.Contains(text, "[1,") {
		separators = " \t;|" // A comma is then a decimal one.
	}
	text, _, _ = strings.Cut(text, " #")
	cells := strings.FieldsFunc(strings.NewReplacer("[ ", "[", " ]", "]").Replace(text), func(c rune) bool { return strings.ContainsRune(separators, c) })
	for i := range cells {
		cells[i] = strings.Trim(cells[i], padding)
	}
	switch cells = slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }); {
	case len(cells) == 0:
		return labels{}, errNoResult
	case len(cells) == 1 && strings.Count(strings.TrimRight(text, padding), "|") > 1:
		return labels{}, errors.New("the score or the result is empty")
	case len(cells) == 1:
		return labels{result: cells[0]}, nil
	case len(cells) > 2:
		return labels{}, fmt.Errorf("%d values follow the FEN, where a score and a result are expected; a header can name the columns", len(cells))
	case cells[0][0] == '[' || strings.LastIndexByte(cells[0], '-') > 0:
		return labels{score: cells[1], result: cells[0]}, nil
	}
	return labels{score: cells[0], result: cells[1]}, nil
}

func parseResult(text string) (Result, error) {
	bare := text
	if len(text) > 2 && text[0] == '[' && text[len(text)-1] == ']' {
		bare = strings.Trim(text[1:len(text)-1], padding)
	}
	switch strings.ReplaceAll(bare, "–", "-") {
	case "1-0":
		return Win, nil
	case "1/2-1/2", "1/2", "½-½", "½", "0.5-0.5":
		return Draw, nil
	case "0-1":
		return Loss, nil
	}
	// A number that ends in its point has been cut short.
	n, err := strconv.ParseFloat(strings.Replace(bare, ",", ".", 1), 64)
	if err != nil || n != 0 && n != 0.5 && n != 1 || strings.HasSuffix(bare, ".") {
		return 0, fmt.Errorf("the result %.20q is not 1.0, 0.5 or 0.0", text)
	}
	return Result(2 * n), nil
}

// parseScore takes the 35.0 of a data frame, but no more decimals: 1.00 may be pawns, and 1.000 a thousand.
func parseScore(text string) (int, error) {
	n, err := strconv.ParseInt(strings.Replace(strings.TrimSuffix(text, ".0"), "−", "-", 1), 10, 16)
	if err != nil {
		return 0, fmt.Errorf("the score %.20q is not a whole number from -32768 to 32767", text)
	}
	return int(n), nil
}
