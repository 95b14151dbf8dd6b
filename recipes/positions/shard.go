// This file replays the games of one shard.

package positions

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// args describe a search, or else the writing of a shard's records.
type args struct {
	Pass   posfilter.Pass
	Search *search `json:",omitempty"`
	// Zero keeps the positions that have no score.
	Zero bool
	// Rescored means that the inputs after the games' two are the results of their searches.
	Rescored  bool
	Hindsight float64 `json:",omitempty"`
}

type writer struct {
	args
	shard  *recipe.Shard
	filter *posfilter.Filter
	scores []byte // from the searches, and not yet used
	zeroed int64
	run    []records.Record
	// blended holds the present game's scores by ply, if there is hindsight.
	blended []int16
}

func shard(ctx context.Context, s *recipe.Shard, a args) error {
	if a.Search != nil {
		return a.Search.run(ctx, s, a.Pass)
	}
	format := a.Pass.Format.Spec()
	w := &writer{args: a, shard: s, filter: posfilter.New(s, a.Pass), scores: bytes.Join(s.Inputs[2:], nil)}
	err := gameset.Each(s, func(g *gameset.Game) error {
		if a.Hindsight > 0 && g.Labelled {
			w.blend(g)
		}
		switch {
		case !g.Labelled:
			s.Count("unlabelled_games", 1)
		case format.WholeGames:
			w.writeGame(g)
		default:
			w.writePositions(g)
		}
		return nil
	})
	if w.zeroed > 0 && format.Scores {
		s.Count("zero_scores", w.zeroed)
	}
	w.filter.Finish()
	return err
}

// admitted offers the filter each position in which a move was played, and yields what it admits, with the ply.
func admitted(g *gameset.Game, filter *posfilter.Filter) iter.Seq2[int, *records.Record] {
	return func(yield func(int, *records.Record) bool) {
		var leaf records.Record
		played := records.Record{Position: g.Start, Result: records.Result(g.Result.HalfPoints())}
		for ply, move := range g.Moves {
			played.Move = move
			if r := filter.Admit(&played, &leaf, uint64(g.ID)); r != nil && !yield(ply, r) {
				return
			}
			played.Position.Play(move)
		}
	}
}

func (w *writer) writePositions(g *gameset.Game) {
	for ply, r := range admitted(g, w.filter) {
		score, known := w.score(g, ply)
		if r.Score = score; !known && !w.Zero {
			w.filter.Unscored()
		} else if w.filter.Write(r) {
			w.shard.Row(g.Index, ply)
			w.noteScore(known)
		}
	}
}

// writeGame writes a format of whole games, which has no way to say that a move
// lacks a score. So each run of scored moves becomes a game of its own.
func (w *writer) writeGame(g *gameset.Game) {
	r := records.Record{Position: g.Start, Result: records.Result(g.Result.HalfPoints())}
	for ply, move := range g.Moves {
		score, known := w.score(g, ply)
		if r.Move, r.Score = move, score; known || w.Zero {
			w.run = append(w.run, r)
			w.noteScore(known)
		} else {
			w.filter.Whole(0, 1)
			w.endRun(g, ply)
		}
		r.Position.Play(move)
	}
	w.endRun(g, len(g.Moves))
}

func (w *writer) endRun(g *gameset.Game, end int) {
	if len(w.run) == 0 {
		return
	}
	w.shard.Out = w.Pass.Format.Spec().AppendGame(w.shard.Out, w.run)
	w.shard.Row(g.Index, end-len(w.run))
	w.filter.Whole(len(w.run), 0)
	w.run = w.run[:0]
}

func (w *writer) noteScore(known bool) {
	if !known {
		w.zeroed++
	}
}

// score returns White's score for the next admitted position, which comes after so many plies.
func (w *writer) score(g *gameset.Game, ply int) (score int16, known bool) {
	if w.Rescored {
		score, w.scores = int16(binary.LittleEndian.Uint16(w.scores)), w.scores[2:]
		if score == noScore {
			return 0, false
		}
		return score, true
	}
	if score, known = ownScore(g, ply); known && w.Hindsight > 0 {
		score = w.blended[ply]
	}
	return score, known
}

// ownScore returns White's score for a position, from the game's comments.
func ownScore(g *gameset.Game, ply int) (score int16, known bool) {
	switch s := g.Scores.OfPosition(ply); {
	case s.Kind == pgn.Centipawns:
		return records.Centipawns(int(s.Value)), true
	case s.Kind == pgn.Mate && s.Value > 0:
		return records.MateIn(int(s.Value), chess.White), true
	case s.Kind == pgn.Mate:
		return records.MateIn(int(-s.Value), chess.Black), true
	}
	return 0, false
}
