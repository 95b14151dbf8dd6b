// Turning off an xboard engine's opening book, for which the protocol has no command.

package engineio

import (
	"context"
	"math"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// bookOff is what Crafty, GNU Chess and Typhoon understand. Sjeng takes it for an order to build a book, and exits.
const bookOff = "book off"

// checkBook sends that only to an engine that opens a game without searching, and only once if it does harm.
func (s *Session) checkBook(ctx context.Context, limit Limit) error {
	if s.bookChecked || s.speaks != Xboard {
		return nil
	}
	s.bookChecked = true
	start, trial := chess.Start(), trialFor(limit)
	// A fault is for the real search to meet.
	if result, err := s.trySearchOf(ctx, &start, trial, math.MaxInt64); err == nil && result.Nodes == 0 {
		s.bookOff = true
		s.pipe.send(bookOff)
		_, err = s.trySearchOf(ctx, &start, trial, math.MaxInt64)
		s.bookOff = err == nil
	}
	return ctx.Err()
}
