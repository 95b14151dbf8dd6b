// Reading the forms from text.

package shallowguess

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/data/rle"
)

var comma = []byte{','}

// eachLine calls visit for each line that is not blank. An error is a fault of that line.
func eachLine(text []byte, visit func(line []byte) error) error {
	number := 0
	for line := range bytes.Lines(text) {
		line = trim(line)
		if len(line) > 0 {
			if err := visit(line); err != nil {
				return &fault{number, err.Error()}
			}
		}
		number++
	}
	return nil
}

// trim drops white space, and the byte order mark that joining files can leave.
func trim(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }

// convertLines converts a shard of Preprocessed or Static.
func (w *Writer) convertLines() error {
	convert := w.convertPreprocessed
	if w.step.From == Static {
		convert = w.convertStatic
	}
	return eachLine(w.shard.Inputs[0], func(line []byte) error {
		w.positions++
		return convert(line)
	})
}

func (w *Writer) convertPreprocessed(line []byte) error {
	p, fen, rest, err := cutFEN(line, "fen,result,count,total")
	if err != nil {
		return err
	}
	at, err := parsePlace(rest)
	if err == nil && w.keeps(&p) {
		w.appendRow(&p, fen, at)
		w.shard.Rows++
	}
	return err
}

func (w *Writer) convertStatic(line []byte) error {
	p, _, rest, err := cutFEN(line, "fen,label")
	if err != nil {
		return err
	}
	label, err := rle.ParseLabel(rest)
	if err != nil {
		return err
	}
	out := appendFeatures(w.shard.Out, &p)
	if n := int(100*label + 0.5); float32(n)/100 == label {
		w.shard.Out = append(out, w.labels.training[p.Turn()&1][n]...)
	} else {
		w.shard.Out = rle.AppendLabel(out, moversLabel(label, p.Turn()))
	}
	w.shard.Rows++
	return nil
}

// cutFEN reads the first field of a line that must have as many as shape.
func cutFEN(line []byte, shape string) (p chess.Position, fen, rest []byte, err error) {
	if bytes.Count(line, comma) != bytes.Count([]byte(shape), comma) {
		return p, nil, nil, fmt.Errorf("expected %s but found %.80q", shape, line)
	}
	fen, rest, _ = bytes.Cut(line, comma)
	p, err = parseFEN(fen)
	return p, fen, rest, err
}

func parseFEN(fen []byte) (chess.Position, error) {
	p, err := chess.ParseFEN(fen)
	if err != nil {
		return p, fmt.Errorf("%.100q is not a position: %w", fen, err)
	}
	return p, nil
}

// parsePlace reads "result,count,total".
func parsePlace(text []byte) (place, error) {
	resultText, rest, _ := bytes.Cut(text, comma)
	countText, totalText, _ := bytes.Cut(rest, comma)
	result, err := rle.ParseLabel(resultText)
	halfPoints := slices.Index([]float32{0, 0.5, 1}, result)
	if err != nil || halfPoints < 0 {
		return place{}, fmt.Errorf("the result %.24q is not 1, 0.5 or 0", resultText)
	}
	count, countErr := strconv.Atoi(string(bytes.TrimSpace(countText)))
	total, totalErr := strconv.Atoi(string(bytes.TrimSpace(totalText)))
	if countErr != nil || totalErr != nil || count < 1 || count > total {
		return place{}, fmt.Errorf("%.48q is not a count and a total, with the count from 1 to the total", rest)
	}
	return place{halfPoints, count, total}, nil
}

// A listedPosition is a line of the form FENs.
type listedPosition struct {
	chess.Position
	fen []byte
}

// A listing collects a game of the form FENs, which lasts until the next tag after its positions.
type listing struct {
	game                  Game
	tags                  pgn.Tags
	forfeit, keepForfeits bool
}

func eachListedGame(text []byte, keepForfeits bool, visit func(*Game)) error {
	l := listing{keepForfeits: keepForfeits}
	err := eachLine(text, func(line []byte) error {
		if line[0] != '[' {
			return l.addPosition(line)
		}
		l.finish(visit)
		return l.addTags(line)
	})
	if err == nil {
		l.finish(visit)
	}
	return err
}

func (l *listing) addTags(line []byte) error {
	l.tags = pgn.ParseHeader(l.tags[:0], line)
	if len(l.tags) == 0 {
		return fmt.Errorf("%.80q is not a tag", line)
	}
	l.forfeit = l.forfeit || !l.keepForfeits && slices.ContainsFunc(l.tags, pgn.Tag.SaysForfeit)
	if tag, ok := l.tags.Find("Result"); ok {
		l.game.Result = chess.NoResult
		for _, result := range []chess.Result{chess.WhiteWins, chess.BlackWins, chess.Draw} {
			if string(tag.Raw) == result.String() {
				l.game.Result = result
			}
		}
	}
	return nil
}

func (l *listing) addPosition(line []byte) error {
	if len(l.game.listed) > pgn.MaxPlies {
		return errors.New("the game has too many positions; each game must start with its tags")
	}
	p, err := parseFEN(line)
	l.game.listed = append(l.game.listed, listedPosition{p, line})
	l.game.ID = xxh3.HashSeed(line, l.game.ID)
	return err
}

// finish hands over the game, if it has begun its positions.
func (l *listing) finish(visit func(*Game)) {
	g := &l.game
	if len(g.listed) == 0 {
		return
	}
	// This is the rule for stored games, so that both ways give the same rows.
	end := &g.listed[len(g.listed)-1]
	g.Labelled = end.Mate().Allows(g.Result, end.Turn()) && (!l.forfeit || !end.HasMoves())
	l.forfeit = false
	visit(g)
	*g = Game{Index: g.Index + 1, listed: g.listed[:0]}
}
