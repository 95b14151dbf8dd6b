// Playing out the forced mates that people resign to. It is a pass of its own,
// so that no other seed or rule of sampling does it again.

package merged

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
)

// spareMoves allows for later searches that do not find the shortest mate.
const spareMoves = 4

// A playout is the task of finishing one shard's resigned games. Its Out is their endings.
type playout struct {
	Search search.Search
	Rules  study.Rules // only those that say what a middlegame is
}

// endings holds, for each game that has one, the moves from its last position to the mate.
type endings map[gameset.ID][]chess.Move

// playOut returns the endings of each shard of the set.
func playOut(ctx context.Context, job recipe.Job, set *gameset.Set, p Params) (found []recipe.Blob, _ error) {
	// These tell what became of resigned games, which are counted under the usual names as well.
	for _, name := range []string{"resigned_searched", "resigned_unfinished", "resigned_mates", "resigned_positives"} {
		job.Count(name, 0)
	}
	s := search.Search{Engine: *p.Engine, Limit: *p.Limit}
	rules := study.Rules{MinAttackerMaterial: p.Mining.Rules.MinAttackerMaterial, MinPieces: p.Mining.Rules.MinPieces}
	batch := set.Batch(task{Playout: &playout{s, rules}})
	batch.EngineTime = &recipe.EngineTime{KeyedByCode: true}
	s.Join(job, &batch)
	err := job.Map(ctx, batch, func(result recipe.Result) error {
		result.Out.Data = nil
		found = append(found, result.Out)
		return nil
	})
	return found, err
}

func (p *playout) do(ctx context.Context, s *recipe.Shard) error {
	found := endings{}
	err := gameset.Each(s, func(g *gameset.Game) error {
		if !g.Labelled || g.Ending == chess.Checkmate || g.Result == chess.Draw {
			return nil
		}
		moves, err := p.finish(ctx, s, g)
		if moves != nil {
			found[g.ID] = moves
		}
		return err
	})
	if err == nil {
		s.Out, err = json.Marshal(found)
	}
	return err
}

// finish returns the winner's forced mate, or nil if the engine finds none.
// Each search stands alone, so that its answer is remembered.
func (p *playout) finish(ctx context.Context, s *recipe.Shard, g *gameset.Game) (moves []chess.Move, _ error) {
	board, loser := g.Start, loserOf(g)
	for _, move := range g.Moves {
		board.Play(move)
	}
	if !p.Rules.Middlegame(&board, loser) {
		return nil, nil
	}
	s.Count("resigned_searched", 1)
	answer, err := p.Search.One(ctx, s, &board)
	distance := answer.Score.Value
	if board.Turn() == loser {
		distance = -distance
	}
	if err != nil || !answer.Score.Mate || distance <= 0 {
		return nil, err
	}
	for answer.Move != chess.NoMove && len(moves)/2 < distance+spareMoves {
		board.Play(answer.Move)
		moves = append(moves, answer.Move)
		if board.Turn() == loser && board.Mate() == chess.Checkmate {
			return moves, nil
		}
		if answer, err = p.Search.One(ctx, s, &board); err != nil {
			return nil, err
		}
	}
	s.Count("resigned_unfinished", 1)
	return nil, nil
}

func loserOf(g *gameset.Game) chess.Color {
	if g.Result == chess.WhiteWins {
		return chess.Black
	}
	return chess.White
}

// resigned is positive for a decisive game with no mate on the board.
func (m *miner) resigned(g *gameset.Game) (count string) {
	ending := m.endings[g.ID]
	// Copies of a game share its id, but may disagree about who won.
	if matesFirstMover := (len(g.Moves)+len(ending))%2 == 0; ending == nil || matesFirstMover != (loserOf(g) == g.Start.Turn()) {
		return "not_mate_or_draw"
	}
	m.shard.Count("resigned_mates", 1)
	longer := *g
	longer.Moves = slices.Concat(g.Moves, ending)
	count = m.positive(&longer)
	if count == "positives" {
		m.shard.Count("resigned_positives", 1)
	}
	return count
}
