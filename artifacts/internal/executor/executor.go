// Package executor gets shards done, on this machine or on a Slurm cluster.
package executor

import (
	"context"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// An Executor gets shards done.
type Executor interface {
	// Ahead is how many tasks may be drawn before the oldest result has been used.
	Ahead() int
	// Run takes tasks until the channel is closed, and finishes each exactly once: with an error, or with
	// a result that is in the store unless it marks the task Unstored. When it returns, it has nothing running.
	Run(ctx context.Context, b *Batch, tasks <-chan *Task)
}

// A Batch is what the tasks of one call of Job.Map have in common.
type Batch struct {
	recipe.Batch
	Stage string
	Code  manifest.Code
	// Used holds the stage's inputs that shards may open, and Secret the names of the settings to hide.
	Used    input.Files
	Secret  []string
	Answers *answers.Cache
	// Jobs is how many cores the user allows on this machine.
	Jobs int
	// TooBigToCopy reports whether the products of a Passing batch need no longer be stored.
	TooBigToCopy func() bool
	Observer     Observer

	mutex sync.Mutex
	// weight is that of the finished tasks.
	weight int64
}

// An Observer is told how a stage's shards are getting on.
type Observer interface {
	Progress(stage, unit string, done, total int64)
	Standing(stage, text string)
	Notice(stage, text string)
}

// A Task is a shard on its way from the recipe to an executor and back.
type Task struct {
	recipe.Task
	Index int
	// Key is the shard's own. It differs from that of Work while a stored result must be neither used nor overwritten.
	Key  digest.Digest
	Work record.Work
	// Done is closed when Result or Err is set.
	Done   chan struct{}
	Result *record.Shard
	Err    error
	// Computed means that the result is new, and Unstored that its product is only in Out.
	Computed, Unstored bool
	// Out, if not nil, holds the bytes of the product until Release.
	Out *[]byte

	// returned means that a cluster has given it back unfinished, and attempts how often with nothing else done.
	returned bool
	attempts int
}

// outBuffers recycles the room for shards' products, which is most of what a build allocates.
var outBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Release lets another shard use the room of Out.
func (t *Task) Release() {
	if t.Out != nil {
		outBuffers.Put(t.Out)
	}
}

// Finish gives a task its result or error. It moves the bar at once, since on a cluster results come far out of order.
func (b *Batch) Finish(t *Task, result *record.Shard, err error) {
	t.Result, t.Err = result, err
	if err == nil {
		b.Advance(t.Weight)
	}
	close(t.Done)
}

// Advance moves the bar.
func (b *Batch) Advance(weight int64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.weight += weight
	if b.Unit != "" {
		b.Observer.Progress(b.Stage, b.Unit, b.weight, b.Total)
	}
}

// A Filter passes on to another executor, in order, the tasks that it cannot finish itself.
type Filter struct {
	Next Executor
	// Try reports whether it has finished a task. It runs on about Width of them at once.
	Try   func(context.Context, *Task) bool
	Width int
}

// Ahead implements Executor.
func (f Filter) Ahead() int { return f.Next.Ahead() + f.Width }

// Run implements Executor.
func (f Filter) Run(ctx context.Context, b *Batch, tasks <-chan *Task) {
	type trial struct {
		task     *Task
		finished chan bool
	}
	trials, left := make(chan trial, f.Width), make(chan *Task)
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { f.Next.Run(ctx, b, left) })
	group.Go(func() {
		defer close(left)
		for t := range trials {
			if <-t.finished {
				continue
			}
			select {
			case left <- t.task:
			case <-ctx.Done():
				b.Finish(t.task, nil, ctx.Err())
			}
		}
	})
	defer close(trials)
	for task := range tasks {
		finished := make(chan bool, 1)
		trials <- trial{task, finished}
		group.Go(func() { finished <- f.Try(ctx, task) })
	}
}
