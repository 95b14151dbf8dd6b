package artifacts

// This file says what a stale stage will cost, and asks before hours of stored work are done again.

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/manifest"
)

// askAbove is how much stored work is done again without asking.
const askAbove = time.Hour

var errDeclined = errors.New("it was not done again; list it under frozen to go on from its present outputs, or pass --yes")

// cost returns the seconds that a build took, or would have if none of its engine time had been stored.
func (s *session) cost(m *manifest.Manifest) float64 {
	return max(m.Seconds, m.EngineSeconds/float64(s.cores.size))
}

// mustAsk reports whether the user has to agree before the stage's last build is done again.
func (n *node) mustAsk() bool {
	last, w := n.outcome.Previous, n.session.workspace
	return w.Confirm != nil && w.aside == "" && n.stage.Asked != Named && !n.stage.Force &&
		last != nil && max(last.Seconds, last.EngineSeconds) > askAbove.Seconds()
}

func (n *node) ask(ctx context.Context) error {
	if !n.agreed {
		last := n.outcome.Previous
		spent := time.Duration(max(last.Seconds, last.EngineSeconds) * float64(time.Second))
		n.agreed = n.session.workspace.Confirm(ctx, n.stage.Name, n.outcome.Reason, spent)
		if !n.agreed {
			return errDeclined
		}
	}
	return nil
}

// askingExecutor asks before it passes on a shard that takes the place of one
// in the last build. Only by then is it known that the store will not save it.
type askingExecutor struct{ next executor }

func (e askingExecutor) ahead() int { return e.next.ahead() }

func (e askingExecutor) run(ctx context.Context, b *batch, tasks <-chan *task) {
	allowed := make(chan *task)
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { e.next.run(ctx, b, allowed) })
	defer close(allowed)
	var err error
	for t := range tasks {
		if n := b.job.node; err == nil && t.index < n.outcome.Previous.Shards {
			err = n.ask(ctx)
		}
		if err != nil {
			b.finish(t, nil, err)
			continue
		}
		select {
		case allowed <- t:
		case <-ctx.Done():
			b.finish(t, nil, ctx.Err())
		}
	}
}
