package enginetime

// This file reads games as 3151854 stored them, which is as the PGN that it wrote.

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/engineio/transcript"
)

// endsByWords gives the end of a game by the last words of its last comment.
var endsByWords = map[string]string{
	"mates": "checkmates", "by stalemate": "stalemates", "3-fold repetition": "repetitions", "fifty moves rule": "fifty_moves",
	"mating material": "insufficient_material", "resigns": "resignations",
	"wins by adjudication": "adjudicated_wins", "Draw by adjudication": "adjudicated_draws",
	"wins by adjudication: SyzygyTB": "tablebase_wins", "Draw by adjudication: SyzygyTB": "tablebase_draws",
	"illegal move": "illegal_moves", "disconnects": "crashes", "loses on time": "timeouts",
}

var (
	results  = map[string]chess.Result{"1-0": chess.WhiteWins, "0-1": chess.BlackWins, "1/2-1/2": chess.Draw}
	pgnToken = regexp.MustCompile(`\{[^}]*\}|\S+`)
)

func transcriptOfPGN(text []byte, timed bool) (out []byte, ok bool) {
	parts := strings.Split(string(text), "\n\n")
	for n := 0; 2*n+1 < len(parts); n++ {
		game := transcript.Game{FEN: chess.StartFEN, HasTimes: timed}
		if _, rest, found := strings.Cut(parts[2*n], "\n[FEN \""); found {
			game.FEN, _, _ = strings.Cut(rest, `"`)
		}
		if !readMoves(&game, parts[2*n+1]) {
			return nil, false
		}
		out = transcript.Append(out, game)
	}
	return out, len(out) > 0
}

func readMoves(game *transcript.Game, text string) bool {
	board, err := chess.ParseFEN(game.FEN)
	tokens := pgnToken.FindAllString(text, -1)
	if err != nil || len(tokens) < 2 {
		return false
	}
	game.Result = results[tokens[len(tokens)-1]]
	for words, end := range endsByWords {
		if strings.HasSuffix(tokens[len(tokens)-2], words+"}") {
			game.End = end
		}
	}
	for _, token := range tokens[:len(tokens)-1] {
		comment, isComment := strings.CutPrefix(token, "{")
		comment, _, _ = strings.Cut(strings.TrimSuffix(comment, "}"), ",")
		switch {
		case strings.HasSuffix(token, "."), isComment && len(game.Searches) == 0:
		case !isComment:
			move, err := chess.ParseMove(&board, token)
			if err != nil {
				return false
			}
			board.Play(move)
			game.Moves, game.Searches = append(game.Moves, move), append(game.Searches, engineio.Result{})
		case comment == "book":
			game.Searches = nil
		default:
			readComment(comment, &game.Searches[len(game.Searches)-1])
		}
	}
	return game.End != "" && game.Result != chess.NoResult
}

// readComment reads a score in pawns or in plies to mate, a depth and perhaps a time.
func readComment(comment string, search *engineio.Result) {
	for word := range strings.FieldsSeq(comment) {
		if spent, err := time.ParseDuration(word); err == nil {
			search.Elapsed = spent
		}
		score, depth, found := strings.Cut(word, "/")
		if !found {
			continue
		}
		search.Depth, _ = strconv.Atoi(depth)
		number, _ := strconv.ParseFloat(strings.Replace(score, "M", "", 1), 64)
		search.Score = engineio.Score{Known: true, Value: int(math.Round(100 * number))}
		if strings.Contains(score, "M") {
			search.Score = engineio.Score{Known: true, Mate: true, Value: int(math.Ceil(number / 2))}
		}
	}
}
