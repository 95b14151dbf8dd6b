// This file converts one chunk.

package convert

import (
	"context"
	"fmt"
	"io"

	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/relabel"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
)

// args describe the conversion of the chunk that is the first input.
type args struct {
	Chunk  records.Chunk
	Pass   posfilter.Pass
	Labels relabel.Labels
	// Searched means that the other inputs are the Blobs of a search.Answers, whose Skip this is.
	Searched    bool
	Skip        int `json:",omitempty"`
	SkipDamaged bool
}

type writer struct {
	args
	shard    *recipe.Shard
	filter   *posfilter.Filter
	labeller *relabel.Labeller
	thins    bool
	scores   search.Scores
	leaf     records.Record
	written  int64
}

func shard(_ context.Context, s *recipe.Shard, a args) error {
	labeller, err := a.Labels.Open(s)
	if err != nil {
		return err
	}
	w := &writer{args: a, shard: s, filter: posfilter.New(s, a.Pass), labeller: labeller, thins: a.Pass.Rules.Thins(), scores: search.OpenScores(s.Inputs[1:], a.Skip)}
	defer w.filter.Finish()
	a.Chunk.Data = s.Inputs[0]
	reader := a.Chunk.Reader()
	from, to := a.Chunk.Format.Spec(), a.Pass.Format.Spec()
	next, write := reader.NextBatch, w.writePositions
	if to.WholeGames {
		next, write = reader.NextGame, w.writeGame
	}
	damaged, err := eachOf(next, a.SkipDamaged, func(game []records.Record, row []byte) error {
		for i := 0; from.IsText && i < len(game); i++ {
			if err := to.CheckResult(&game[i]); err != nil {
				return fmt.Errorf("%s: %w", a.Chunk.File, err)
			}
		}
		return write(game, row)
	})
	labeller.Finish(s)
	if a.SkipDamaged {
		s.Count("damaged", damaged)
	}
	if !from.Scores && to.Scores && !a.Searched && a.Labels.NetShape == nil {
		s.Count("zero_scores", w.written)
	}
	if !from.Moves && to.Moves {
		s.Count("written_without_move", w.written)
	}
	return err
}

// eachOf passes on all that next gives, which is a Reader's NextGame or NextBatch.
func eachOf(next func() ([]records.Record, []byte, error), skipDamaged bool, each func([]records.Record, []byte) error) (damaged int64, err error) {
	for {
		switch game, row, err := next(); {
		case err == io.EOF:
			return damaged, nil
		case err != nil && skipDamaged:
			damaged++
		case err != nil:
			return damaged, err
		default:
			if err := each(game, row); err != nil {
				return damaged, err
			}
		}
	}
}

// admit applies the rules that need no score.
func admit(filter *posfilter.Filter, thins bool, r, leaf *records.Record) *records.Record {
	// A record has no game, so its own content decides, wherever it stands in the file.
	var content uint64
	if thins {
		content = r.Position.Hash() + uint64(uint16(r.Score))<<2 + uint64(r.Result)
	}
	return filter.Admit(r, leaf, content)
}

// score returns an admitted record with its new score, or nil if it has none.
func (w *writer) score(r *records.Record) *records.Record {
	if w.Searched {
		var known bool
		r.Score, known = w.scores.Next()
		if !known {
			w.filter.Unscored()
			return nil
		}
	} else if score, ok := w.labeller.Evaluate(&r.Position); ok {
		r.Score = score
	}
	r.Score = w.labeller.Scaled(r.Score)
	return r
}

func (w *writer) writePositions(game []records.Record, _ []byte) error {
	relabels := w.Searched || w.labeller.Changes()
	for i := range game {
		r := admit(w.filter, w.thins, &game[i], &w.leaf)
		if r != nil && relabels {
			r = w.score(r)
		}
		if r == nil && !game[i].Skip {
			continue
		} else if r == nil {
			r = &game[i]
		}
		if relabels {
			if err := w.labeller.CorrectResult(r); err != nil {
				return err
			}
		}
		if r.Skip && w.filter.WriteSkipped(r) {
			w.shard.Rows++
		} else if !r.Skip && w.filter.Write(r) {
			w.shard.Rows++
			w.written++
		}
	}
	return nil
}

func (w *writer) writeGame(game []records.Record, row []byte) error {
	for i := range game {
		r := &game[i]
		admitted := admit(w.filter, w.thins, r, &w.leaf)
		scored := admitted != nil && w.score(admitted) != nil
		if err := w.labeller.CorrectResult(r); err != nil {
			return err
		}
		r.Skip = !scored || !w.filter.Accept(r)
		if !r.Skip {
			w.written++
		}
	}
	// A copy keeps even the bytes that mean nothing here.
	if w.Chunk.Format != w.Pass.Format || !w.filter.Unfiltered() || w.Searched || w.labeller.Changes() {
		row = nil
	}
	w.filter.WriteGame(game, row, 0)
	return nil
}
