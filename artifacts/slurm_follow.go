package artifacts

// This file follows a batch's tasks through Slurm's queue. The queue says only
// whether a task is still there: a shard is done when the store has its result.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/slurm"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
)

const (
	quickestPoll, slowestPoll = 200 * time.Millisecond, 10 * time.Second
	// longestOutage is how long squeue may fail, as it does while the controller restarts.
	longestOutage = 15 * time.Minute
	// exitGrace is how long a task that has done its work may take to leave, before it is cancelled.
	exitGrace = 2 * time.Second
	// withdrawTime bounds the wait for cancelled tasks to leave.
	withdrawTime = 20 * time.Second
	// logLines is how much of a task's log an error quotes.
	logLines = 10
)

// A flightID is an array's name and a task's index in it.
type flightID struct {
	array string
	index int
}

// A flight is a task of Slurm's that has not been seen to leave the queue.
type flight struct {
	flightID
	// tasks holds its unfinished shards.
	tasks []*task
	// advanced means that it has finished some.
	advanced bool
}

// pollInterval lets a short stage end promptly, and a long one spare the controller.
func (s *submitter) pollInterval() time.Duration {
	return min(max(time.Since(s.began)/20, quickestPoll), slowestPoll)
}

// queue returns this batch's tasks.
func (s *submitter) queue(ctx context.Context) ([]slurm.Task, error) {
	queue, err := slurm.Queue(ctx, s.clusters)
	return slices.DeleteFunc(queue, func(t slurm.Task) bool { return !s.names[t.Name] }), err
}

// inherit takes over the tasks that a killed run of this stage left in the queue.
func (s *submitter) inherit(ctx context.Context) error {
	for _, name := range s.session.arrays() {
		var old order
		if s.session.arrayFolder(name).Record(orderName, &old) && old.Stage == s.order.Stage && old.Store == s.order.Store {
			s.names[name], s.clusters = true, s.clusters.With(old.Clusters)
		}
	}
	if len(s.names) == 0 {
		return nil
	}
	queue, err := s.queue(ctx)
	for _, queued := range queue {
		f := &flight{flightID: flightID{queued.Name, queued.Index}}
		s.flights[f.flightID] = f
		var works []shardWork
		s.session.arrayFolder(f.array).Record(workName(f.index), &works) // Without it, the task is waited for by nothing.
		for _, work := range works {
			s.inherited[work.Key] = f
		}
	}
	if len(queue) > 0 {
		s.session.observer.Notice(s.order.Stage, fmt.Sprintf("taking over %s that an earlier run left in Slurm's queue", countOf(len(queue), "task")))
	}
	return err
}

func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// disown cancels the inherited arrays that turned out to hold no shard of this batch.
func (s *submitter) disown(ctx context.Context) {
	if len(s.inherited) == 0 {
		return
	}
	wanted := map[string]bool{}
	for _, f := range s.flights {
		wanted[f.array] = wanted[f.array] || len(f.tasks) > 0 || f.advanced
	}
	// If this fails they run to their end, or until the batch's.
	queue, _ := s.queue(ctx)
	_ = slurm.Cancel(ctx, slices.DeleteFunc(queue, func(t slurm.Task) bool { return wanted[t.Name] }))
}

// poll reads the queue before the store, so a task that is gone has stored all that it ever will.
func (s *submitter) poll(ctx context.Context) error {
	queue, err := s.queue(ctx)
	if err != nil {
		return s.unanswered(ctx, err)
	}
	s.answered, s.deaf = time.Now(), false
	queued, inQueue := map[flightID]slurm.Task{}, map[string]bool{}
	for _, t := range queue {
		queued[flightID{t.Name, t.Index}], inQueue[t.Name] = t, true
	}
	var lost []*flight
	for id, f := range s.flights {
		if t, there := queued[id]; !there {
			delete(s.flights, id)
			if s.land(f) {
				lost = append(lost, f)
			}
		} else if !t.Pending() {
			s.collect(f, s.order.Jobs)
		}
	}
	if len(lost) > 0 {
		s.session.observer.Notice(s.order.Stage, fmt.Sprintf("%s ended early; submitting what is unfinished again%s",
			countOf(len(lost), "task"), s.quoteLog(lost[0])))
	}
	for name := range s.names {
		if !inQueue[name] {
			delete(s.names, name)
			s.session.removeArray(name)
		}
	}
	s.showQueue(queue)
	return nil
}

func (s *submitter) unanswered(ctx context.Context, err error) error {
	if ctx.Err() != nil || time.Since(s.answered) > longestOutage {
		return err
	}
	if !s.deaf {
		s.session.observer.Notice(s.order.Stage, fmt.Sprintf("%v\nthe tasks are left to run while it is tried again", err))
	}
	s.deaf = true
	for _, f := range s.flights {
		s.collect(f, s.order.Jobs)
	}
	return nil
}

// showQueue says why nothing is happening, for as long as that is so.
func (s *submitter) showQueue(queue []slurm.Task) {
	running := slices.ContainsFunc(queue, func(t slurm.Task) bool { return !t.Pending() })
	if running && s.probed.IsZero() {
		s.probed = time.Now()
	}
	if stalled := len(queue) > 0 && !running; stalled {
		s.stalled = true
		s.batch.job.Standing(fmt.Sprintf("%s waiting in Slurm's queue (%s)", countOf(len(queue), "task"), queue[0].Reason))
	} else if s.stalled {
		s.stalled = false
		s.batch.job.Standing("")
	}
}

// collect finishes a flight's shards that are stored. A worker goes through them
// in order, so it stops looking after that many that are not.
func (s *submitter) collect(f *flight, misses int) {
	f.tasks = slices.DeleteFunc(f.tasks, func(t *task) bool {
		if misses == 0 {
			return false
		}
		result := s.session.wholeShard(t.work.Key)
		if result == nil {
			misses--
			return false
		}
		f.advanced, s.timed, s.seconds = true, s.timed+1, s.seconds+result.Seconds
		s.batch.finish(t, result, nil)
		return true
	})
}

// land settles a flight that has left the queue, and reports whether its shards are to be tried again.
func (s *submitter) land(f *flight) (again bool) {
	folder := s.session.arrayFolder(f.array)
	for _, t := range f.tasks {
		refresh(filepath.Dir(s.session.store.Path(store.Name(store.Shards, t.work.Key))))
	}
	s.collect(f, len(f.tasks))
	if len(f.tasks) == 0 {
		return false
	}
	refresh(folder.Dir)
	if met := new(fault); folder.Record(faultName(f.index), met) {
		s.fail(f.tasks, met)
		return false
	}
	for _, t := range f.tasks {
		// A task that ran out of time is not held against the shards that it did not reach.
		t.returned = true
		if !f.advanced {
			t.attempts++
		}
		if t.attempts <= s.session.workspace.Slurm.Retries {
			s.waiting, again = append(s.waiting, t), true
		} else {
			s.batch.finish(t, nil, s.givenUp(f, t))
		}
	}
	return again
}

// refresh opens a folder, which makes an NFS client forget the names that it found missing there.
func refresh(dir string) {
	if file, err := os.Open(dir); err == nil {
		_ = file.Close()
	}
}

func (s *submitter) givenUp(f *flight, t *task) error {
	advice := "if Slurm ended them, raise executor.time or executor.memory"
	if !s.session.arrayFolder(f.array).Has(slurm.LogName(f.index)) {
		advice = "the last left no log, so it was cancelled before it began, or its node does not see " + s.session.workspace.Root
	}
	return fmt.Errorf("shard %d was given to %s, and none finished it; %s%s", t.index+1, countOf(t.attempts, "task"), advice, s.quoteLog(f))
}

// quoteLog returns the end of a task's log, to follow a sentence.
func (s *submitter) quoteLog(f *flight) string {
	text, _ := os.ReadFile(s.session.arrayFolder(f.array).Path(slurm.LogName(f.index))) // A task that never began has none.
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	if lines[0] == "" {
		return ""
	}
	return "; the log says:\n" + strings.Join(lines[max(0, len(lines)-logLines):], "\n")
}

// withdraw takes whatever is left of the batch out of the queue. It runs after an interruption too.
func (s *submitter) withdraw() {
	ctx, cancel := context.WithTimeout(context.Background(), withdrawTime)
	defer cancel()
	for began := time.Now(); len(s.names) > 0; {
		queue, err := s.queue(ctx)
		ended := !slices.ContainsFunc(queue, func(t slurm.Task) bool { return !t.Ending() })
		late := time.Since(began) > exitGrace
		if err == nil && (len(queue) == 0 || ended && (s.complete && late || time.Since(began) > withdrawTime/2)) {
			break
		}
		if err == nil && !ended && (!s.complete || late) {
			err = slurm.Cancel(ctx, queue)
		}
		if err == nil {
			err = sleep(ctx, tick)
		}
		if err != nil {
			s.session.observer.Notice(s.order.Stage, fmt.Sprintf("jobs named %s* may still be in Slurm's queue; end them with scancel, or run again to take them over (%v)", arrayPrefix, err))
			return
		}
	}
	for name := range s.names {
		s.session.removeArray(name)
	}
}
