package executor

// This file does shards on this machine.

import (
	"cmp"
	"context"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
)

// Local runs shards on goroutines, within the run's limit over all stages.
type Local struct {
	Store *store.Store
	Cores Budget
}

// Ahead implements Executor.
func (e Local) Ahead() int { return e.Cores.Size + 2 }

// Run implements Executor.
func (e Local) Run(ctx context.Context, b *Batch, tasks <-chan *Task) {
	cores := e.Cores
	workers := min(cores.Size, cmp.Or(b.Limit, cores.Size))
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
			w := newWorker(e.Store, b.Used, b.Answers, b.Code)
			defer w.close()
			for t := range tasks {
				var result *record.Shard
				giveBack, err := take()
				if err == nil {
					t.Out = outBuffers.Get().(*[]byte)
					t.Unstored = b.Passing && b.TooBigToCopy()
					if t.Unstored {
						result, err = w.compute(ctx, t.Work, t.Out)
					} else {
						result, err = w.do(ctx, t.Work, t.Out)
					}
					giveBack()
				}
				b.Finish(t, result, err)
			}
		})
	}
	group.Wait()
}
