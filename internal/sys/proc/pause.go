// Noticing that this process was suspended: by Ctrl-Z, a laptop's sleep or a batch system.

package proc

import (
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	beatInterval = 250 * time.Millisecond
	// longestBeat is a gap between beats that load alone hardly explains.
	longestBeat = 5 * beatInterval
)

// These are times on the wall clock, which unlike the monotonic one runs on during sleep.
var lastBeat, lastPause atomic.Int64

// noticePauses begins with the first child. A signal tells of a stop, however short; sleep and frozen containers show only as a gap.
var noticePauses = sync.OnceFunc(func() {
	resumed := make(chan os.Signal, 1)
	notifyResumed(resumed)
	lastBeat.Store(time.Now().UnixNano())
	go func() {
		for beats := time.Tick(beatInterval); ; {
			select {
			case <-resumed:
				lastPause.Store(time.Now().UnixNano())
			case <-beats:
			}
			beat()
		}
	}()
})

func beat() {
	now := time.Now().UnixNano()
	if last := lastBeat.Swap(now); last != 0 && now-last > int64(longestBeat) {
		lastPause.Store(now)
	}
}

// PausedSince reports whether this process has been suspended since then. It takes a moment, for the news to arrive.
func PausedSince(then time.Time) bool {
	time.Sleep(10 * time.Millisecond)
	noticePauses()
	beat()
	return lastPause.Load() > then.UnixNano()
}
