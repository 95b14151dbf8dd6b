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
	textCodec = codec{length: lineLength, openEnded: true, parse: (*Record).parseText, append: (*Record).appendText,
		foreign: unusual((*Record).parseUsualText), filler: isFiller}
	texelCodec = codec{length: lineLength, openEnded: true, parse: (*Record).parseTexel, append: (*Record).appendTexel,
		foreign: unusual((*Record).parseUsualTexel), filler: isFiller}
)

// unusual keeps a tuner's own lines from being taken for records where any text will do, as in shuffle.
func unusual(parse func(*Record, []byte) error) func([]byte) bool {
	return func(line []byte) bool { return parse(new(Record), line) != nil }
}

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
	if r.parseUsualText(line) == nil {
		return nil
	}
	scored, err := r.parseLabelled(line)
	if err == errNoResult || err == nil && !scored {
		return errTextShape
	}
	return err
}

func (r *Record) parseTexel(line []byte) error {
	if r.parseUsualTexel(line) == nil {
		return nil
	}
	_, err := r.parseLabelled(line)
	r.Score = 0
	if err == errNoResult {
		return errTexelShape
	}
	return err
}

func (r *Record) parseUsualText(line []byte) error {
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
		return err
	}
	return r.parseFields(fen, int16(n), result)
}

// parseUsualTexel also takes the older EPD form of the same data, `FEN c9 "1-0";`.
func (r *Record) parseUsualTexel(line []byte) error {
	line = bytes.TrimSpace(line)
	for _, marks := range [...][2]string{{"[", "]"}, {`c9 "`, `";`}} {
		fen, rest, _ := bytes.Cut(line, []byte(marks[0]))
		if result, ok := bytes.CutSuffix(rest, []byte(marks[1])); ok {
			return r.parseFields(fen, 0, result)
		}
	}
	return errTexelShape
}

func (r *Record) parseFields(fen []byte, score int16, result []byte) error {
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
	return r.parseFEN(fen)
}

// parseFEN drops castling rights only if they are surely stale, since Chess960 records have no other mark.
func (r *Record) parseFEN(fen []byte) (err error) {
	r.Position, err = chess.ParseFEN(fen)
	if err == nil && chess.JudgeCastling(&r.Position, fen) == chess.StaleCastling {
		r.Position.DropChess960Castling()
	}
	return err
}
