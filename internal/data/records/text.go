// This file has the two text formats: "FEN | score | result" and Texel's "FEN [result]".

package records

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
)

var (
	textCodec  = codec{length: lineLength, openEnded: true, parse: (*Record).parseText, append: (*Record).appendText}
	texelCodec = codec{length: lineLength, openEnded: true, parse: (*Record).parseTexel, append: (*Record).appendTexel}
)

func lineLength(data []byte) int { return bytes.IndexByte(data, '\n') + 1 }

var resultTexts = [...]string{Loss: "0.0", Draw: "0.5", Win: "1.0"}

func (r *Record) appendText(dst []byte) []byte {
	dst = strconv.AppendInt(append(r.Position.AppendFEN(dst, 0), " | "...), int64(r.Score), 10)
	return append(append(append(dst, " | "...), resultTexts[r.Result]...), '\n')
}

func (r *Record) appendTexel(dst []byte) []byte {
	return append(append(append(r.Position.AppendFEN(dst, 0), " ["...), resultTexts[r.Result]...), "]\n"...)
}

var (
	errTextShape  = errors.New(`expected "FEN | score | result"`)
	errTexelShape = errors.New(`expected "FEN [result]"`)
	errCutLine    = errors.New("the file ends in what may be the first digit of a result; if it is whole, add a line break")
)

func (r *Record) parseText(line []byte) error {
	fen, rest, _ := bytes.Cut(line, []byte("|"))
	score, result, ok := bytes.Cut(rest, []byte("|"))
	if !ok {
		return errTextShape
	}
	if len(bytes.TrimSpace(result)) == 1 && line[len(line)-1] != '\n' {
		return errCutLine
	}
	score = bytes.TrimSpace(score)
	n, err := strconv.ParseInt(string(score), 10, 16)
	if err != nil {
		return fmt.Errorf("the score %.20q is not a whole number from -32768 to 32767", score)
	}
	return r.parseFields(fen, int16(n), result)
}

// parseTexel also takes the older EPD form of the same data, `FEN c9 "1-0";`.
func (r *Record) parseTexel(line []byte) error {
	line = bytes.TrimSpace(line)
	for _, marks := range [...][2]string{{"[", "]"}, {`c9 "`, `";`}} {
		fen, rest, _ := bytes.Cut(line, []byte(marks[0]))
		if result, ok := bytes.CutSuffix(rest, []byte(marks[1])); ok {
			return r.parseFields(fen, 0, result)
		}
	}
	return errTexelShape
}

func (r *Record) parseFields(fen []byte, score int16, result []byte) (err error) {
	switch result = bytes.TrimSpace(result); string(result) {
	case "1.0", "1", "1-0":
		r.Result = Win
	case "0.5", "1/2", "1/2-1/2":
		r.Result = Draw
	case "0.0", "0", "0-1":
		r.Result = Loss
	default:
		return fmt.Errorf("the result %.20q is not 1.0, 0.5 or 0.0", result)
	}
	r.setLabels(score, r.Result)
	r.Position, err = chess.ParseFEN(fen)
	return err
}
