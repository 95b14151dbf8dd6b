package executor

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

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/slurm"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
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

// An arrayTaskID is an array's name and a task's index in it.
type arrayTaskID struct {
	array string
	index int
}

// An arrayTask is a task of Slurm's that has not been seen to leave the queue.
type arrayTask struct {
	arrayTaskID
	// shards holds its unfinished shards.
	shards []*Task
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
	for _, name := range s.cluster.arrays() {
		var old jobSpec
		if s.cluster.arrayFolder(name).Record(specName, &old) && old.Stage == s.spec.Stage && old.Store == s.spec.Store {
			s.names[name], s.clusters = true, s.clusters.With(old.Clusters)
		}
	}
	if len(s.names) == 0 {
		return nil
	}
	queue, err := s.queue(ctx)
	for _, queued := range queue {
		f := &arrayTask{arrayTaskID: arrayTaskID{queued.Name, queued.Index}}
		s.queued[f.arrayTaskID] = f
		var works []record.Work
		s.cluster.arrayFolder(f.array).Record(workName(f.index), &works) // Without it, the task is waited for by nothing.
		for _, work := range works {
			s.inherited[work.Key] = f
		}
	}
	if len(queue) > 0 {
		s.batch.Observer.Notice(s.spec.Stage, fmt.Sprintf("taking over %s that an earlier run left in Slurm's queue", terminal.Plural(len(queue), "task")))
	}
	return err
}

// disown cancels the inherited arrays that turned out to hold no shard of this batch.
func (s *submitter) disown(ctx context.Context) {
	if len(s.inherited) == 0 {
		return
	}
	wanted := map[string]bool{}
	for _, f := range s.queued {
		wanted[f.array] = wanted[f.array] || len(f.shards) > 0 || f.advanced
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
	s.answered, s.warnedSqueueDown = time.Now(), false
	byID, inQueue := map[arrayTaskID]slurm.Task{}, map[string]bool{}
	for _, t := range queue {
		byID[arrayTaskID{t.Name, t.Index}], inQueue[t.Name] = t, true
	}
	var lost []*arrayTask
	for id, f := range s.queued {
		if t, there := byID[id]; !there {
			delete(s.queued, id)
			if s.settle(f) {
				lost = append(lost, f)
			}
		} else if !t.Pending() {
			s.collect(f, s.spec.Jobs)
		}
	}
	if len(lost) > 0 {
		s.batch.Observer.Notice(s.spec.Stage, fmt.Sprintf("%s ended early; submitting what is unfinished again%s",
			terminal.Plural(len(lost), "task"), s.quoteLog(lost[0])))
	}
	for name := range s.names {
		if !inQueue[name] {
			delete(s.names, name)
			s.cluster.removeArray(name)
		}
	}
	s.showQueue(queue)
	return nil
}

func (s *submitter) unanswered(ctx context.Context, err error) error {
	if ctx.Err() != nil || time.Since(s.answered) > longestOutage {
		return err
	}
	if !s.warnedSqueueDown {
		s.batch.Observer.Notice(s.spec.Stage, fmt.Sprintf("%v\nthe tasks are left to run while it is tried again", err))
	}
	s.warnedSqueueDown = true
	for _, f := range s.queued {
		s.collect(f, s.spec.Jobs)
	}
	return nil
}

// showQueue says why nothing is happening, for as long as that is so.
func (s *submitter) showQueue(queue []slurm.Task) {
	running := slices.ContainsFunc(queue, func(t slurm.Task) bool { return !t.Pending() })
	if running && s.probed.IsZero() {
		s.probed = time.Now()
	}
	if len(queue) > 0 && !running {
		s.warnedPending = true
		s.batch.Observer.Standing(s.batch.Stage, fmt.Sprintf("%s waiting in Slurm's queue (%s)", terminal.Plural(len(queue), "task"), queue[0].Reason))
	} else if s.warnedPending {
		s.warnedPending = false
		s.batch.Observer.Standing(s.batch.Stage, "")
	}
}

// collect finishes an arrayTask's shards that are stored. A worker goes through them
// in order, so it stops looking after that many that are not.
func (s *submitter) collect(f *arrayTask, misses int) {
	f.shards = slices.DeleteFunc(f.shards, func(t *Task) bool {
		if misses == 0 {
			return false
		}
		result := record.WholeShard(s.cluster.dir.Store, t.Work.Key)
		if result == nil {
			misses--
			return false
		}
		f.advanced, s.timed, s.seconds = true, s.timed+1, s.seconds+result.Seconds
		s.batch.Finish(t, result, nil)
		return true
	})
}

// settle finishes an arrayTask that has left the queue, and reports whether its shards are to be tried again.
func (s *submitter) settle(f *arrayTask) (again bool) {
	folder := s.cluster.arrayFolder(f.array)
	for _, t := range f.shards {
		refresh(filepath.Dir(s.cluster.dir.Store.Path(store.Name(store.Shards, t.Work.Key))))
	}
	s.collect(f, len(f.shards))
	if len(f.shards) == 0 {
		return false
	}
	refresh(folder.Dir)
	if met := new(fault); folder.Record(faultName(f.index), met) {
		s.fail(f.shards, met)
		return false
	}
	for _, t := range f.shards {
		// A task that ran out of time is not held against the shards that it did not reach.
		t.returned = true
		if !f.advanced {
			t.attempts++
		}
		if t.attempts <= s.cluster.settings.Retries {
			s.waiting, again = append(s.waiting, t), true
		} else {
			s.batch.Finish(t, nil, s.givenUp(f, t))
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

func (s *submitter) givenUp(f *arrayTask, t *Task) error {
	advice := "if Slurm ended them, raise executor.time or executor.memory"
	if !s.cluster.arrayFolder(f.array).Has(slurm.LogName(f.index)) {
		advice = "the last left no log, so it was cancelled before it began, or its node does not see " + s.cluster.dir.Root
	}
	return fmt.Errorf("shard %d was given to %s, and none finished it; %s%s", t.Index+1, terminal.Plural(t.attempts, "task"), advice, s.quoteLog(f))
}

// quoteLog returns the end of a task's log, to follow a sentence.
func (s *submitter) quoteLog(f *arrayTask) string {
	text, _ := os.ReadFile(s.cluster.arrayFolder(f.array).Path(slurm.LogName(f.index))) // A task that never began has none.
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
			s.batch.Observer.Notice(s.spec.Stage, fmt.Sprintf("jobs named %s* may still be in Slurm's queue; end them with scancel, or run again to take them over (%v)", arrayPrefix, err))
			return
		}
	}
	for name := range s.names {
		s.cluster.removeArray(name)
	}
}
