// This file finds the format of text that is in no usual form.

package records

import (
	"bytes"
	"io"
	"slices"
	"unicode"

	"github.com/kingmaker/kingmaker/internal/data/csvtable"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// A survey is what the start of a text shows.
type survey struct {
	format Format
	header *csvtable.Header
	isPGN  bool
	// isJSONDocument is set for JSON in another form than lines.
	isJSONDocument bool
	// The lines are counted by what they hold. Those that may be c-chess-cli's are counted apart.
	both, results, scores, cchess, json int
	// ce counts the lines whose score is EPD's ce.
	ce int
	// fault is that of the first line that has a board and is no record.
	fault     error
	faultLine int
}

func surveyText(head []byte) survey {
	head, _ = io.ReadAll(unpack.Text(bytes.NewReader(head))) // What was decoded will do.
	s := survey{format: detect(head), isPGN: bytes.Contains(head, []byte(`[Event "`)), isJSONDocument: jsonDocument.Match(head)}
	if !s.format.Spec().IsText {
		s.format = Auto
	}
	number, aboveBoards := 0, 0
	for line := range bytes.Lines(head) {
		number++
		if !HasBoard(line) && s.both+s.results+s.scores+s.cchess+s.json == 0 && s.fault == nil {
			aboveBoards += len(line)
		} else if HasBoard(line) && !isFiller(line) && !s.isPGN {
			s.add(line, number)
		}
	}
	header, found := csvtable.FindHeader(head[:aboveBoards], namesRecords)
	switch {
	case found:
		s.header, s.format = &header, columnsOf(header).format()
	case s.json > 0:
		s.format = Lichess
	case s.cchess > 0 && s.both == 0:
		s.format = CChess
	case s.both > 0 && s.both+s.cchess >= max(s.results, s.scores):
		s.format = Text
	case s.scores > s.results:
		s.format = Scores
	case s.format == Auto && s.results > 0:
		s.format = Texel
	}
	return s
}

// add counts a line that has a board.
func (s *survey) add(line []byte, number int) {
	if isJSONRecord(line) {
		s.json++
		return
	}
	if _, _, _, err := cutCChess(line); err == nil {
		s.cchess++
		return
	}
	var r Record
	found, err := r.parseLabelled(line, loneResult)
	if err != nil {
		// A lone -1 or 2 is more likely a result on some other scale than a score.
		if asScore, scoreErr := r.parseLabelled(line, loneScore); scoreErr == nil && max(r.Score, -r.Score) > 2 {
			found, err = asScore, nil
		}
	}
	if found.ce {
		s.ce++
	}
	switch {
	case err == nil && found.score && found.result:
		s.both++
	case err == nil && found.result:
		s.results++
	case err == nil && found.score:
		s.scores++
	case s.fault != nil || !boardShape(line):
	case err == nil:
		s.fault, s.faultLine = errNoLabel, number
	default:
		s.fault, s.faultLine = err, number
	}
}

// boardShape tells a board, whose slashes are in one word of letters and digits, from a path or a web address.
func boardShape(line []byte) bool {
	words := bytes.FieldsFunc(line, func(c rune) bool { return c != '/' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	return slices.ContainsFunc(words, func(word []byte) bool { return word[0] != '/' && HasBoard(word) })
}
