package artifacts

// This file says what a stale stage will cost, and asks before hours of stored work are done again.

import (
	"context"
	"errors"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/executor"
	"github.com/kingmaker/kingmaker/manifest"
)

// askAbove is how much stored work is done again without asking.
const askAbove = time.Hour

var errDeclined = errors.New("it was not done again; list it under frozen to go on from its present outputs, or pass --yes")

// cost returns the seconds that a build took, or would have if none of its engine time had been stored.
func (s *session) cost(m *manifest.Manifest) float64 {
	return max(m.Seconds, m.EngineSeconds/float64(s.cores.Size))
}

// mustAsk reports whether the user has to agree before the stage's last build is done again.
func (n *node) mustAsk() bool {
	last, w := n.outcome.Previous, n.session.workspace
	return w.Confirm != nil && w.aside == "" && n.stage.Asked != Named && !n.stage.Force &&
		last != nil && max(last.Seconds, last.EngineSeconds) > askAbove.Seconds()
}

// ask puts the question once, however many shards wait for the answer.
func (n *node) ask(ctx context.Context) error {
	n.asked.Do(func() {
		last := n.outcome.Previous
		spent := time.Duration(max(last.Seconds, last.EngineSeconds) * float64(time.Second))
		if !n.session.workspace.Confirm(ctx, n.stage.Name, n.outcome.Reason, spent) {
			n.declined = errDeclined
		}
	})
	return n.declined
}

// refuseUnlessAgreed asks before a shard takes the place of one in the last
// build. Only by then is it known that the store will not save it.
func (b *batch) refuseUnlessAgreed(ctx context.Context, t *executor.Task) bool {
	n := b.job.node
	if t.Index >= n.outcome.Previous.Shards || n.ask(ctx) == nil {
		return false
	}
	b.Finish(t, nil, errDeclined)
	return true
}
