// This file reads Lichess's database of evaluations, which has a line of JSON for each position:
//
//	{"fen": "...", "evals": [{"pvs": [{"cp": 25, "line": "..."}, ...], "depth": 40}, ...]}
//
// A line has "mate", in moves, in place of "cp". Both are White's.

package records

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/valyala/fastjson"

	"github.com/kingmaker/kingmaker/internal/chess"
)

var lichessCodec = lineCodec(codec{parse: (*Record).parseLichess, surveyed: true})

// jsonParsers are fastjson's, as encoding/json would take several times as long over the 100 GB of the database.
var jsonParsers fastjson.ParserPool

var errLichessShape = errors.New(`expected {"fen": FEN, "evals": [{"pvs": [{"cp": N}], "depth": N}]}, with whole numbers and perhaps "mate" for "cp"`)

func isJSONRecord(line []byte) bool {
	return bytes.HasPrefix(trimBlanks(line), []byte("{")) && bytes.Contains(line, []byte(`"fen"`))
}

// jsonDocument finds JSON that is not an object on each line: an array, or objects that are spread over lines.
var jsonDocument = regexp.MustCompile(`(?s)^\s*(\[\s*\{|\{\s*\n).*"fen"`)

var errJSONDocument = errors.New("this JSON is an array or is spread over lines, and evaluations are read one to a line; " +
	"`jq -c 'arrays[], objects' FILE` writes them so")

// parseLichess takes the first line of the deepest search, as Lichess advises.
func (r *Record) parseLichess(line []byte) error {
	parser := jsonParsers.Get()
	defer jsonParsers.Put(parser)
	value, err := parser.ParseBytes(line)
	if err != nil {
		return fmt.Errorf("the line is not JSON: %.80s", err.Error())
	}
	var best *fastjson.Value
	bestDepth := -1
	for _, search := range value.GetArray("evals") {
		depth, ok := wholeNumber(search, "depth")
		if !ok {
			return errLichessShape
		}
		if lines := search.GetArray("pvs"); len(lines) > 0 && depth > bestDepth {
			best, bestDepth = lines[0], depth
		}
	}
	fen := value.GetStringBytes("fen")
	if fen == nil || best == nil {
		return errLichessShape
	}
	if err := r.parseFEN(fen); err != nil {
		return r.skipIfComposed(err)
	}
	score, err := lichessScore(best, r.Position.Turn())
	r.setLabels(score, NoResult)
	return err
}

// wholeNumber also takes the 25.0 of a data frame.
func wholeNumber(object *fastjson.Value, key string) (int, bool) {
	value := object.Get(key)
	if value == nil {
		return 0, false
	}
	n, err := value.Float64()
	if err != nil || n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
		return 0, false
	}
	return int(n), true
}

func lichessScore(line *fastjson.Value, mover chess.Color) (int16, error) {
	if centipawns, ok := wholeNumber(line, "cp"); ok {
		return Centipawns(centipawns), nil
	}
	switch moves, ok := wholeNumber(line, "mate"); {
	case !ok:
		return 0, errLichessShape
	case moves > 0:
		return MateInMoves(moves, chess.White, mover), nil
	case moves < 0:
		return MateInMoves(-moves, chess.Black, mover), nil
	}
	return MateIn(0, mover.Other()), nil
}
