package artifacts

// This file maps a recipe over its shards: it finds each result in the store or
// hands the work to an executor, and gives the results back in order.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// An executor gets shards done.
type executor interface {
	// ahead is how many tasks may be drawn before the oldest result has been used.
	ahead() int
	// run takes tasks until the channel is closed, and finishes each exactly once,
	// with a result that is in the store, unless it marks the task unstored, or with an error. When it returns, it has nothing running.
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
	// forced, if set, makes the keys under which shards run new ones.
	forced string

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
	// key is the shard's own. It differs from that of work while a stored result must be neither used nor overwritten.
	key  digest.Digest
	work shardWork
	done chan struct{}
	// returned means that a cluster has given it back unfinished, and attempts how often with nothing else done.
	returned bool
	attempts int

	result   *shardResult
	err      error
	computed bool
	// unstored means that the result is only in out.
	unstored bool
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
	t.result, t.err = result, err
	if err == nil {
		b.mutex.Lock()
		b.weight += t.Weight
		b.showProgress()
		b.mutex.Unlock()
	}
	close(t.done)
}

func (b *batch) showProgress() {
	if b.Unit != "" {
		b.job.Progress(b.Unit, b.weight, b.Total)
	}
}

func (b *batch) executor() executor {
	j := b.job
	var runner executor = localExecutor{j.session}
	if j.session.workspace.Slurm != nil && j.session.workspace.aside == "" {
		runner = slurmExecutor{j.session}
	}
	if b.EngineTime != nil && j.node.mustAsk() {
		runner = askingExecutor{runner}
	}
	if !j.node.stage.Private && !j.node.stage.Force && j.session.sharing() {
		runner = fetchingExecutor{runner}
	}
	return runner
}

func (j *job) Stored(source recipe.Batch, t recipe.Task) bool {
	b := j.newBatch(source)
	_, stored := b.lookUp(t, b.keyOf(t), j.node.walk.storedShard)
	return !j.node.stage.Force && stored != nil
}

func (j *job) Map(ctx context.Context, source recipe.Batch, each func(recipe.Result) error) error {
	b := j.newBatch(source)
	b.memory, b.weight = semaphore.NewWeighted(aheadBytes), b.Done
	if j.node.stage.Force {
		b.forced = rand.Text()
	}
	b.showProgress()
	if err := b.upgrade(ctx); err != nil {
		return err
	}
	return b.run(ctx, each)
}

func (b *batch) run(ctx context.Context, each func(recipe.Result) error) error {
	defer b.job.share.lend(ctx)()
	runner := b.executor()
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
		if replay := b.job.replay; replay != nil {
			if t.index >= len(replay) {
				return nil
			}
			t.Reuse = replay[t.index]
		}
		found, err := b.find(t)
		if err != nil {
			return err
		}
		if !send(ordered, t) || !found && !send(unstored, t) {
			return ctx.Err()
		}
	}
	return nil
}

// find finishes a task from the store, or else makes it ready to run.
func (b *batch) find(t *task) (found bool, err error) {
	walk := b.job.node.walk
	var stored *shardResult
	t.key, stored = b.lookUp(t.Task, b.keyOf(t.Task), walk.storedShard)
	if t.Reuse == t.key && b.job.replay == nil {
		t.Reuse = digest.Digest{}
	} else if t.Reuse != (digest.Digest{}) {
		result := walk.storedShard(t.Reuse)
		if result == nil {
			return false, fmt.Errorf("%w: shard %s is missing", store.ErrDamaged, t.Reuse)
		}
		t.key, t.work = t.Reuse, result.Work
		b.finish(t, result, nil)
		return true, nil
	}
	t.computed = true
	if t.work, err = b.workOf(t.Task, t.key); err != nil {
		return false, err
	}
	if b.forced != "" {
		t.work.Key = digest.OfString(fmt.Sprint(b.forced, t.index))
		return false, nil
	}
	return stored != nil && b.reuse(t, stored), nil
}

// reuse finishes a task with a stored result, unless the recipe refuses that. The task then
// has to run under another key, so that the stored result stays until it is replaced.
func (b *batch) reuse(t *task, stored *shardResult) bool {
	for !b.stands(t, stored) {
		t.work.Refused = stored.Out.Digest
		b.usedBy(t.Task).engines().Add(stored.Reads) // Its replacement may keep a part of it.
		replacement := digest.OfString(fmt.Sprint("in place of ", t.work.Key))
		t.work.Key, stored = b.lookUp(t.Task, replacement, b.job.node.walk.storedShard) // An interrupted run may have left one.
		if stored == nil {
			return false
		}
	}
	t.computed = false
	b.finish(t, stored, nil)
	return true
}

func (b *batch) stands(t *task, stored *shardResult) bool {
	if b.EngineTime == nil || b.EngineTime.Stands == nil {
		return true
	}
	return b.EngineTime.Stands(recipe.Result{Index: t.index, Task: t.Task, Out: stored.Out, Side: stored.Side})
}

// refile moves a result that replaces a stored one to the task's own key.
func (b *batch) refile(t *task) error {
	s, name := b.job.session, store.Name(store.Shards, t.key)
	moved := *t.result
	moved.Work.Key, moved.Work.Refused = t.key, digest.Digest{}
	if err := s.store.PutRecord(name, moved); err != nil {
		return err
	}
	s.store.Remove(store.Name(store.Shards, t.work.Key))
	if t.work.Refused != (digest.Digest{}) {
		s.spoil(name)
	}
	return nil
}

func (b *batch) deliver(t *task, each func(recipe.Result) error) error {
	if t.err != nil {
		return t.err
	}
	if t.work.Key != t.key {
		if err := b.refile(t); err != nil {
			return err
		}
	}
	j, result := b.job, t.result
	if b.EngineTime != nil {
		j.packer.add(t.key, result)
	}
	for _, count := range result.Counts {
		j.Count(count.Name, count.N)
	}
	if t.Reuse == (digest.Digest{}) {
		b.usedBy(t.Task).engines().Add(result.Reads)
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
	if b.EngineTime != nil {
		j.engineSeconds += result.Seconds
	} else if t.computed && !t.unstored {
		j.copies.shards = append(j.copies.shards, t.key)
	}
	if !t.unstored {
		j.shardKeys = append(j.shardKeys, t.key)
	}
	j.sources[result.Out.Digest] = shardSource{t.key, result.Work.Pack}
	if t.out != nil {
		j.held[result.Out.Digest] = *t.out
		defer j.release(t)
	}
	j.mutex.Unlock()
	return each(recipe.Result{
		Index: t.index, Task: t.Task, Out: result.Out, Side: result.Side, Rows: result.Rows,
		Engine: result.Work.Engine, Reused: t.Reuse != digest.Digest{},
	})
}

func (j *job) release(t *task) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	delete(j.held, t.result.Out.Digest)
	outBuffers.Put(t.out)
}
