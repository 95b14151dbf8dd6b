// This file replays the games of one shard.

package positions

import (
	"context"

	"github.com/kingmaker/kingmaker/engine/talk"
	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/gameset"
	"github.com/kingmaker/kingmaker/internal/pgn"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/records"
	"github.com/kingmaker/kingmaker/internal/sieve"
)

type writer struct {
	args
	shard  *recipe.Shard
	sieve  *sieve.Sieve
	engine *talk.Session // nil unless rescoring
	zeroed int64
	plies  []records.Ply
}

func shard(ctx context.Context, s *recipe.Shard, a args) (err error) {
	w := &writer{args: a, shard: s, sieve: sieve.New(s, a.Pass)}
	if a.Engine != nil {
		if w.engine, err = talk.Open(s.Worker, *a.Engine); err != nil {
			return err
		}
	}
	err = gameset.Each(s, func(g *gameset.Game) error {
		switch {
		case !g.Labelled:
			s.Count("unlabelled_games", 1)
			return nil
		case a.Pass.Format == records.Viri:
			return w.writeGame(ctx, g)
		}
		return w.writePositions(ctx, g)
	})
	if w.zeroed > 0 && a.Pass.Format.HasScores() {
		s.Count("zero_scores", w.zeroed)
	}
	w.sieve.Finish()
	return err
}

// writePositions offers each position in which a move was played.
func (w *writer) writePositions(ctx context.Context, g *gameset.Game) error {
	var leaf records.Record
	played := records.Record{Position: g.Start, Result: records.Result(g.Result.HalfPoints())}
	for ply, move := range g.Moves {
		played.Move = move
		if r := w.sieve.Admit(&played, &leaf, uint64(g.ID)); r != nil {
			score, known, err := w.score(ctx, g, ply, &r.Position)
			if err != nil {
				return err
			}
			if r.Score = score; !known && !w.Zero {
				w.sieve.Unscored()
			} else if w.sieve.Write(r) {
				w.shard.Row(g.Index, ply)
				w.noteScore(known)
			}
		}
		played.Position.Play(move)
	}
	return nil
}

// writeGame writes viriformat, which has no way to say that a move lacks a
// score. So each run of scored moves becomes a game of its own.
func (w *writer) writeGame(ctx context.Context, g *gameset.Game) error {
	board, start := g.Start, g.Start
	for ply, move := range g.Moves {
		score, known, err := w.score(ctx, g, ply, &board)
		if err != nil {
			return err
		}
		board.Play(move)
		if known || w.Zero {
			w.plies = append(w.plies, records.Ply{Move: move, Score: score})
			w.noteScore(known)
		} else {
			w.sieve.Whole(0, 1)
			w.endRun(g, &start, ply)
			start = board
		}
	}
	w.endRun(g, &start, len(g.Moves))
	return nil
}

func (w *writer) endRun(g *gameset.Game, start *chess.Position, end int) {
	if len(w.plies) == 0 {
		return
	}
	w.shard.Out = records.AppendGame(w.shard.Out, start, records.Result(g.Result.HalfPoints()), w.plies)
	w.shard.Row(g.Index, end-len(w.plies))
	w.sieve.Whole(len(w.plies), 0)
	w.plies = w.plies[:0]
}

func (w *writer) noteScore(known bool) {
	if !known {
		w.zeroed++
	}
}

// score returns White's score for pos, which is the game's position after so many plies, or its quiet leaf.
func (w *writer) score(ctx context.Context, g *gameset.Game, ply int, pos *chess.Position) (score int16, known bool, err error) {
	if w.engine != nil {
		result, err := w.engine.Analyse(ctx, pos, w.Limit)
		return fromEngine(result.Score, pos.Turn()), result.Score.Known, err
	}
	switch s := g.Scores.OfPosition(ply); {
	case s.Kind == pgn.Centipawns:
		return records.Centipawns(int(s.Value)), true, nil
	case s.Kind == pgn.Mate && s.Value > 0:
		return records.MateIn(int(s.Value), chess.White), true, nil
	case s.Kind == pgn.Mate:
		return records.MateIn(int(-s.Value), chess.Black), true, nil
	}
	return 0, false, nil
}

func fromEngine(s talk.Score, mover chess.Color) int16 {
	switch {
	case s.Mate && s.Value > 0:
		return records.MateIn(2*s.Value-1, mover)
	case s.Mate:
		return records.MateIn(-2*s.Value, mover.Other())
	case mover == chess.Black:
		return records.Centipawns(-s.Value)
	}
	return records.Centipawns(s.Value)
}
