package artifacts

// This file holds the records that the store keeps about stages and shards.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// The records of the store, by their names in this package.
type (
	stageResult = record.Stage
	shardResult = record.Shard
	shardWork   = record.Work
	piece       = record.Piece
)

func (s *session) stageResult(key digest.Digest) *stageResult { return record.LoadStage(s.store, key) }
func (s *session) shardResult(key digest.Digest) *shardResult { return record.LoadShard(s.store, key) }
func (s *session) wholeShard(key digest.Digest) *shardResult  { return record.WholeShard(s.store, key) }

// stored returns a stage's result if it can be restored, or nil.
func (w *walk) stored(key digest.Digest) *stageResult {
	if result := w.session.stageResult(key); result != nil && w.present(result.Objects()) {
		return result
	}
	return nil
}

// storedShard returns a shard's result if it can be used, or nil.
func (w *walk) storedShard(key digest.Digest) *shardResult {
	if result := w.session.shardResult(key); result != nil && w.present(result.Objects()) {
		w.session.store.Use(store.Name(store.Shards, key))
		return result
	}
	return nil
}

// present reports whether the store holds all the objects. A thorough walk reads them.
func (w *walk) present(objects []digest.Digest) bool {
	if w.thorough {
		return w.session.store.CheckObjects(objects)
	}
	return !slices.ContainsFunc(objects, func(object digest.Digest) bool { return !w.session.store.UseObject(object) })
}

// assemble writes an output from its pieces to a temporary file, and returns that file's path.
func (s *session) assemble(ctx context.Context, out manifest.Output, pieces []piece) (string, error) {
	file, err := newTempFile(s.store)
	if err != nil {
		return "", err
	}
	reader := record.NewReader(s.store, pieces)
	for err == nil {
		var data []byte
		data, err = reader.Next()
		if err == nil {
			err = errors.Join(file.write(data), ctx.Err())
		}
	}
	if err == io.EOF {
		err = nil
		if file.sum.Sum() != out.Digest {
			err = fmt.Errorf("%w: the pieces of %s do not add up to it", store.ErrDamaged, out.Path)
		}
	}
	if err = errors.Join(err, file.close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}
