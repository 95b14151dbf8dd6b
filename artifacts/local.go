package artifacts

// This file does shards on this machine.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// outBuffers recycles the room for shards' products, which is most of what a build allocates.
var outBuffers = sync.Pool{New: func() any { return new([]byte) }}

// localExecutor runs shards on goroutines, within the session's limit over all stages.
type localExecutor struct{ session *session }

func (e localExecutor) ahead() int { return e.session.cores.size + 2 }

func (e localExecutor) run(ctx context.Context, b *batch, tasks <-chan *task) {
	cores := e.session.cores
	workers := min(cores.size, cmp.Or(b.Limit, cores.size))
	take := func() (func(), error) { return cores.take(ctx, b.Cores) }
	if b.Timed {
		// The cores are taken together at the first shard, and kept, or another stage would get one between two games.
		giveBack := func() {}
		defer func() { giveBack() }()
		take = sync.OnceValues(func() (func(), error) {
			all, err := cores.take(ctx, workers*max(b.Cores, 1))
			if err == nil {
				giveBack = all
			}
			return func() {}, err
		})
	}
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			w := e.session.newWorker(b.used, e.session.newMemos(b.job.memos.scope, b.job.memos.book))
			defer w.close()
			for t := range tasks {
				var result *shardResult
				giveBack, err := take()
				if err == nil {
					t.out = outBuffers.Get().(*[]byte)
					t.unstored = b.Passing && b.job.pastCopying()
					if t.unstored {
						result, err = w.compute(ctx, t.work, t.out)
					} else {
						result, err = w.do(ctx, t.work, t.out)
					}
					giveBack()
				}
				b.finish(t, result, err)
			}
		})
	}
	group.Wait()
}

// A worker implements recipe.Worker.
type worker struct {
	store   *store.Store
	used    inputFiles
	memos   *memos
	scratch scratchFolders

	kept      map[string]io.Closer
	keptOrder []io.Closer
	inputs    [][]byte // room for the shards' inputs
	unpacked  []byte   // room for a product before it is packed
}

func (s *session) newWorker(used inputFiles, memos *memos) *worker {
	return &worker{store: s.store, used: used, memos: memos, scratch: scratchFolders{store: s.store}, kept: map[string]io.Closer{}}
}

func (w *worker) Files() recipe.Files           { return w.used }
func (w *worker) Scratch() (string, error)      { return w.scratch.add() }
func (w *worker) Memo(topic string) recipe.Memo { return w.memos.open(topic, w.used...) }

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
	w.scratch.remove()
}

// call runs the shard function, appending its product to out.
func (w *worker) call(ctx context.Context, work shardWork, shard *recipe.Shard) error {
	run, ok := recipe.ShardFuncOf(work.Package)
	if !ok {
		return fmt.Errorf("this program has no shard function in %s", work.Package)
	}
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
	return guarded(func() error { return run(ctx, shard, work.Args) })
}

// do does one shard and stores its result. It leaves the bytes of Out in out.
func (w *worker) do(ctx context.Context, work shardWork, out *[]byte) (*shardResult, error) {
	result, err := w.make(ctx, work, out)
	if err != nil {
		return nil, err
	}
	return result, w.store.PutRecord(store.Name(store.Shards, work.Key), result)
}

// make is do without the record. The objects go first, so that a record never names what is not there.
func (w *worker) make(ctx context.Context, work shardWork, out *[]byte) (*shardResult, error) {
	result, err := w.compute(ctx, work, out)
	if err != nil {
		return nil, err
	}
	if err := w.store.PutObject(result.Out.Digest, *out, work.Pack == compression.None); err != nil {
		return nil, err
	}
	return result, w.store.PutObject(result.Side.Digest, result.Side.Data, true)
}

// compute stores nothing but the answers that the shard remembers.
func (w *worker) compute(ctx context.Context, work shardWork, out *[]byte) (*shardResult, error) {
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
	if changed := w.used.unchanged(); changed != nil {
		return nil, changed
	}
	if err = errors.Join(err, w.memos.save()); err != nil {
		return nil, err
	}
	if aliases(shard.Out, shard.Inputs) {
		shard.Out = bytes.Clone(shard.Out)
	}
	*room = shard.Out
	if work.Pack != compression.None {
		*out = work.Pack.AppendShard((*out)[:0], shard.Out)
	}
	return &shardResult{
		Work: work, Rows: shard.Rows, Counts: shard.Counts, Topics: w.memos.ids(), Seconds: time.Since(began).Seconds(),
		Out:   recipe.Blob{Digest: digest.Of(*out), Size: int64(len(*out))},
		Side:  recipe.Inline(bytes.Clone(shard.Side)),
		Reads: w.used.with(work.Uses...).engines().Reads(),
	}, nil
}

// aliases reports whether out is a slice of one of the inputs, whose room is not ours to reuse.
func aliases(out []byte, inputs [][]byte) bool {
	last := func(data []byte) *byte { return &data[:cap(data)][cap(data)-1] }
	return cap(out) > 0 && slices.ContainsFunc(inputs, func(in []byte) bool { return cap(in) > 0 && last(in) == last(out) })
}
