// Parsing one shard of text.

package games

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// shardArgs are the parameters that act on each game alone.
type shardArgs struct {
	Filter      string
	RequireTags bool
	MinPlies    int
	ScoreSide   pgn.ScoreSide
}

// notes are what a shard has to say beyond its ledger. They are stored as a line
// of JSON, and then a line for each rejection, as a shard may hold very many.
type notes struct {
	Filtered     []recipe.Count `json:",omitempty"`
	SkippedLines int64          `json:",omitempty"`
	Signs        signs
}

// A rejection's lines count from 0 at the start of its shard.
type rejection struct {
	line, gameLine int
	cause          string
}

var withinCell = strings.NewReplacer("\t", " ", "\n", " ", "\r", " ")

func (r rejection) append(dst []byte) []byte {
	return fmt.Appendf(dst, "%d %d %s\n", r.line, r.gameLine, withinCell.Replace(r.cause))
}

func parseRejection(row string) (r rejection, err error) {
	line, rest, _ := strings.Cut(row, " ")
	gameLine, cause, _ := strings.Cut(rest, " ")
	if r.line, err = strconv.Atoi(line); err == nil {
		r.gameLine, err = strconv.Atoi(gameLine)
	}
	r.cause = strings.TrimSuffix(cause, "\n")
	return r, err
}

// signs counts the decisive games in which Black's last clear score foretold
// the result, and those in which it did not. Only the scores of Black's moves
// change sign when the side is taken wrongly.
type signs struct{ Agree, Disagree int }

func (s *signs) add(g *pgn.Game) {
	const clear = 100
	if g.Result != chess.WhiteWins && g.Result != chess.BlackWins {
		return
	}
	for i, score := range slices.Backward(g.Scores) {
		if g.Start.Turn()^chess.Color(i&1) == chess.White || score.Kind != pgn.Mate && max(score.Value, -score.Value) < clear {
			continue
		}
		if (score.Value > 0) == (g.Result == chess.WhiteWins) {
			s.Agree++
		} else {
			s.Disagree++
		}
		return
	}
}

// roomFor returns an empty buffer that should hold the games of so much text, which
// shrink by at least a third. Pages that are never written cost nothing; growing would.
func roomFor(buffer []byte, text int) []byte {
	if cap(buffer) < text*2/3 {
		return make([]byte, 0, 2*text)
	}
	return buffer
}

func parseShard(_ context.Context, s *recipe.Shard, args shardArgs) error {
	filter, err := pgn.ParseFilter(args.Filter, args.RequireTags)
	if err != nil {
		return err
	}
	reader := pgn.Reader{Side: args.ScoreSide}
	reader.Reset(s.Inputs[0], 0)

	var said notes
	var rejections []byte
	writer := gameset.NewWriter(roomFor(s.Out, len(s.Inputs[0])), s.Side)
	tooShort := fmt.Sprintf("min_plies=%d", args.MinPlies)
	for g := range reader.Games() {
		switch failed := filter.Failed(g.Tags); {
		case g.Fault != nil:
			rejections = rejection{g.Fault.Line, g.Line, g.Fault.Cause}.append(rejections)
		case failed != "":
			said.Filtered = recipe.AddCount(said.Filtered, failed, 1)
		case len(g.Moves) < args.MinPlies:
			said.Filtered = recipe.AddCount(said.Filtered, tooShort, 1)
		default:
			writer.Add(g)
			said.Signs.add(g)
		}
	}
	said.SkippedLines = int64(reader.SkippedLines)
	encoded, err := json.Marshal(said)
	s.Out, s.Side = writer.Shard, writer.Finish(slices.Concat(encoded, []byte{'\n'}, rejections))
	return err
}
