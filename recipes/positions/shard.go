// This file replays the games of one shard.

package positions

import (
	"context"
	"iter"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/relabel"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
)

// args describe the writing of a shard's records.
type args struct {
	Pass posfilter.Pass
	// Zero keeps the positions that have no score.
	Zero bool
	// Rescored means that the inputs after the games' two are the Blobs of a search.Answers, whose Skip this is.
	Rescored  bool
	Skip      int     `json:",omitempty"`
	Hindsight float64 `json:",omitempty"`
	Labels    relabel.Labels
}

type writer struct {
	args
	shard    *recipe.Shard
	filter   *posfilter.Filter
	labeller *relabel.Labeller
	scores   search.Scores
	zeroed   int64
	game     []records.Record
	// blended holds the present game's scores by ply, if there is hindsight.
	blended []int16
}

func shard(_ context.Context, s *recipe.Shard, a args) error {
	labeller, err := a.Labels.Open(s)
	if err != nil {
		return err
	}
	format := a.Pass.Format.Spec()
	w := &writer{args: a, shard: s, filter: posfilter.New(s, a.Pass), labeller: labeller, scores: search.OpenScores(s.Inputs[2:], a.Skip)}
	err = gameset.Each(s, func(g *gameset.Game) error {
		if a.Hindsight > 0 && g.Labelled {
			w.blend(g)
		}
		switch {
		case !g.Labelled:
			s.Count("unlabelled_games", 1)
			return nil
		case format.WholeGames:
			return w.writeGame(g)
		}
		return w.writePositions(g)
	})
	if w.zeroed > 0 && format.Scores {
		s.Count("zero_scores", w.zeroed)
	}
	labeller.Finish(s)
	w.filter.Finish()
	return err
}

// admitted offers the filter each position in which a move was played, and yields what it admits, with the ply.
func admitted(g *gameset.Game, filter *posfilter.Filter) iter.Seq2[int, *records.Record] {
	return func(yield func(int, *records.Record) bool) {
		var leaf records.Record
		played := records.Record{Position: g.Start}
		for ply, move := range g.Moves {
			played.Move, played.Result = move, records.Result(g.Result.HalfPoints())
			if r := filter.Admit(&played, &leaf, uint64(g.ID)); r != nil && !yield(ply, r) {
				return
			}
			played.Position.Play(move)
		}
	}
}

func (w *writer) writePositions(g *gameset.Game) error {
	for ply, r := range admitted(g, w.filter) {
		if err := w.labeller.CorrectResult(r); err != nil {
			return err
		}
		score, known := w.score(g, ply, &r.Position)
		r.Score = score
		if !known && !w.Zero {
			w.filter.Unscored()
		} else if w.filter.Write(r) {
			w.shard.Row(g.Index, ply)
			w.noteScore(known)
		}
	}
	return nil
}

// writeGame marks the positions that are not for training, and leaves it to the format to keep the game whole if it can.
func (w *writer) writeGame(g *gameset.Game) error {
	board, wanted := g.Start, false
	w.game = w.game[:0]
	for ply, move := range g.Moves {
		w.game = append(w.game, records.Record{Position: board, Move: move, Result: records.Result(g.Result.HalfPoints())})
		r := &w.game[ply]
		board.Play(move)
		if err := w.labeller.CorrectResult(r); err != nil {
			return err
		}
		r.Skip = w.filter.Admit(r, nil, uint64(g.ID)) == nil
		if r.Skip {
			continue
		}
		score, known := w.score(g, ply, &r.Position)
		r.Score, r.Skip = score, true
		if !known && !w.Zero {
			w.filter.Unscored()
		} else if w.filter.Accept(r) {
			r.Skip, wanted = false, true
			w.noteScore(known)
		}
	}
	if wanted {
		w.filter.WriteGame(w.game, nil, g.Index)
	}
	return nil
}

func (w *writer) noteScore(known bool) {
	if !known {
		w.zeroed++
	}
}

// score returns White's score for the next admitted position, which comes after so many plies.
func (w *writer) score(g *gameset.Game, ply int, position *chess.Position) (score int16, known bool) {
	if w.Rescored {
		score, known = w.scores.Next()
		return w.labeller.Scaled(score), known
	}
	score, known = w.labeller.Evaluate(position)
	if known {
		return w.labeller.Scaled(score), true
	}
	score, known = ownScore(g, ply)
	if known && w.Hindsight > 0 {
		return w.blended[ply], true
	}
	return w.labeller.Scaled(score), known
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
