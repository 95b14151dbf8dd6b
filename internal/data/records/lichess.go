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

	"github.com/valyala/fastjson"

	"github.com/kingmaker/kingmaker/internal/chess"
)

var lichessCodec = lineCodec(codec{parse: (*Record).parseLichess, surveyed: true})

// jsonParsers are fastjson's, as encoding/json would take several times as long over the 100 GB of the database.
var jsonParsers fastjson.ParserPool

var errLichessShape = errors.New(`expected {"fen": FEN, "evals": [{"pvs": [{"cp": N}], "depth": N}]}, or "mate" for "cp"`)

func isJSONRecord(line []byte) bool {
	return bytes.HasPrefix(trimBlanks(line), []byte("{")) && bytes.Contains(line, []byte(`"fen"`))
}

// parseLichess takes the first line of the deepest search, as Lichess advises.
func (r *Record) parseLichess(line []byte) error {
	parser := jsonParsers.Get()
	defer jsonParsers.Put(parser)
	value, err := parser.ParseBytes(line)
	if err != nil {
		return fmt.Errorf("the line is not JSON: %.80s", err)
	}
	var best *fastjson.Value
	bestDepth := -1
	for _, search := range value.GetArray("evals") {
		if lines, depth := search.GetArray("pvs"), search.GetInt("depth"); len(lines) > 0 && depth > bestDepth {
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

func lichessScore(line *fastjson.Value, mover chess.Color) (int16, error) {
	number := func(key string) (int, bool) {
		value := line.Get(key)
		if value == nil {
			return 0, false
		}
		n, err := value.Int()
		return n, err == nil
	}
	if centipawns, ok := number("cp"); ok {
		return Centipawns(centipawns), nil
	}
	switch moves, ok := number("mate"); {
	case !ok:
		return 0, errLichessShape
	case moves > 0:
		return MateInMoves(moves, chess.White, mover), nil
	case moves < 0:
		return MateInMoves(-moves, chess.Black, mover), nil
	}
	return MateIn(0, mover.Other()), nil
}
