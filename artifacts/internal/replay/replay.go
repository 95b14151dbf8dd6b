// Package replay finds the shard that wrote a line of an output, and does it again
// to learn where each row came from. Builds then need not store that.
package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/kingmaker/kingmaker/artifacts/internal/executor"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Replayer traces the lines of one output. It is quickest on lines that are near each other.
type Replayer struct {
	dir      *workspace.Dir
	manifest *manifest.Manifest
	result   *record.Stage
	output   manifest.Output
	// lines holds how many lines end in the pieces up to each one, as far as they have been read.
	lines []int64
	// replayed holds the rows of each shard that was done again.
	replayed map[digest.Digest][]replayedRow
}

type replayedRow struct{ end, game, ply int }

// A ShardRow is a row's place in the product of a shard.
type ShardRow struct {
	// Inputs are the shard's. Those that the store lacks need their Data before Replay.
	Inputs []recipe.Blob
	result *record.Shard
	offset int
}

// New opens the stored build of an output.
func New(dir *workspace.Dir, m *manifest.Manifest, output manifest.Output) (*Replayer, error) {
	result := record.LoadStage(dir.Store, m.Key)
	if result == nil || !slices.ContainsFunc(result.Manifest.Outputs, func(out manifest.Output) bool { return out.Digest == output.Digest }) {
		return nil, input.ErrNotStored
	}
	return &Replayer{dir: dir, manifest: m, result: result, output: output, replayed: map[digest.Digest][]replayedRow{}}, nil
}

// Find returns the shard that wrote a line, given its number from 1 and its text, or nil if none did.
func (r *Replayer) Find(ctx context.Context, line int64, text []byte) (*ShardRow, error) {
	pieces := r.result.Pieces[r.output.Name]
	for len(r.lines) < len(pieces) && r.linesBefore(len(r.lines)) < line {
		data, err := r.pieceText(pieces[len(r.lines)])
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		r.lines = append(r.lines, r.linesBefore(len(r.lines))+int64(bytes.Count(data, newline)))
	}
	if i, _ := slices.BinarySearch(r.lines, line); i < len(pieces) {
		if result := record.LoadShard(r.dir.Store, pieces[i].Shard); result != nil {
			data, err := r.pieceText(pieces[i])
			rest := data
			for range line - r.linesBefore(i) - 1 {
				_, rest, _ = bytes.Cut(rest, newline)
			}
			return &ShardRow{slices.Clone(result.Work.Inputs), result, pieces[i].Start + len(data) - len(rest)}, err
		}
	}
	return r.search(ctx, text)
}

var newline = []byte{'\n'}

func (r *Replayer) linesBefore(piece int) int64 {
	if piece == 0 {
		return 0
	}
	return r.lines[piece-1]
}

func (r *Replayer) pieceText(p record.Piece) ([]byte, error) {
	data, err := record.NewReader(r.dir.Store, []record.Piece{p}).Next()
	if err != nil {
		return nil, err
	}
	return compression.ForName(r.output.Path).Unpack(nil, data)
}

// search looks through the shards for a line that the recipe copied out of one.
func (r *Replayer) search(ctx context.Context, text []byte) (*ShardRow, error) {
	line := slices.Concat(newline, text, newline)
	for _, key := range r.result.Shards {
		result := record.LoadShard(r.dir.Store, key)
		if result == nil {
			return nil, input.ErrNotStored
		}
		data, err := r.dir.Store.Object(result.Out.Digest, nil)
		if err == nil && len(data) > 0 {
			data, err = result.Work.Pack.Unpack([]byte{'\n'}, data)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if at := bytes.Index(data, line); at >= 0 {
			return &ShardRow{slices.Clone(result.Work.Inputs), result, at}, nil
		}
	}
	return nil, nil
}

// Replay returns the row's game, by its index in the shard, and its ply. known is false if the recipe does not tell.
func (r *Replayer) Replay(ctx context.Context, row *ShardRow) (game, ply int, known bool, err error) {
	rows, done := r.replayed[row.result.Work.Key]
	if !done {
		if rows, err = r.redo(ctx, row); err != nil {
			return 0, 0, false, err
		}
		r.replayed[row.result.Work.Key] = rows
	}
	i := sort.Search(len(rows), func(i int) bool { return rows[i].end > row.offset })
	if i == len(rows) {
		return 0, 0, false, nil
	}
	return rows[i].game, rows[i].ply, true, nil
}

func (r *Replayer) redo(ctx context.Context, row *ShardRow) (rows []replayedRow, err error) {
	work := row.result.Work
	work.Inputs = row.Inputs
	used, err := r.usedFiles(ctx, work.Uses)
	if err != nil {
		return nil, err
	}
	defer used.RemoveSpills()
	shard := recipe.Shard{Trace: func(end, game, ply int) { rows = append(rows, replayedRow{end, game, ply}) }}
	if err := executor.Redo(ctx, r.dir.Store, used, r.manifest.Code, work, &shard); err != nil {
		return nil, err
	}
	stored, err := r.dir.Store.Object(row.result.Out.Digest, nil)
	if err == nil {
		stored, err = work.Pack.Unpack(nil, stored)
	}
	if err == nil && !bytes.Equal(stored, shard.Out) {
		err = fmt.Errorf("%s no longer gives the rows that it wrote, so they cannot be traced; build it again", r.manifest.Stage)
	}
	return rows, err
}

// usedFiles opens the inputs that the shard saw: from their paths if they are still there, and else from the store.
func (r *Replayer) usedFiles(ctx context.Context, roles []string) (files input.Files, _ error) {
	for _, in := range r.manifest.Inputs {
		if !slices.Contains(roles, in.Role) {
			continue
		}
		f := &input.File{Input: in, Store: r.dir.Store, OnDisk: r.dir.Abs(in.Path)}
		var err error
		f.Seen, err = r.dir.Hashes.Hash(ctx, f.OnDisk)
		if err != nil || f.Seen.Digest != in.Digest {
			if f, err = input.Stored(r.dir, in); err != nil {
				return nil, err
			}
		}
		files = append(files, f)
	}
	return files.With(roles...), nil
}
