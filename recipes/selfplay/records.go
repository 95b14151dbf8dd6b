package selfplay

// This file writes the games as training records.

import (
	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A recordWriter writes what `positions` would make of the same games as PGN.
type recordWriter struct {
	job    recipe.Job
	out    recipe.Output
	file   *records.Joiner
	filter *posfilter.Filter
	rows   recipe.Shard // takes the filter's rows, a game at a time
	seen   map[uint64]struct{}
}

func newRecordWriter(job recipe.Job, out recipe.Output, format records.Format) *recordWriter {
	w := &recordWriter{job: job, out: out, file: format.Spec().Join(out), seen: map[uint64]struct{}{}}
	w.filter = posfilter.New(&w.rows, posfilter.NewPass(posfilter.Rules{}, format, 0))
	return w
}

// add writes a game as play.Game.Records gives it, unless it was played before.
func (w *recordWriter) add(game []records.Record) error {
	before := len(w.seen)
	w.seen[posfilter.GameHash(game)] = struct{}{}
	if len(w.seen) == before {
		w.job.Count("repeated_games", 1)
		return nil
	}
	scored := false
	for i := range game {
		game[i].Skip = w.filter.Admit(&game[i], nil, 0) == nil
		scored = scored || !game[i].Skip
	}
	if !scored {
		return nil
	}
	w.rows.Out, w.rows.Side = w.rows.Out[:0], w.rows.Side[:0]
	w.filter.WriteGame(game, nil, 0)
	return posfilter.Join(w.file, w.rows.Out, w.rows.Side)
}

func (w *recordWriter) finish() error {
	w.filter.Finish()
	for _, count := range w.rows.Counts {
		w.job.Count(count.Name, count.N)
	}
	w.out.AddRows(w.rows.Rows)
	if w.job.Counted("written") == 0 {
		w.job.Warn("no position was written, for the engine scored none")
	}
	return w.file.Flush()
}
