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

func (r *retrying) Get(ctx context.Context, name string) (data []byte, err error) {
	err = r.retry(ctx, func() (err error) {
		data, err = r.Backend.Get(ctx, name)
		return err
	})
	return data, err
}

func (r *retrying) Put(ctx context.Context, name string, data []byte) error {
	return r.retry(ctx, func() error { return r.Backend.Put(ctx, name, data) })
}

func (r *retrying) List(ctx context.Context, folder string) (sizes map[string]int64, err error) {
	err = r.retry(ctx, func() (err error) {
		sizes, err = r.Backend.List(ctx, folder)
		return err
	})
	return sizes, err
}

func (r *retrying) retry(ctx context.Context, try func() error) error {
	for tries := 1; ; tries++ {
		err := try()
		if err == nil || errors.Is(err, ErrNotFound) {
			r.heard.Store(true)
			return err
		}
		var network net.Error
		timedOut := errors.As(err, &network) && network.Timeout()
		if errors.As(err, &lasting{}) || tries >= triesHeard || !r.heard.Load() && (timedOut || tries >= triesUnheard) {
			return err
		}
		select {
		case <-time.After(r.pause << (tries - 1)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
