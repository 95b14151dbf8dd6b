package executor

// This file does one shard after another, wherever that is.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// A worker implements recipe.Worker.
type worker struct {
	store   *store.Store
	used    input.Files
	memos   *answers.Memos
	scratch store.Scratches

	kept      map[string]io.Closer
	keptOrder []io.Closer
	inputs    [][]byte      // room for the shards' inputs
	unpacked  []byte        // room for a product before it is packed
	compress  store.Encoder // what the last shard suggested for its product
}

func newWorker(s *store.Store, used input.Files, answered *answers.Cache, code manifest.Code) *worker {
	return &worker{store: s, used: used, memos: answered.Memos(code.Digest.String()), scratch: store.Scratches{Store: s}, kept: map[string]io.Closer{}}
}

// Redo does a shard's work again into shard, and stores nothing.
func Redo(ctx context.Context, s *store.Store, used input.Files, code manifest.Code, work record.Work, shard *recipe.Shard) error {
	w := newWorker(s, used, answers.NewCache(s), code)
	defer w.close()
	return w.call(ctx, work, shard)
}

func (w *worker) Files() recipe.Files      { return w.used }
func (w *worker) Scratch() (string, error) { return w.scratch.Add() }

func (w *worker) Answers(topic, role string) recipe.Memo {
	return w.memos.OfEngine(topic, w.used.With(role))
}

func (w *worker) Keep(name string, open func() (io.Closer, error)) (io.Closer, error) {
	if w.kept[name] == nil {
		opened, err := open()
		if err != nil {
			return nil, err
		}
		w.kept[name], w.keptOrder = opened, append(w.keptOrder, opened)
	}
	return w.kept[name], nil
}

func (w *worker) close() {
	for _, kept := range slices.Backward(w.keptOrder) {
		_ = kept.Close() // Every result is in by now.
	}
	w.scratch.Remove()
}

// call runs the shard function, appending its product to out.
func (w *worker) call(ctx context.Context, work record.Work, shard *recipe.Shard) error {
	shard.Worker = w
	for i, blob := range work.Inputs {
		if i == len(w.inputs) {
			w.inputs = append(w.inputs, nil)
		}
		data := blob.Data
		if data == nil {
			var err error
			if data, err = w.store.Object(blob.Digest, w.inputs[i]); err != nil {
				return err
			}
			w.inputs[i] = data
		}
		shard.Inputs = append(shard.Inputs, data)
	}
	if work.Refused != (digest.Digest{}) {
		shard.Refused, _ = w.store.Object(work.Refused, nil) // Without it, the shard does all of its work again.
	}
	return Guarded(func() error { return recipe.RunShard(ctx, work.Package, shard, work.Args) })
}

// do does one shard and stores its result. It leaves the bytes of Out in out.
func (w *worker) do(ctx context.Context, work record.Work, out *[]byte) (*record.Shard, error) {
	result, err := w.make(ctx, work, out)
	if err != nil {
		return nil, err
	}
	return result, w.store.PutRecord(store.Name(store.Shards, work.Key), result)
}

// make is do without the record. The objects go first, so that a record never names what is not there.
func (w *worker) make(ctx context.Context, work record.Work, out *[]byte) (*record.Shard, error) {
	result, err := w.compute(ctx, work, out)
	if err != nil {
		return nil, err
	}
	if err := w.store.PutObjectWith(result.Out.Digest, *out, work.Pack == compression.None, w.compress); err != nil {
		return nil, err
	}
	return result, w.store.PutObject(result.Side.Digest, result.Side.Data, true)
}

// compute stores nothing but the answers that the shard remembers.
func (w *worker) compute(ctx context.Context, work record.Work, out *[]byte) (*record.Shard, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	room := out
	if work.Pack != compression.None {
		room = &w.unpacked
	}
	shard := recipe.Shard{Out: (*room)[:0]}
	began := time.Now()
	err := w.call(ctx, work, &shard)
	if changed := w.used.Unchanged(); changed != nil {
		return nil, changed
	}
	if err = errors.Join(err, w.memos.Save()); err != nil {
		return nil, err
	}
	if aliases(shard.Out, shard.Inputs) {
		shard.Out = bytes.Clone(shard.Out)
	}
	*room, w.compress = shard.Out, shard.Compress
	if work.Pack != compression.None {
		*out = work.Pack.AppendShard((*out)[:0], shard.Out)
	}
	return &record.Shard{
		Work: work, Rows: shard.Rows, Counts: shard.Counts, Topics: w.memos.Topics(), Seconds: time.Since(began).Seconds(),
		Out:   recipe.Blob{Digest: digest.Of(*out), Size: int64(len(*out))},
		Side:  recipe.Inline(bytes.Clone(shard.Side)),
		Reads: w.used.With(work.Uses...).Engines().Reads(),
	}, nil
}

// aliases reports whether out is a slice of one of the inputs, whose room is not ours to reuse.
func aliases(out []byte, inputs [][]byte) bool {
	last := func(data []byte) *byte { return &data[:cap(data)][cap(data)-1] }
	return cap(out) > 0 && slices.ContainsFunc(inputs, func(in []byte) bool { return cap(in) > 0 && last(in) == last(out) })
}

// Guarded turns a panic into an error, so that a fault in one recipe fails only its stage.
func Guarded(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the recipe panicked, which is a fault in its code: %v\n%s", cause, debug.Stack())
		}
	}()
	return run()
}
