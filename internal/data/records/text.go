// This file has the three text formats in their usual forms: "FEN | score | result", Texel's "FEN [result]" and "FEN | score".

package records

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
)

var (
	textCodec = lineCodec(codec{
		parse: (*Record).parseText, append: (*Record).appendText, check: checkText, foreign: unusual((*Record).parseUsualText),
	})
	texelCodec = lineCodec(codec{
		parse: (*Record).parseTexel, append: (*Record).appendTexel, check: checkTexel, foreign: unusual((*Record).parseUsualTexel),
	})
	scoresCodec = lineCodec(codec{parse: (*Record).parseScores, append: (*Record).appendScores, surveyed: true})
)

// lineCodec completes the codec of a format that has a record on each line.
func lineCodec(c codec) codec {
	c.length, c.lines, c.openEnded, c.filler = lineLength, true, true, isFiller
	return c
}

// unusual keeps a tuner's own lines from being taken for records where any text will do, as in shuffle.
func unusual(parse func(*Record, []byte) bool) func([]byte) bool {
	return func(line []byte) bool { return !parse(new(Record), line) }
}

func lineLength(data []byte) int { return bytes.IndexByte(data, '\n') + 1 }

var resultTexts = [...]string{Loss: "0.0", Draw: "0.5", Win: "1.0"}

func (r *Record) appendScoredFEN(dst []byte) []byte {
	return strconv.AppendInt(append(r.Position.AppendFEN(dst, 0), " | "...), int64(r.Score), 10)
}

func (r *Record) appendText(dst []byte) []byte {
	return append(append(append(r.appendScoredFEN(dst), " | "...), resultTexts[r.Result]...), '\n')
}

func (r *Record) appendScores(dst []byte) []byte { return append(r.appendScoredFEN(dst), '\n') }

func (r *Record) appendTexel(dst []byte) []byte {
	dst = append(r.Position.AppendFEN(dst, 0), " ["...)
	if r.Result == Fraction {
		dst = strconv.AppendFloat(dst, float64(r.fraction), 'f', -1, 32)
	} else {
		dst = append(dst, resultTexts[r.Result]...)
	}
	return append(dst, "]\n"...)
}

var (
	errTextShape   = errors.New(`expected "FEN | score | result"`)
	errTexelShape  = errors.New(`expected "FEN [result]"`)
	errScoresShape = errors.New("no score follows the FEN")
)

func (r *Record) parseText(line []byte) error {
	if r.parseUsualText(line) {
		return nil
	}
	found, err := r.parseLabelled(line, loneResult)
	if err == nil && !r.Skip && (!found.score || !found.result) {
		return errTextShape
	}
	return err
}

func (r *Record) parseTexel(line []byte) error {
	if fen, result := cutTexel(line); result != nil && r.parseFEN(fen) == nil && r.applyLabels(labels{result: result}) == nil {
		return nil
	}
	found, err := r.parseLabelled(line, loneResult)
	r.Score = 0
	if err == nil && !found.result {
		return errTexelShape
	}
	return err
}

func (r *Record) parseScores(line []byte) error {
	if r.parseUsualScores(line) {
		return nil
	}
	found, err := r.parseLabelled(line, loneScore)
	r.Result = NoResult
	if err == nil && !found.score {
		return errScoresShape
	}
	return r.skipIfComposed(err)
}

// parseUsualScores also takes EPD whose one operation is ce.
func (r *Record) parseUsualScores(line []byte) bool {
	line = trimBlanks(line)
	isEPD := len(line) > 0 && line[len(line)-1] == ';'
	separator := "|"
	if isEPD {
		line, separator = line[:len(line)-1], " ce"
	}
	fen, score, ok := cutLastNumber(line, separator)
	if !ok || r.parseFEN(fen) != nil {
		return false
	}
	if isEPD && r.Position.Turn() == chess.Black {
		score = negated(score)
	}
	r.setLabels(score, NoResult)
	return true
}

// cutLastNumber reads the whole number that ends a text, and returns what stands before it and its separator.
func cutLastNumber(text []byte, separator string) (before []byte, n int16, ok bool) {
	start := len(text)
	for start > 0 && startsNumber(text[start-1]) {
		start--
	}
	n, ok = parseInt16(text[start:])
	if start > 0 && text[start-1] == ' ' {
		start--
	}
	end := start - len(separator)
	if end < 0 || text[end] != separator[0] || len(separator) > 1 && string(text[end:start]) != separator {
		return nil, 0, false
	}
	return text[:end], n, ok
}

// skipIfComposed passes over a position that no game can reach. Databases of evaluations hold whatever people set up on an analysis board.
func (r *Record) skipIfComposed(err error) error {
	if errors.Is(err, chess.ErrTooManyPieces) || errors.Is(err, chess.ErrTooManyChecks) {
		*r = Record{Position: chess.Start(), Result: NoResult, Skip: true}
		return nil
	}
	return err
}

// cutUsualText reads the labels of a line in the usual form, and returns its FEN.
func cutUsualText(line []byte) (fen []byte, score int16, result Result, ok bool) {
	bar := bytes.LastIndexByte(line, '|')
	if bar < 0 {
		return nil, 0, 0, false
	}
	word := trimBlanks(line[bar+1:])
	fen, score, isScore := cutLastNumber(trimBlanks(line[:bar]), "|")
	result, isResult := usualResult(word)
	return fen, score, result, isScore && isResult && (len(word) > 1 || line[len(line)-1] == '\n')
}

func (r *Record) parseUsualText(line []byte) bool {
	fen, score, result, ok := cutUsualText(line)
	r.setLabels(score, result)
	return ok && r.parseFEN(fen) == nil
}

// cutTexel returns a result with its brackets, or nil. It also takes the older EPD form of the same data, `FEN c9 "1-0";`.
func cutTexel(line []byte) (fen, result []byte) {
	line = trimBlanks(line)
	if len(line) > 0 && line[len(line)-1] == ']' {
		open := max(bytes.LastIndexByte(line, '['), 0)
		return line[:open], line[open:]
	}
	if rest, quoted := bytes.CutSuffix(line, []byte(`";`)); quoted {
		fen, result, _ = bytes.Cut(rest, []byte(`c9 "`))
	}
	return fen, result
}

func cutUsualTexel(line []byte) (fen []byte, result Result, ok bool) {
	fen, word := cutTexel(line)
	result, ok = usualResult(trimBlanks(bytes.TrimSuffix(bytes.TrimPrefix(word, []byte("[")), []byte("]"))))
	return fen, result, ok && bytes.IndexByte(fen, ';') < 0
}

func (r *Record) parseUsualTexel(line []byte) bool {
	fen, result, ok := cutUsualTexel(line)
	r.setLabels(0, result)
	return ok && r.parseFEN(fen) == nil
}

// checkText and checkTexel make sure of a line's labels and that it has one board, but do not read the FEN.
func checkText(line []byte) error {
	if fen, _, _, ok := cutUsualText(line); ok && hasOneBoard(fen) {
		return nil
	}
	return new(Record).parseText(line)
}

func checkTexel(line []byte) error {
	if fen, _, ok := cutUsualTexel(line); ok && hasOneBoard(fen) {
		return nil
	}
	return new(Record).parseTexel(line)
}

func hasOneBoard(fen []byte) bool { return bytes.Count(fen, []byte("/")) == 7 }

// parseFEN drops castling rights only if they are surely stale, since Chess960 records have no other mark.
func (r *Record) parseFEN(fen []byte) error {
	err := r.Position.SetFEN(fen)
	if err == nil && r.Position.NeedsChess960() && chess.JudgeCastling(&r.Position, fen) == chess.StaleCastling {
		r.Position.DropChess960Castling()
	}
	return err
}
