// This file reads the samples of c-chess-cli: "FEN,score,result", both the mover's, with 0 for a loss, 1 for a draw and 2 for a win.

package records

import (
	"bytes"
	"errors"
	"math"

	"github.com/kingmaker/kingmaker/internal/chess"
)

var cchessCodec = lineCodec(codec{parse: (*Record).parseCChess, surveyed: true})

var errCChessShape = errors.New(`expected "FEN,score,result", with a whole score and a result of 0, 1 or 2`)

// cutCChess reads a line's labels, and returns its FEN. It also takes the forms in which a spreadsheet saves the line.
func cutCChess(line []byte) (fen []byte, score int16, result Result, err error) {
	line = trimPadding(line)
	if end := len(line) - 2; end > 0 && line[end] == ',' && line[end+1]-'0' <= byte(Win) {
		fen, score, ok := cutLastNumber(line[:end], ",")
		if ok && bytes.IndexByte(fen, ',') < 0 && bytes.IndexByte(fen, '"') < 0 {
			return fen, score, Result(line[end+1] - '0'), nil
		}
	}
	fen, rest, _ := cutFEN(line)
	rest = bytes.TrimLeft(rest, ` "`)
	if len(rest) == 0 || rest[0] != ',' && rest[0] != ';' && rest[0] != '\t' {
		return nil, 0, 0, errCChessShape
	}
	separator := rest[:1]
	scoreText, rest, _ := bytes.Cut(rest[1:], separator)
	resultText, rest, _ := bytes.Cut(rest, separator)
	resultText = trimPadding(resultText)
	if len(resultText) != 1 || resultText[0]-'0' > byte(Win) || len(bytes.TrimLeft(rest, ",; \t")) > 0 {
		return nil, 0, 0, errCChessShape
	}
	score, err = parseScore(trimPadding(scoreText), chess.White)
	return fen, score, Result(resultText[0] - '0'), err
}

func (r *Record) parseCChess(line []byte) error {
	fen, score, result, err := cutCChess(line)
	if err == nil {
		err = r.parseFEN(fen)
	}
	if err != nil && !HasBoard(line) {
		return noFENError(line)
	} else if err != nil {
		return err
	}
	// Mates count moves from the ends of the range.
	const longestMate = 1024
	switch mover := r.Position.Turn(); {
	case score > math.MaxInt16-longestMate:
		score = MateInMoves(math.MaxInt16-int(score), mover, mover)
	case score < math.MinInt16+longestMate:
		score = MateInMoves(int(score)-math.MinInt16, mover.Other(), mover)
	case mover == chess.Black:
		score = -score
	}
	r.setLabels(score, result)
	if r.Position.Turn() == chess.Black {
		r.Result = Win - result
	}
	return nil
}

var errCChessOrText = errors.New(`a result of 1 is a draw in c-chess-cli's samples and White's win elsewhere, and no 2 or 0.5 shows ` +
	`which these are; name the format, cchess or text`)

// cchessOrText settles the format of lines that are "FEN,score,result" with no header.
func cchessOrText(sample []byte) (Format, error) {
	for line := range bytes.Lines(sample) {
		if isFiller(line) {
			continue
		}
		_, _, result, err := cutCChess(line)
		if err == nil && result == Win {
			return CChess, nil
		}
		if err != nil && new(Record).parseText(line) == nil {
			return Text, nil
		}
	}
	return Auto, errCChessOrText
}
