package artifacts

// This file shares the run's cores among its stages. A recipe's own work holds one
// core, or all that it has reserved, and lends them to its shards while they run.

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A budget is the cores that --jobs allows.
type budget struct {
	size int
	free *semaphore.Weighted
}

func newBudget(size int) budget { return budget{size, semaphore.NewWeighted(int64(size))} }

// take waits for n cores, or for all if there are fewer.
func (b budget) take(ctx context.Context, n int) (giveBack func(), err error) {
	weight := int64(min(cmp.Or(n, 1), b.size))
	if err := b.free.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	return func() { b.free.Release(weight) }, nil
}

// A share is what one recipe holds of the budget. It never waits while holding, so no two wait for each other.
type share struct {
	budget   budget
	mutex    sync.Mutex
	cores    int
	giveBack func()
	// lent counts the batches that are running.
	lent int
}

func (s *share) hold(ctx context.Context, cores int) (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.dropLocked()
	if s.lent == 0 {
		s.giveBack, err = s.budget.take(ctx, cores)
	}
	s.cores = cores
	return err
}

func (s *share) drop() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.dropLocked()
}

func (s *share) dropLocked() {
	if s.giveBack != nil {
		s.giveBack()
		s.giveBack = nil
	}
}

// lend frees the cores until the function that it returns is called.
func (s *share) lend(ctx context.Context) (takeBack func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.dropLocked()
	s.lent++
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.lent--
		if s.lent == 0 {
			s.giveBack, _ = s.budget.take(ctx, s.cores) // After an interruption the recipe only has to return.
		}
	}
}

func (j *job) Jobs() int                         { return j.session.cores.size }
func (j *job) Reserve(ctx context.Context) error { return j.share.hold(ctx, j.Jobs()) }
