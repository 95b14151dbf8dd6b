package executor

// This file shares the run's cores among its stages. A recipe's own work holds one
// core, or all that it has reserved, and lends them to its shards while they run.

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A Budget is the cores that --jobs allows.
type Budget struct {
	Size int
	free *semaphore.Weighted
}

// NewBudget returns a budget with all its cores free.
func NewBudget(size int) Budget { return Budget{size, semaphore.NewWeighted(int64(size))} }

// take waits for n cores, or for all if there are fewer.
func (b Budget) take(ctx context.Context, n int) (giveBack func(), err error) {
	weight := int64(min(cmp.Or(n, 1), b.Size))
	if err := b.free.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	return func() { b.free.Release(weight) }, nil
}

// A Share is what one recipe holds of the budget. It never waits while holding, so no two wait for each other.
type Share struct {
	Budget   Budget
	mutex    sync.Mutex
	cores    int
	giveBack func()
	// lent counts the batches that are running.
	lent int
}

// Hold waits for so many cores, in place of those that it has.
func (s *Share) Hold(ctx context.Context, cores int) (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.dropLocked()
	if s.lent == 0 {
		s.giveBack, err = s.Budget.take(ctx, cores)
	}
	s.cores = cores
	return err
}

// Drop gives them back.
func (s *Share) Drop() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.dropLocked()
}

func (s *Share) dropLocked() {
	if s.giveBack != nil {
		s.giveBack()
		s.giveBack = nil
	}
}

// Lend frees the cores until the function that it returns is called.
func (s *Share) Lend(ctx context.Context) (takeBack func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.dropLocked()
	s.lent++
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.lent--
		if s.lent == 0 {
			s.giveBack, _ = s.Budget.take(ctx, s.cores) // After an interruption the recipe only has to return.
		}
	}
}
