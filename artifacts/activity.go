package artifacts

// This file lets other processes see how a run is going, and why a stage last failed.

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/activity"
	"github.com/kingmaker/kingmaker/manifest"
)

const (
	// activityName is a file in a run's own folder, and so goes when the run does.
	activityName = "activity.json"
	// announcePause is the least time between two writes. A quicker build writes nothing.
	announcePause = 250 * time.Millisecond
	// failuresFolder has a record for each stage whose latest attempt failed.
	failuresFolder = "failures"
)

// An announcer is an observer that keeps its run's activity file up to date. That is a courtesy, so its errors fail nothing.
type announcer struct {
	Observer
	store *store.Store

	mutex sync.Mutex
	run   activity.Run
	// pending is set while a write is due.
	pending *time.Timer
}

// announce makes a session that has joined the store tell others of its stages.
func (s *session) announce() {
	a := &announcer{Observer: s.observer, store: s.Store}
	a.run = activity.Run{Version: activity.Version, Command: s.workspace.Command, Process: os.Getpid(), Began: time.Now()}
	leave := s.leave
	s.observer, s.leave = a, func() {
		a.mutex.Lock()
		if a.pending != nil {
			a.pending.Stop()
			a.pending = nil
		}
		a.mutex.Unlock()
		leave()
	}
}

func (a *announcer) change(apply func(*activity.Run)) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	apply(&a.run)
	if a.pending == nil {
		a.pending = time.AfterFunc(announcePause, a.write)
	}
}

// write does not sync, since the file means nothing after a crash.
func (a *announcer) write() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.pending == nil {
		return // The run has ended.
	}
	a.pending = nil
	file := filepath.Join(a.store.TempDir, activityName)
	data, err := json.Marshal(a.run)
	if err == nil && os.MkdirAll(a.store.TempDir, 0o777) == nil && os.WriteFile(file+".new", data, 0o666) == nil {
		_ = os.Rename(file+".new", file)
	}
}

func (a *announcer) Started(stage, reason string) {
	a.change(func(r *activity.Run) { r.Stage(stage).Start(reason) })
	a.Observer.Started(stage, reason)
}

func (a *announcer) Progress(stage, unit string, done, total int64) {
	a.change(func(r *activity.Run) { r.Stage(stage).Advance(unit, done, total) })
	a.Observer.Progress(stage, unit, done, total)
}

func (a *announcer) Standing(stage, text string) {
	a.change(func(r *activity.Run) { r.Stage(stage).Standing = text })
	a.Observer.Standing(stage, text)
}

func (j *job) Reading(curve string, value float64, after int, unit string) {
	if a, ok := j.session.observer.(*announcer); ok {
		a.change(func(r *activity.Run) { r.Stage(j.node.stage.Name).Read(curve, value, after, unit) })
	}
}

func (a *announcer) Notice(stage, text string) {
	if stage != "" {
		a.change(func(r *activity.Run) { r.Stage(stage).Notice = text })
	}
	a.Observer.Notice(stage, text)
}

func (a *announcer) Finished(o Outcome) {
	a.change(func(r *activity.Run) { r.Finish(o.Name) })
	switch {
	case o.State == Built || o.State == Restored:
		a.store.Remove(failureName(o.Name))
	case o.State == Failed && o.Error != "" && o.Error != errDeclined.Error() && o.Key != manifest.Digest{}:
		_ = a.store.PutRecord(failureName(o.Name), failure{activity.Version, o.Key, o.Error})
	}
	a.Observer.Finished(o)
}

type failure struct {
	Version int             `json:"version"`
	Key     manifest.Digest `json:"key"`
	Error   string          `json:"error"`
}

func failureName(stage string) string { return failuresFolder + "/" + url.QueryEscape(stage) }

// LastError returns the error of a stale stage's latest attempt, or "" if it has had none since its inputs changed.
func (w *Workspace) LastError(o Outcome) string {
	var last failure
	if o.State != Stale || len(o.WaitsFor) > 0 || !w.newSession(true).Store.Record(failureName(o.Name), &last) || last.Key != o.Key {
		return ""
	}
	return last.Error
}

// Runs says what the runs that are working in the workspace are doing, the oldest first.
func (w *Workspace) Runs() []activity.Run {
	s := w.newSession(true).Store
	runs, alive := []activity.Run{}, sync.OnceValue(s.OtherRuns)
	for _, name := range s.List(store.Temp) {
		var run activity.Run
		data, err := os.ReadFile(filepath.Join(s.Path(name), activityName))
		if err != nil || json.Unmarshal(data, &run) != nil || run.Version != activity.Version {
			continue
		}
		if _, ok := alive()[path.Base(name)]; ok {
			runs = append(runs, run)
		}
	}
	slices.SortFunc(runs, func(a, b activity.Run) int { return cmp.Or(a.Began.Compare(b.Began), a.Process-b.Process) })
	return runs
}
