package replay

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspacetest"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// plies writes a row for each of so many plies of game 7.
var plies = recipe.Sharded("plies", func(context.Context, recipe.Job, struct{}) error { return nil },
	func(_ context.Context, s *recipe.Shard, count int) error {
		for ply := range count {
			s.Out = fmt.Appendln(s.Out, "ply", ply)
			s.Row(7, ply)
		}
		return nil
	})

func TestALineLeadsToItsGameOnlyWhileTheShardGivesTheSameRows(t *testing.T) {
	for args, traceable := range map[string]bool{"3": true, "4": false} {
		d, rows := workspacetest.New(t), recipe.Inline([]byte("ply 0\nply 1\nply 2\n"))
		work := record.Work{Key: digest.OfString("shard"), Package: plies.With("", struct{}{}).ID, Args: []byte(args)}
		out := manifest.Output{Name: "rows", File: manifest.File{Digest: rows.Digest}}
		m := &manifest.Manifest{Key: digest.OfString("stage"), Outputs: []manifest.Output{out}}
		pieces := map[string][]record.Piece{"rows": {{Object: rows.Digest, End: len(rows.Data), Shard: work.Key}}}
		d.Check(errors.Join(
			d.Store.PutObject(rows.Digest, rows.Data, true),
			d.Store.PutRecord(store.Name(store.Shards, work.Key), record.Shard{Work: work, Out: rows}),
			d.Store.PutRecord(store.Name(store.Stages, m.Key), record.Stage{Manifest: m, Pieces: pieces}),
		))
		r, err := New(d.Dir, m, out)
		d.Check(err)
		row, err := r.Find(t.Context(), 2, []byte("ply 1"))
		d.Check(err)
		game, ply, known, err := r.Replay(t.Context(), row)
		if (err == nil) != traceable || traceable && (game != 7 || ply != 1 || !known) {
			t.Errorf("with %s plies, line 2 is game %d, ply %d (%v, %v)", args, game, ply, known, err)
		}
	}
}
