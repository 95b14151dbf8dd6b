package commands

// This file rebuilds targets as their inputs change.

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Watch is the command watch.
var Watch = call.Command{
	Name: "watch", Args: "[TARGET...]", Summary: "Build, and build again whenever a source, input or setting changes",
	Example: "kingmaker watch model", Run: watch,
}

// watchPause is the least time between two looks. Asking for the status is as
// exact as a build, and unlike the system's notices it works on network file systems.
const watchPause = 300 * time.Millisecond

// readyWork holds the key of each stage that is ready to be built.
type readyWork map[string]manifest.Digest

func watch(ctx context.Context, c *call.Call) error {
	// A wrong call is refused at once, but a configuration may be broken for a while later on.
	if _, _, err := askedGraph(c); err != nil {
		return err
	}
	w := watcher{call: c}
	w.build(ctx)
	var before readyWork
	for pause := watchPause; ; {
		select {
		case <-ctx.Done():
			return c.EmitBuild(w.last, call.ErrInterrupted)
		case <-time.After(pause):
		}
		began := time.Now()
		now := w.look(ctx)
		pause = max(watchPause, 4*time.Since(began))
		// Seeing the same twice means that the editor or download has finished writing.
		if len(now) > 0 && maps.Equal(now, before) {
			w.build(ctx)
		}
		before = now
	}
}

type watcher struct {
	call *call.Call
	// failed holds what is not worth another try until its key changes.
	failed readyWork
	said   string
	// last is the latest build, which is the one object that --json prints at the end.
	last []artifacts.Outcome
}

func (w *watcher) build(ctx context.Context) {
	p, _, err := askedGraph(w.call)
	w.last = nil
	if err == nil {
		w.last, err = w.call.BuildAndShow(ctx, p)
	}
	delete(w.call.Flags, "force") // Once is enough.
	w.failed = readyWork{}
	if ctx.Err() != nil {
		return
	}
	for _, o := range w.last {
		if o.State == artifacts.Failed {
			w.failed[o.Name] = o.Key
		}
	}
	w.complain(err)
	_, _ = fmt.Fprintln(w.call.Stderr, "watching for changes; Ctrl-C stops")
}

func (w *watcher) look(ctx context.Context) readyWork {
	w.call.Reload()
	_, outcomes, err := askedStatus(ctx, w.call)
	ready := readyWork{}
	for _, o := range outcomes {
		if key, failed := w.failed[o.Name]; !o.State.Current() && !o.Spared && len(o.WaitsFor) == 0 && (!failed || key != o.Key) {
			ready[o.Name] = o.Key
		}
	}
	if err != nil && ctx.Err() == nil && err.Error() != w.said {
		w.complain(err)
	} else if err == nil {
		w.said = ""
	}
	return ready
}

func (w *watcher) complain(err error) {
	if err != nil {
		w.said = err.Error()
		_, _ = fmt.Fprintln(w.call.Stderr, "kingmaker:", terminal.Clean(w.said))
	}
}
