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
	if r.parseUsualTexel(line) {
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
	fen, rest, _ := bytes.Cut(line, []byte("|"))
	score, ok := parseInt16(trimBlanks(rest))
	if ok && r.parseFEN(fen) == nil {
		r.setLabels(score, NoResult)
		return nil
	}
	found, err := r.parseLabelled(line, loneScore)
	r.Result = NoResult
	if err == nil && !found.score {
		return errScoresShape
	}
	return r.skipIfComposed(err)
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
	bar := bytes.IndexByte(line, '|')
	rest := trimBlanks(line[bar+1:])
	second := bytes.LastIndexByte(rest, '|')
	if bar < 0 || second < 0 {
		return nil, 0, 0, false
	}
	word := trimBlanks(rest[second+1:])
	score, isScore := parseInt16(trimBlanks(rest[:second]))
	result, isResult := usualResult(word)
	return line[:bar], score, result, isScore && isResult && (len(word) > 1 || line[len(line)-1] == '\n')
}

func (r *Record) parseUsualText(line []byte) bool {
	fen, score, result, ok := cutUsualText(line)
	r.setLabels(score, result)
	return ok && r.parseFEN(fen) == nil
}

// cutUsualTexel also takes the older EPD form of the same data, `FEN c9 "1-0";`.
func cutUsualTexel(line []byte) (fen []byte, result Result, ok bool) {
	var word []byte
	if rest, bracketed := bytes.CutSuffix(trimBlanks(line), []byte("]")); bracketed {
		fen, word, _ = bytes.Cut(rest, []byte("["))
	} else if rest, quoted := bytes.CutSuffix(rest, []byte(`";`)); quoted {
		fen, word, _ = bytes.Cut(rest, []byte(`c9 "`))
	}
	result, ok = usualResult(trimBlanks(word))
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
