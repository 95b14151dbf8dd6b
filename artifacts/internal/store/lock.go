package store

// This file lets runs share a workspace. Each lock is a file, and the system drops it when its process dies.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

const lockPoll = 50 * time.Millisecond

// A Claim asks for something that runs must not change at once, such as a stage or an output's path.
type Claim struct {
	Name string
	// Shared lets others make the same shared claim, as readers of one file do.
	Shared bool
}

// A Waiter is told once, before a wait, what is waited for and who has it.
type Waiter func(claim Claim, holder string)

// Hold waits until it has every claim. All runs take them in one order, so none waits for another in a circle.
func (s *Store) Hold(ctx context.Context, claims []Claim, waiting Waiter) (release func(), err error) {
	var held []func()
	release = func() {
		for _, unlock := range slices.Backward(held) {
			unlock()
		}
	}
	// Of two claims with one name, the exclusive one stays.
	claims = slices.SortedFunc(slices.Values(claims), func(a, b Claim) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(fmt.Sprint(a.Shared), fmt.Sprint(b.Shared)))
	})
	for _, claim := range slices.CompactFunc(claims, func(a, b Claim) bool { return a.Name == b.Name }) {
		unlock, err := s.await(ctx, s.claimPath(claim), claim.Shared, func(holder string) { waiting(claim, holder) })
		if err != nil {
			release()
			return nil, err
		}
		held = append(held, unlock)
		if claim.Shared {
			s.sign(s.claimPath(claim)) // Naming one reader is better than naming none.
		}
	}
	return release, nil
}

// TryHold is Hold for one claim, without waiting. release is nil if another run has it.
func (s *Store) TryHold(claim Claim) (release func(), err error) {
	return s.try(s.claimPath(claim), claim.Shared)
}

func (s *Store) claimPath(claim Claim) string {
	return s.Path(Locks + "/" + digest.OfString(claim.Name).String())
}

func (s *Store) await(ctx context.Context, path string, shared bool, waiting func(holder string)) (unlock func(), err error) {
	for tries := 0; ; tries++ {
		unlock, err = s.try(path, shared)
		if unlock != nil || err != nil {
			return unlock, err
		}
		if tries == 1 { // At first the holder may only just be writing its name.
			waiting(holderOf(path))
		}
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// try returns nil if the lock is taken. An exclusive holder removes the file as it lets go.
func (s *Store) try(path string, shared bool) (unlock func(), _ error) {
	for {
		// NFS refuses an exclusive lock on a descriptor that is not open for writing.
		lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		take, held := lock.TryLock, false
		if shared {
			take = lock.TryRLock
		}
		err := inFolder(path, func() error {
			return busyfile.Retry(func() (err error) { // The last holder may be removing it.
				held, err = take()
				return err
			})
		})
		if err != nil || !held {
			return nil, s.lockError(err)
		}
		if wasRemoved(lock) {
			_ = lock.Unlock()
			continue
		}
		if shared {
			return func() { _ = lock.Unlock() }, nil
		}
		s.sign(path)
		return func() {
			err := os.Remove(path)
			_ = lock.Unlock()
			if err != nil {
				_ = os.Remove(path) // Windows removes only a file that nobody has open.
			}
		}, nil
	}
}

// wasRemoved reports whether the last holder removed the file between our opening and our locking it.
func wasRemoved(lock *flock.Flock) bool {
	locked, err := lock.Stat()
	if err != nil {
		return errors.Is(err, syscall.ESTALE)
	}
	named, err := os.Stat(lock.Path())
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(locked, named)
}

func (s *Store) lockError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
		return fmt.Errorf("the file system of %s does not support locks (%w); mount it with locks, "+
			"which is without nolock for NFS and with flock for Lustre, or make that folder a link to one on another disk", s.Dir, err)
	}
	return fmt.Errorf("locking %s: %w", s.Dir, err)
}

// holderAt leaves out a lock file's first byte, which Windows lets nobody else read or write.
const holderAt = 1

// sign names this process in a lock file. That is a courtesy, which a full disk may refuse.
func (s *Store) sign(path string) {
	if file, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		_, _ = file.WriteAt([]byte(s.holder+"\n"), holderAt)
		_ = file.Close()
	}
}

func holderOf(path string) string {
	text := make([]byte, 512)
	if file, err := os.Open(path); err == nil {
		_, _ = file.ReadAt(text, holderAt)
		_ = file.Close()
	}
	if name, _, whole := bytes.Cut(text, []byte{'\n'}); whole && len(name) > 0 {
		return string(name)
	}
	return "another run"
}
