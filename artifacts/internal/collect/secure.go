package collect

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// This file makes sure that removing or replacing a build's outputs loses nothing.

// Secure reports whether the outputs that a manifest lists may be removed or replaced: they are cheap to make
// again, or the store can give them back. If it cannot, as after it was deleted, Secure takes them in if all are in place.
func Secure(ctx context.Context, dir *workspace.Dir, m *manifest.Manifest) (bool, error) {
	dir.Store.Use(store.Name(store.Stages, m.Key)) // They were in use until now.
	if costOf(m) == Cheap {
		return true, nil
	}
	result := record.LoadStage(dir.Store, m.Key)
	switch {
	case result == nil:
		result = &record.Stage{Version: record.StageVersion, Manifest: m, Private: m.Observed != nil && m.Observed.CPU != ""}
	case !slices.EqualFunc(result.Manifest.Outputs, m.Outputs, func(a, b manifest.Output) bool { return a.Digest == b.Digest }):
		return false, nil // The key stands for another run, which came out differently.
	case givesBack(dir.Store, result):
		return true, nil
	}
	if slices.ContainsFunc(m.Outputs, func(out manifest.Output) bool { return !isAtHand(ctx, dir, out) }) {
		return false, ctx.Err()
	}
	err := takeIn(ctx, dir, m, result)
	return err == nil, err
}

// isAtHand reports whether an output's bytes can be had without the store.
func isAtHand(ctx context.Context, dir *workspace.Dir, out manifest.Output) bool {
	return out.Size == 0 || out.Path != "" && dir.Holds(ctx, out)
}

// givesBack reads all that the outputs would be restored from. Stored files are not synced, and the outputs may be the only sound copy.
func givesBack(s *store.Store, result *record.Stage) bool {
	objects := result.Objects()
	if result.Uncopied {
		if len(result.Shards) == 0 || costOf(result.Manifest) == Training {
			return false
		}
		objects = append(objects, result.ShardObjects(s)...)
	}
	return s.CheckObjects(objects)
}

// takeIn stores a copy of the outputs as the result of their build.
func takeIn(ctx context.Context, dir *workspace.Dir, m *manifest.Manifest, result *record.Stage) (err error) {
	result.Uncopied, result.FromShards, result.Pieces = false, false, map[string][]record.Piece{}
	for _, out := range m.Outputs {
		result.Pieces[out.Name], err = storeFile(ctx, dir, out)
		if err != nil {
			return fmt.Errorf("copying %s to the store: %w", out.Path, err)
		}
	}
	if err := dir.Store.PutRecord(store.Name(store.Stages, m.Key), result); err != nil {
		return err
	}
	if record.LastBuild(dir.Store, m.Stage) != nil {
		return nil
	}
	return record.AddBuild(dir.Store, "built", m)
}

const pieceSize = 4 << 20

func storeFile(ctx context.Context, dir *workspace.Dir, out manifest.Output) (pieces []record.Piece, _ error) {
	if out.Size == 0 {
		return nil, nil
	}
	file, err := os.Open(dir.OutputPath(out.Path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	buffer, whole := make([]byte, min(out.Size, pieceSize)), digest.NewWriter()
	for left := out.Size; left > 0; left -= pieceSize {
		data := buffer[:min(left, pieceSize)]
		if _, err := io.ReadFull(io.TeeReader(file, whole), data); err != nil {
			return nil, err
		}
		sum := digest.Of(data)
		dir.Store.CheckObjects([]digest.Digest{sum}) // This removes a damaged copy, which would keep the sound one out.
		if err := cmp.Or(ctx.Err(), dir.Store.PutObject(sum, data, true)); err != nil {
			return nil, err
		}
		pieces = append(pieces, record.Piece{Object: sum, End: len(data)})
	}
	if whole.Sum() != out.Digest {
		return nil, filehash.ErrChanged
	}
	return pieces, nil
}
