package artifacts

// This file holds the records that the store keeps about stages and shards.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// A stageResult says how to put a stage's outputs together from stored objects.
type stageResult struct {
	// Version is 0 for the first release, whose keys for engine time and for users' programs held its code.
	Version  int                `json:"version,omitempty"`
	Manifest *manifest.Manifest `json:"manifest"`
	Pieces   map[string][]piece `json:"pieces"`
	// Refers lists objects that the outputs name.
	Refers []digest.Digest `json:"refers,omitempty"`
	// Shards and Topics are not needed to restore the outputs, but to update them cheaply.
	Shards  []digest.Digest `json:"shards,omitempty"`
	Topics  []digest.Digest `json:"topics,omitempty"`
	Private bool            `json:"private,omitempty"`
	// Uncopied means that only outputs with no path have pieces. The files in place are the only copies of the rest.
	Uncopied bool `json:"uncopied,omitempty"`
	// FromShards means that the recipe can write those from Shards alone.
	FromShards bool `json:"from_shards,omitempty"`
}

const resultVersion = 2

// A piece is a run of an object's bytes.
type piece struct {
	Object digest.Digest `json:"object"`
	Start  int           `json:"start,omitempty"`
	End    int           `json:"end"`
	// Shard is the key of the shard whose product the object is, if any.
	Shard digest.Digest `json:"shard,omitzero"`
}

// A shardWork describes a shard so fully that any machine with the same code and inputs can do it.
type shardWork struct {
	Key     digest.Digest      `json:"key"`
	Package string             `json:"package"`
	Args    json.RawMessage    `json:"args"`
	Inputs  []recipe.Blob      `json:"inputs,omitempty"`
	Uses    []string           `json:"uses,omitempty"`
	Pack    compression.Format `json:"pack,omitempty"`
	// Only engine time has these: the code and version that ran it, and the first file that it uses.
	Code      digest.Digest `json:"code,omitzero"`
	Kingmaker string        `json:"kingmaker,omitempty"`
	Engine    digest.Digest `json:"engine,omitzero"`
	// Refused names the Out of a stored result that no longer stands, and that this work replaces.
	Refused digest.Digest `json:"refused,omitzero"`
}

// A shardResult is what a shardWork gave.
type shardResult struct {
	Work   shardWork      `json:"work"`
	Out    recipe.Blob    `json:"out"`
	Side   recipe.Blob    `json:"side"`
	Rows   int64          `json:"rows"`
	Counts []recipe.Count `json:"counts,omitempty"`
	// Topics holds the answers that its worker used or gave.
	Topics []digest.Digest `json:"topics,omitempty"`
	// Node is the cluster node that did it, if any, and Seconds how long it took.
	Node    string  `json:"node,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
}

func pieceObjects(pieces []piece) []digest.Digest {
	objects := make([]digest.Digest, len(pieces))
	for i, p := range pieces {
		objects[i] = p.Object
	}
	return objects
}

// objects lists what the outputs need, some perhaps twice.
func (r *stageResult) objects() []digest.Digest {
	objects := slices.Clone(r.Refers)
	for _, name := range slices.Sorted(maps.Keys(r.Pieces)) {
		objects = append(objects, pieceObjects(r.Pieces[name])...)
	}
	return objects
}

func (r *shardResult) objects() []digest.Digest { return []digest.Digest{r.Out.Digest, r.Side.Digest} }

func (r *shardResult) stored() recipe.StoredShard {
	return recipe.StoredShard{
		Key: r.Work.Key, Args: r.Work.Args, Engine: r.Work.Engine, Inputs: r.Work.Inputs, Pack: r.Work.Pack,
		Out: r.Out, Side: r.Side, Rows: r.Rows, Counts: r.Counts,
	}
}

// stageResult returns the record under a key, whether or not its objects are there, or nil.
func (s *session) stageResult(key digest.Digest) *stageResult {
	var result stageResult
	if !s.store.Record(store.Name(store.Stages, key), &result) || result.Manifest == nil || result.Manifest.Key != key {
		return nil
	}
	return &result
}

// shardResult returns the record under a key, whether or not its objects are there, or nil.
func (s *session) shardResult(key digest.Digest) *shardResult {
	var result shardResult
	if !s.store.Record(store.Name(store.Shards, key), &result) || result.Work.Key != key {
		return nil
	}
	return &result
}

// wholeShard returns a shard's result if its objects are there, or nil.
func (s *session) wholeShard(key digest.Digest) *shardResult {
	if result := s.shardResult(key); result != nil && s.store.HasObject(result.Out.Digest) && s.store.HasObject(result.Side.Digest) {
		return result
	}
	return nil
}

// stored returns a stage's result if it can be restored, or nil.
func (w *walk) stored(key digest.Digest) *stageResult {
	if result := w.session.stageResult(key); result != nil && w.present(result.objects()) {
		return result
	}
	return nil
}

// storedShard returns a shard's result if it can be used, or nil.
func (w *walk) storedShard(key digest.Digest) *shardResult {
	if result := w.session.shardResult(key); result != nil && w.present(result.objects()) {
		w.session.store.Use(store.Name(store.Shards, key))
		return result
	}
	return nil
}

// present reports whether the store holds all the objects. A thorough walk
// reads every one, even after a gap, so that all damaged ones are removed in one go.
func (w *walk) present(objects []digest.Digest) bool {
	all := true
	var buffer []byte
	for _, object := range objects {
		if !w.thorough {
			all = all && w.session.store.UseObject(object)
		} else if data, err := w.session.store.Object(object, buffer); err == nil {
			buffer = data
		} else {
			all = false
		}
	}
	return all
}

// A pieceReader reads an output from the store.
type pieceReader struct {
	store  *store.Store
	pieces []piece
	loaded digest.Digest
	object []byte
	unread []byte
}

// next returns the bytes of the next piece, which are valid until the one after.
func (r *pieceReader) next() (_ []byte, err error) {
	if len(r.pieces) == 0 {
		return nil, io.EOF
	}
	p := r.pieces[0]
	r.pieces = r.pieces[1:]
	if p.Object != r.loaded {
		if r.object, err = r.store.Object(p.Object, r.object); err != nil {
			return nil, err
		}
		r.loaded = p.Object
	}
	if p.Start < 0 || p.Start > p.End || p.End > len(r.object) {
		return nil, fmt.Errorf("%w: a result names bytes that object %s lacks", store.ErrDamaged, p.Object)
	}
	return r.object[p.Start:p.End], nil
}

func (r *pieceReader) Read(buffer []byte) (n int, err error) {
	for len(r.unread) == 0 {
		if r.unread, err = r.next(); err != nil {
			return 0, err
		}
	}
	n = copy(buffer, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// assemble writes an output from its pieces to a temporary file, and returns that file's path.
func (s *session) assemble(ctx context.Context, out manifest.Output, pieces []piece) (string, error) {
	file, err := newTempFile(s.store)
	if err != nil {
		return "", err
	}
	reader := pieceReader{store: s.store, pieces: pieces}
	for err == nil {
		var data []byte
		data, err = reader.next()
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
