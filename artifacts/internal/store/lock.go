package store

// This file lets one process at a time change a workspace.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 50 * time.Millisecond

// Lock waits for the store's lock, which the system drops when its process dies.
// If it has to wait, it first tells waiting who holds the lock. command is how
// others will be told of this process.
func (s *Store) Lock(ctx context.Context, command string, waiting func(holder string)) (unlock func(), err error) {
	if err := os.MkdirAll(s.Dir, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(s.Path("lock"), flock.SetPermissions(0o666))
	held, err := lock.TryLock()
	if err == nil && !held {
		time.Sleep(lockPoll) // The holder may only now be writing its name.
		holder, _ := os.ReadFile(s.Path("holder"))
		waiting(cmp.Or(strings.TrimSpace(string(holder)), "another run"))
		_, err = lock.TryLockContext(ctx, lockPoll)
	}
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", s.Dir, err)
	}
	// The name is a courtesy: without room for it, gc must still be able to run.
	host, _ := os.Hostname()
	_ = os.WriteFile(s.Path("holder"), fmt.Appendf(nil, "process %d on %s (%s)\n", os.Getpid(), host, command), 0o666)
	return func() {
		s.Remove("holder")
		_ = lock.Unlock()
	}, nil
}
