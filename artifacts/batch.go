package artifacts

// This file maps a recipe over its shards: it finds each result in the store or
// hands the work to an executor, and gives the results back in order.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// An executor gets shards done.
type executor interface {
	// ahead is how many tasks may be drawn before the oldest result has been used.
	ahead() int
	// run takes tasks until the channel is closed, and finishes each exactly once,
	// with a result that is in the store or with an error. When it returns, it has nothing running.
	run(ctx context.Context, b *batch, tasks <-chan *task)
}

// A batch is one call of Map.
type batch struct {
	recipe.Batch
	job *job
	// used holds the stage's inputs that shards may open.
	used inputFiles
	// scope is the part of a shard's key that the whole batch shares.
	scope string
	// memory bounds the inputs of the tasks that have been drawn and not yet used.
	memory *semaphore.Weighted

	mutex sync.Mutex
	// weight is that of the finished tasks.
	weight int64
}

// aheadBytes matters only on a cluster, where thousands of tasks are drawn ahead.
const aheadBytes = 512 << 20

// A task is a shard on its way from the recipe to an executor and back.
type task struct {
	recipe.Task
	index int
	work  shardWork
	done  chan struct{}
	// returned means that a cluster has given it back unfinished, and attempts how often with nothing else done.
	returned bool
	attempts int

	result   *shardResult
	err      error
	computed bool
	// out, if not nil, holds the bytes of result.Out, in room that goes back to outBuffers.
	out *[]byte
}

// inMemory returns the task's share of aheadBytes.
func (t *task) inMemory() (size int64) {
	for _, input := range t.Inputs {
		size += int64(len(input.Data))
	}
	return min(size, aheadBytes)
}

// finish moves the bar at once, since on a cluster results come far out of order.
func (b *batch) finish(t *task, result *shardResult, err error) {
	if t.result, t.err = result, err; err == nil {
		b.mutex.Lock()
		b.weight += t.Weight
		b.job.Progress(b.Unit, b.weight, b.Total)
		b.mutex.Unlock()
	}
	close(t.done)
}

func (j *job) executor() executor {
	var runner executor = localExecutor{j.node.walk.session}
	if j.session.workspace.Slurm != nil && j.session.workspace.aside == "" {
		runner = slurmExecutor{j.node.walk.session}
	}
	if !j.node.stage.Private && j.session.sharing() {
		runner = fetchingExecutor{runner}
	}
	return runner
}

func (j *job) newBatch(source recipe.Batch) *batch {
	b := &batch{Batch: source, job: j, used: j.node.files.with(source.Uses...)}
	b.scope = fmt.Sprintf("shard %s %s\npack %q\n%s", j.manifest.Code.Package, j.manifest.Code.Digest, b.Pack, b.used.describe())
	return b
}

func (b *batch) keyOf(t recipe.Task) digest.Digest {
	text := []byte(b.scope)
	args := settings.Flatten("", t.Args)
	for _, name := range slices.Sorted(maps.Keys(args)) {
		text = fmt.Appendf(text, "argument %q %s\n", name, args[name])
	}
	for _, input := range t.Inputs {
		text = fmt.Appendf(text, "input %s\n", input.Digest)
	}
	return digest.Of(text)
}

func (j *job) Stored(source recipe.Batch, t recipe.Task) bool {
	return j.node.walk.storedShard(j.newBatch(source).keyOf(t)) != nil
}

func (j *job) Map(ctx context.Context, source recipe.Batch, each func(recipe.Result) error) error {
	b := j.newBatch(source)
	b.memory = semaphore.NewWeighted(aheadBytes)
	j.Progress(b.Unit, 0, b.Total)
	runner := j.executor()
	ordered, unstored := make(chan *task, runner.ahead()), make(chan *task)
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()
	var drawErr error
	group.Go(func() { runner.run(ctx, b, unstored) })
	group.Go(func() {
		defer close(ordered)
		defer close(unstored)
		drawErr = guarded(func() error { return b.draw(ctx, ordered, unstored) })
	})

	for t := range ordered {
		select {
		case <-t.done:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := b.deliver(t, each); errors.Is(err, recipe.Stop) {
			return nil
		} else if err != nil {
			return err
		}
		b.memory.Release(t.inMemory())
	}
	return drawErr
}

func (b *batch) draw(ctx context.Context, ordered, unstored chan<- *task) error {
	send := func(to chan<- *task, t *task) bool {
		select {
		case to <- t:
			return ctx.Err() == nil
		case <-ctx.Done():
			return false
		}
	}
	index := 0
	for source, err := range b.Tasks {
		if err != nil {
			return err
		}
		t := &task{Task: source, index: index, done: make(chan struct{})}
		index++
		if err := b.memory.Acquire(ctx, t.inMemory()); err != nil {
			return err
		}
		t.work = shardWork{Key: b.keyOf(source), Package: b.job.manifest.Code.Package, Inputs: source.Inputs, Uses: b.Uses, Pack: b.Pack}
		result := b.job.node.walk.storedShard(t.work.Key)
		if result != nil {
			b.job.session.store.Touch(store.Name(store.Shards, t.work.Key))
			b.finish(t, result, nil)
		} else if t.work.Args, err = json.Marshal(source.Args); err != nil {
			return err
		}
		t.computed = result == nil
		if !send(ordered, t) || result == nil && !send(unstored, t) {
			return ctx.Err()
		}
	}
	return nil
}

func (b *batch) deliver(t *task, each func(recipe.Result) error) error {
	if t.err != nil {
		return t.err
	}
	j, result := b.job, t.result
	for _, count := range result.Counts {
		j.Count(count.Name, count.N)
	}
	j.memos.book.mention(result.Topics)
	j.mutex.Lock()
	j.shards.Total++
	if t.computed {
		j.shards.Run++
	}
	if result.Node != "" && !slices.Contains(j.ranOn, result.Node) {
		j.ranOn = append(j.ranOn, result.Node)
	}
	j.shardKeys = append(j.shardKeys, t.work.Key)
	j.sources[result.Out.Digest] = shardSource{t.work.Key, b.Pack}
	if t.out != nil {
		j.held[result.Out.Digest] = *t.out
		defer j.release(t)
	}
	j.mutex.Unlock()
	return each(recipe.Result{Index: t.index, Task: t.Task, Out: result.Out, Side: result.Side, Rows: result.Rows})
}

func (j *job) release(t *task) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	delete(j.held, t.result.Out.Digest)
	outBuffers.Put(t.out)
}
