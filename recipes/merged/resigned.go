// Playing out the forced mates that people resign to.

package merged

import (
	"context"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/engineio"
)

// These tell what became of resigned games, which are counted under the usual names as well.
var resignedCounts = []string{"resigned_searched", "resigned_mates", "resigned_unfinished", "resigned_positives"}

// spareMoves allows for later searches that do not find the shortest mate.
const spareMoves = 4

// resigned is positive for a decisive game with no mate on the board.
func (m *miner) resigned(ctx context.Context, g *gameset.Game) (count string, err error) {
	moves, err := m.playOut(ctx, g)
	if moves == nil {
		return "not_mate_or_draw", err
	}
	m.shard.Count("resigned_mates", 1)
	longer := *g
	longer.Moves = moves
	if count = m.positive(&longer); count == "positives" {
		m.shard.Count("resigned_positives", 1)
	}
	return count, nil
}

// playOut returns the game's moves with the winner's forced mate added, or nil if
// the engine finds none. Each search stands alone, so that its answer is remembered.
func (m *miner) playOut(ctx context.Context, g *gameset.Game) ([]chess.Move, error) {
	board, loser := g.Start, chess.White
	if g.Result == chess.WhiteWins {
		loser = chess.Black
	}
	for _, move := range g.Moves {
		board.Play(move)
	}
	if !m.Rules.Middlegame(&board, loser) {
		return nil, nil
	}
	engine, err := engineio.Open(m.shard, *m.Engine)
	if err != nil {
		return nil, err
	}
	m.shard.Count("resigned_searched", 1)
	search, err := engine.Analyse(ctx, &board, *m.Limit)
	distance := search.Score.Value
	if board.Turn() == loser {
		distance = -distance
	}
	if err != nil || !search.Score.Mate || distance <= 0 {
		return nil, err
	}
	moves := slices.Clone(g.Moves)
	for range 2 * (distance + spareMoves) {
		if search.Move == chess.NoMove {
			break
		}
		board.Play(search.Move)
		if moves = append(moves, search.Move); board.Turn() == loser && board.Mate() == chess.Checkmate {
			return moves, nil
		}
		if search, err = engine.Analyse(ctx, &board, *m.Limit); err != nil {
			return nil, err
		}
	}
	m.shard.Count("resigned_unfinished", 1)
	return nil, nil
}
