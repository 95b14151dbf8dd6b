// ChessBase's evaluation profile, which holds a whole game's scores in one comment before the first move.

package pgn

import (
	"bytes"
	"math"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// applyProfile reads what follows "[%evp": the first and the last ply, and then White's
// centipawns for the position after each number of plies. A move's own score is preferred.
func (r *Reader) applyProfile(command []byte) {
	g := &r.game
	list, _, _ := bytes.Cut(command, []byte("]"))
	var numbers []int
	for word := range bytes.SplitSeq(list, []byte(",")) {
		n, err := strconv.ParseInt(string(bytes.TrimSpace(word)), 10, 16)
		if err != nil || len(numbers) == 0 && n < 0 {
			g.UnreadScore = []byte("[%evp" + excerpt(list) + "]")
			return
		}
		numbers = append(numbers, int(n))
	}
	const notAnalysed = math.MaxInt16
	for i, value := range numbers[min(2, len(numbers)):] {
		ply := numbers[0] + i
		if ply >= len(g.Moves) || value == notAnalysed || g.Scores.OfMove(ply).Searched() {
			continue
		}
		score := Score{Kind: Centipawns, Value: int32(value)}
		if max(value, -value) >= chess.LeastMateScore {
			score = Score{Kind: Mate, Value: int32(chess.MatePlies(value))}
		}
		for len(g.Scores) <= ply {
			g.Scores = append(g.Scores, Score{})
		}
		g.Scores[ply] = score
	}
}
