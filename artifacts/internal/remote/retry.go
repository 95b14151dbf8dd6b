package remote

// This file tries again what a network may have spoilt.

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"
)

const (
	firstPause = 100 * time.Millisecond
	// A cache that has never answered gets few tries, since a build waits to learn that it is away.
	triesUnheard, triesHeard = 2, 6
)

// retrying wraps a Backend. Each pause is twice the one before.
type retrying struct {
	Backend
	pause time.Duration
	heard atomic.Bool
}

func (r *retrying) Get(ctx context.Context, name string) ([]byte, error) {
	return retry(ctx, r, func() ([]byte, error) { return r.Backend.Get(ctx, name) })
}

func (r *retrying) Put(ctx context.Context, name string, data []byte) error {
	_, err := retry(ctx, r, func() (struct{}, error) { return struct{}{}, r.Backend.Put(ctx, name, data) })
	return err
}

func (r *retrying) List(ctx context.Context, folder string) (map[string]int64, error) {
	return retry(ctx, r, func() (map[string]int64, error) { return r.Backend.List(ctx, folder) })
}

func retry[T any](ctx context.Context, r *retrying, try func() (T, error)) (T, error) {
	for tries := 1; ; tries++ {
		result, err := try()
		if err == nil || errors.Is(err, ErrNotFound) {
			r.heard.Store(true)
			return result, err
		}
		network, isNetwork := errors.AsType[net.Error](err)
		timedOut := isNetwork && network.Timeout()
		if errors.As(err, &lasting{}) || tries >= triesHeard || !r.heard.Load() && (timedOut || tries >= triesUnheard) {
			return result, err
		}
		select {
		case <-time.After(r.pause << (tries - 1)):
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
}
