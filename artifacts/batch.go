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

	"github.com/kingmaker/kingmaker/artifacts/internal/executor"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/sharedcache"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// A batch is one call of Map.
type batch struct {
	*executor.Batch
	job *job
	// scope is the part of a shard's key that the whole batch shares.
	scope string
	// memory bounds the inputs of the tasks that have been drawn and not yet used.
	memory *semaphore.Weighted
	// forced, if set, makes the keys under which shards run new ones.
	forced string
	// reusing lets the recipe judge one fetched result at a time.
	reusing sync.Mutex
}

// aheadBytes matters only on a cluster, where thousands of tasks are drawn ahead.
const aheadBytes = 512 << 20

// inMemory returns the task's share of aheadBytes.
func inMemory(t *executor.Task) (size int64) {
	for _, blob := range t.Inputs {
		size += int64(len(blob.Data))
	}
	return min(size, aheadBytes)
}

// executor asks the shared cache for each shard, then the user if hours of work are to be done again, and then computes.
func (b *batch) executor() executor.Executor {
	s, n := b.job.session, b.job.node
	var runner executor.Executor = executor.Local{Store: s.Store, Cores: s.cores}
	if s.slurm != nil {
		runner = s.slurm
	}
	if b.EngineTime != nil && n.mustAsk() {
		runner = executor.Filter{Next: runner, Try: b.refuseUnlessAgreed}
	}
	if !n.stage.Force && n.cache().Usable() {
		runner = executor.Filter{Next: runner, Try: b.fetch, Width: sharedcache.Transfers}
	}
	return runner
}

// fetch finishes a task from the shared cache, unless it is being done again on purpose.
func (b *batch) fetch(ctx context.Context, t *executor.Task) bool {
	if t.Work.Key != t.Key {
		return false
	}
	key, result := b.lookUp(t.Task, t.Key, func(key digest.Digest) *record.Shard { return b.job.session.cache.FetchShard(ctx, b.Stage, key) })
	t.Key, t.Work.Key = key, key
	b.reusing.Lock()
	defer b.reusing.Unlock()
	return result != nil && b.reuse(t, result)
}

func (j *job) Stored(source recipe.Batch, t recipe.Task) bool {
	b := j.newBatch(source)
	_, stored := b.lookUp(t, b.keyOf(t), j.node.walk.storedShard)
	return !j.node.stage.Force && stored != nil
}

func (j *job) Map(ctx context.Context, source recipe.Batch, each func(recipe.Result) error) error {
	b := j.newBatch(source)
	b.memory = semaphore.NewWeighted(aheadBytes)
	if j.node.stage.Force {
		b.forced = rand.Text()
	}
	b.Advance(b.Done)
	return b.run(ctx, each)
}

func (b *batch) run(ctx context.Context, each func(recipe.Result) error) error {
	defer b.job.share.Lend(ctx)()
	runner := b.executor()
	ordered, unstored := make(chan *executor.Task, runner.Ahead()), make(chan *executor.Task)
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()
	var drawErr error
	group.Go(func() { runner.Run(ctx, b.Batch, unstored) })
	group.Go(func() {
		defer close(ordered)
		defer close(unstored)
		drawErr = executor.Guarded(func() error { return b.draw(ctx, ordered, unstored) })
	})

	var weight int64
	for t := range ordered {
		select {
		case <-t.Done:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := b.deliver(t, each); errors.Is(err, recipe.Stop) {
			return nil
		} else if err != nil {
			return err
		}
		b.memory.Release(inMemory(t))
		weight += t.Weight
		if b.Passing && weight > 0 && b.Total > 0 {
			b.job.outputs.PredictSize(float64(weight) / float64(b.Total))
		}
	}
	return drawErr
}

func (b *batch) draw(ctx context.Context, ordered, unstored chan<- *executor.Task) error {
	send := func(to chan<- *executor.Task, t *executor.Task) bool {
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
		t := &executor.Task{Task: source, Index: index, Done: make(chan struct{})}
		index++
		if err := b.memory.Acquire(ctx, inMemory(t)); err != nil {
			return err
		}
		if replay := b.job.replay; replay != nil {
			if t.Index >= len(replay) {
				return nil
			}
			t.Reuse = replay[t.Index]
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
func (b *batch) find(t *executor.Task) (found bool, err error) {
	walk := b.job.node.walk
	var stored *record.Shard
	t.Key, stored = b.lookUp(t.Task, b.keyOf(t.Task), walk.storedShard)
	if stored == nil && b.EngineTime != nil && b.job.migration.ConvertTask(t.Task, b.Uses) {
		t.Key, stored = b.lookUp(t.Task, b.keyOf(t.Task), walk.storedShard)
	}
	if t.Reuse != (digest.Digest{}) {
		result := walk.storedShard(t.Reuse)
		if result == nil {
			return false, fmt.Errorf("%w: shard %s is missing", store.ErrDamaged, t.Reuse)
		}
		// What is to be reused may be the task's own result, which is then refereed like any other.
		if own := t.Reuse == t.Key || stored != nil && stored.Out.Digest == result.Out.Digest; !own || b.job.replay != nil {
			t.Key, t.Work = t.Reuse, result.Work
			b.Finish(t, result, nil)
			return true, nil
		}
		t.Reuse = digest.Digest{}
	}
	t.Computed = true
	if t.Work, err = b.workOf(t.Task, t.Key); err != nil {
		return false, err
	}
	if b.forced != "" {
		t.Work.Key = digest.OfString(fmt.Sprint(b.forced, t.Index))
		return false, nil
	}
	return stored != nil && b.reuse(t, stored), nil
}

// reuse finishes a task with a stored result, unless the recipe refuses that. The task then
// has to run under another key, so that the stored result stays until it is replaced.
func (b *batch) reuse(t *executor.Task, stored *record.Shard) bool {
	for !b.stands(t, stored) {
		t.Work.Refused = stored.Out.Digest
		b.usedBy(t.Task).Engines().Add(stored.Reads) // Its replacement may keep a part of it.
		replacement := digest.OfString(fmt.Sprint("in place of ", t.Work.Key))
		t.Work.Key, stored = b.lookUp(t.Task, replacement, b.job.node.walk.storedShard) // An interrupted run may have left one.
		if stored == nil {
			return false
		}
	}
	t.Computed = false
	b.Finish(t, stored, nil)
	return true
}

func (b *batch) stands(t *executor.Task, stored *record.Shard) bool {
	if b.EngineTime == nil || b.EngineTime.Stands == nil {
		return true
	}
	return b.EngineTime.Stands(recipe.Result{Index: t.Index, Task: t.Task, Out: stored.Out, Side: stored.Side})
}

// refile moves a result that replaces a stored one to the task's own key.
func (b *batch) refile(t *executor.Task) error {
	s, name := b.job.session, store.Name(store.Shards, t.Key)
	moved := *t.Result
	moved.Work.Key, moved.Work.Refused = t.Key, digest.Digest{}
	if err := s.Store.PutRecord(name, moved); err != nil {
		return err
	}
	s.Store.Remove(store.Name(store.Shards, t.Work.Key))
	if t.Work.Refused != (digest.Digest{}) {
		sharedcache.MarkCorrupt(s.Store, name)
	}
	return nil
}

func (b *batch) deliver(t *executor.Task, each func(recipe.Result) error) error {
	if t.Err != nil {
		return t.Err
	}
	if t.Work.Key != t.Key {
		if err := b.refile(t); err != nil {
			return err
		}
	}
	j, result := b.job, t.Result
	if b.EngineTime != nil {
		j.packer.Add(t.Key, result)
	}
	for _, count := range result.Counts {
		j.Count(count.Name, count.N)
	}
	if t.Reuse == (digest.Digest{}) {
		b.usedBy(t.Task).Engines().Add(result.Reads)
	}
	j.answered.Mention(result.Topics)
	j.mutex.Lock()
	j.shards.Total++
	if t.Computed {
		j.shards.Run++
	}
	if result.Node != "" && !slices.Contains(j.ranOn, result.Node) {
		j.ranOn = append(j.ranOn, result.Node)
	}
	if b.EngineTime != nil {
		j.engineSeconds += result.Seconds
	} else if t.Computed && !t.Unstored {
		j.computedShards = append(j.computedShards, t.Key)
	}
	if !t.Unstored {
		j.shardKeys = append(j.shardKeys, t.Key)
	}
	j.mutex.Unlock()
	defer t.Release()
	defer j.outputs.Offer(t.Key, result, t.Out)()
	return each(recipe.Result{
		Index: t.Index, Task: t.Task, Out: result.Out, Side: result.Side, Rows: result.Rows,
		Engine: result.Work.Engine, Reused: t.Reuse != digest.Digest{},
	})
}
