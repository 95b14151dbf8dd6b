// Turning one shard's games into lines.

package fengen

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
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
)

// queueLength is how many positions are gathered before the engine is asked, so
// that the cost of waking it is shared.
const queueLength = 4096

type sifter struct {
	Filter
	shard   *recipe.Shard
	session *engineio.Session
	summary summary
	counts  [kept + 1]int64
	// The positions that wait for the engine, and what is known of each.
	boards []chess.Position
	queue  []entry
}

type entry struct {
	game, ply int // for Shard.Row
	nth       int // the game's entry in the summary
	score     int // White's, if scored
	scored    bool
	result    chess.Result
}

func sift(ctx context.Context, s *recipe.Shard, filter Filter) (err error) {
	f := sifter{Filter: filter, shard: s}
	if f.session, err = engineio.Open(s, filter.Engine); err != nil {
		return err
	}
	err = gameset.Each(s, func(g *gameset.Game) error {
		f.enqueue(g)
		if len(f.queue) < queueLength {
			return nil
		}
		return f.flush(ctx)
	})
	if err != nil {
		return err
	}
	if err := f.flush(ctx); err != nil {
		return err
	}
	for game := 1; game < len(f.summary.Ends); game++ { // A game without lines ends where the one before did.
		f.summary.Ends[game] = max(f.summary.Ends[game], f.summary.Ends[game-1])
	}
	for reason, d := range drops {
		s.Count(d.count, f.counts[reason])
	}
	s.Count("rows", f.counts[kept])
	s.Side, err = json.Marshal(f.summary)
	return err
}

// enqueue applies the filters that need no engine to a game's positions.
func (f *sifter) enqueue(g *gameset.Game) {
	e := entry{game: g.Index, nth: len(f.summary.Ends), scored: g.Scores.Any(), result: g.Result}
	f.summary.Ends, f.summary.Lines = append(f.summary.Ends, 0), append(f.summary.Lines, 0)
	f.shard.Count("games", 1)
	if !g.Labelled {
		f.shard.Count("no_usable_result", 1)
		return
	}
	if !e.scored {
		f.shard.Count("unscored_games", 1)
		if f.Unscored == "skip" {
			return
		}
	}
	f.shard.Count("positions", int64(len(g.Moves)))
	ignore := [2]bool{f.ignores(g, chess.White), f.ignores(g, chess.Black)}
	board := g.Start
	for i, move := range g.Moves {
		mover, score := board.Turn(), g.Scores.OfMove(i)
		board.Play(move)
		switch {
		case ignore[mover]:
			f.counts[ignored]++
		case board.InCheck():
			f.counts[inCheck]++
		case e.scored && score.Kind == pgn.Book:
			f.counts[book]++
		case e.scored && score.Kind == pgn.Mate:
			f.counts[mateScore]++
		case e.scored && score.Kind == pgn.NoScore:
			f.counts[noScore]++
		default:
			e.ply, e.score = i+1, int(score.Value)
			f.boards, f.queue = append(f.boards, board), append(f.queue, e)
		}
	}
}

func (f *sifter) ignores(g *gameset.Game, side chess.Color) bool {
	if len(f.Ignore) == 0 {
		return false
	}
	player := strings.TrimSpace(g.Player(side))
	if !slices.Contains(f.Ignore, player) {
		return false
	}
	if !slices.Contains(f.summary.Met, player) {
		f.summary.Met = append(f.summary.Met, player)
	}
	return true
}

// flush asks the engine about the queue, and writes the quiet positions.
func (f *sifter) flush(ctx context.Context) (err error) {
	if len(f.queue) == 0 {
		return nil
	}
	if f.summary.Approximate, err = f.session.Approximates(ctx); err != nil {
		return err
	}
	if f.summary.Approximate && f.Limit == nil {
		return fmt.Errorf("%s has no evalqs, so a search of depth 1 stands in for qs, and that seldom equals the static score: set fengen.limit, such as to 40", f.Engine.Name)
	}
	statics, err := f.session.Statics(ctx, f.boards)
	if err != nil {
		return err
	}
	for i, static := range statics {
		fate, err := f.settle(ctx, &f.boards[i], f.queue[i], static)
		if err != nil {
			return err
		}
		f.counts[fate]++
	}
	f.boards, f.queue = f.boards[:0], f.queue[:0]
	return nil
}

// settle writes a position's line, or says why it has none.
func (f *sifter) settle(ctx context.Context, board *chess.Position, e entry, static engineio.Static) (drop, error) {
	limit, sign := 0, 1
	if f.Limit != nil {
		limit = *f.Limit
	}
	if board.Turn() == chess.Black {
		sign = -1
	}
	switch gap := static.Quiescence - static.Eval; {
	case !static.OK:
		return unanswered, nil
	case max(gap, -gap) > limit:
		return notQuiet, nil
	case e.scored:
	case f.Unscored == "qs":
		e.score = sign * static.Quiescence
	default:
		found, err := search.Search{Engine: f.Engine, Limit: f.Search}.One(ctx, f.shard, board)
		if err != nil || !found.Score.Known {
			return unanswered, err
		} else if found.Score.Mate {
			return mateScore, nil
		}
		e.score = sign * found.Score.Value
	}
	f.write(board, e, sign*static.Eval, sign*static.Quiescence)
	return kept, nil
}

var outcomes = [...]string{";outcome:0.0\n", ";outcome:0.5\n", ";outcome:1.0\n"}

func (f *sifter) write(board *chess.Position, e entry, eval, qs int) {
	line := board.AppendFEN(f.shard.Out, 0)
	line = strconv.AppendInt(append(line, ";score:"...), int64(e.score), 10)
	line = strconv.AppendInt(append(line, ";eval:"...), int64(eval), 10)
	line = strconv.AppendInt(append(line, ";qs:"...), int64(qs), 10)
	f.shard.Out = append(line, outcomes[e.result.HalfPoints()]...)
	f.shard.Row(e.game, e.ply)
	f.summary.Lines[e.nth]++
	f.summary.Ends[e.nth] = len(f.shard.Out)
}
