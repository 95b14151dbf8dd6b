package executor

// This file deals a batch's shards to Slurm as job arrays. Slurm decides where
// and when they run; slurm_follow.go learns what became of them.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/slurm"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
)

const (
	// tick is how long shards are gathered before they are dealt.
	tick = 50 * time.Millisecond
	// probes is how many tasks go first, to learn how long a shard takes.
	probes = 4
	// aheadPerTask is how many shards are drawn for each task that may be queued, within mostAhead.
	aheadPerTask, leastAhead, mostAhead = 64, 1 << 12, 1 << 17
	// shortestShare is the part of task_seconds below which work is not spread over more tasks.
	shortestShare = 1.0 / 20
	// mostRefusals is how often in a row sbatch may refuse a stage that it has accepted before.
	mostRefusals = 8
)

// Ahead implements Executor.
func (c *Slurm) Ahead() int {
	each := max(aheadPerTask, 2*c.settings.ShardsPerTask, 2*c.settings.CPUs)
	return min(max(c.settings.MaxTasks*each, leastAhead), mostAhead)
}

// Run implements Executor.
func (c *Slurm) Run(ctx context.Context, b *Batch, tasks <-chan *Task) {
	first, ok := <-tasks
	if !ok {
		return
	}
	s := &submitter{
		cluster: c, batch: b, spec: c.newJobSpec(b), began: time.Now(),
		queued: map[arrayTaskID]*arrayTask{}, inherited: map[digest.Digest]*arrayTask{}, names: map[string]bool{},
	}
	defer s.withdraw()
	err := s.open(ctx)
	s.take(first)
	if err == nil {
		err = s.loop(ctx, tasks)
	}
	if err == nil {
		return
	}
	s.fail(s.waiting, err)
	for _, f := range s.queued {
		s.fail(f.shards, err)
	}
	for t := range tasks {
		b.Finish(t, nil, err)
	}
}

// A submitter is the state of one batch on Slurm.
type submitter struct {
	cluster *Slurm
	batch   *Batch
	spec    jobSpec
	began   time.Time

	// waiting holds the shards that are in no queued task.
	waiting []*Task
	queued  map[arrayTaskID]*arrayTask
	// inherited tells which task of a killed run has a shard.
	inherited map[digest.Digest]*arrayTask
	// names holds the arrays that may be in the queue.
	names map[string]bool
	// clusters are where those may be.
	clusters slurm.Clusters
	// drawn means that the batch has no more shards, and complete that all are finished.
	drawn, complete bool

	// timed shards took these seconds together.
	timed   int
	seconds float64
	// probed is when a task was first seen running.
	probed time.Time

	// room is how many tasks may be in the queue.
	room      int
	accepted  bool
	refusals  int
	notBefore time.Time
	// answered is when squeue last answered.
	answered time.Time
	// What the user has been told of: that squeue fails, that tasks wait for a node, and that the limit on jobs is reached.
	warnedSqueueDown, warnedPending, warnedJobLimit bool
}

func (s *submitter) open(ctx context.Context) error {
	if err := s.cluster.open(); err != nil {
		return err
	}
	// Tasks that have ended count towards the cluster's limit for some minutes, and so do other users'.
	s.room, s.answered = max(1, min(s.cluster.settings.MaxTasks, s.cluster.limits.Jobs/4)), time.Now()
	s.spec.Clusters = s.cluster.settings.Clusters()
	s.clusters = s.clusters.With(s.spec.Clusters)
	return s.inherit(ctx)
}

func (s *submitter) take(t *Task) {
	if f := s.inherited[t.Work.Key]; f != nil && s.queued[f.arrayTaskID] == f {
		f.shards = append(f.shards, t)
	} else {
		s.waiting = append(s.waiting, t)
	}
}

func (s *submitter) fail(tasks []*Task, err error) {
	for _, t := range tasks {
		s.batch.Finish(t, nil, err)
	}
}

func (s *submitter) loop(ctx context.Context, tasks <-chan *Task) error {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	quiet, polled := false, time.Now()
	for !s.drawn || len(s.waiting) > 0 || s.busy() > 0 {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case t, more := <-tasks:
			quiet = false
			if more {
				s.take(t)
			} else {
				tasks, s.drawn = nil, true
				s.disown(ctx)
			}
		case <-ticker.C:
			if len(s.queued) > 0 && time.Since(polled) >= s.pollInterval() {
				if err := s.poll(ctx); err != nil {
					return err
				}
				polled = time.Now()
			}
			if err := s.deal(ctx, s.drawn || quiet && s.busy() == 0); err != nil {
				return err
			}
			quiet = true
			ticker.Reset(tick)
		}
	}
	s.complete = true
	return nil
}

// busy counts the tasks in the queue that something waits for.
func (s *submitter) busy() (n int) {
	for _, f := range s.queued {
		if len(f.shards) > 0 {
			n++
		}
	}
	return n
}

// plan returns how many shards go into a task, and how many tasks may be submitted now.
func (s *submitter) plan() (size, tasks int) {
	room, jobs := s.room-len(s.queued), s.spec.Jobs
	switch {
	case s.cluster.settings.ShardsPerTask > 0:
		return s.cluster.settings.ShardsPerTask, room
	case s.timed > 0:
		fit := s.cluster.settings.TaskSeconds * float64(jobs) / max(s.seconds/float64(s.timed), 1e-6)
		spread := math.Ceil(float64(len(s.waiting)) / float64(s.room))
		return max(jobs, int(min(max(spread, fit*shortestShare), fit, mostAhead))), room
	case !s.probed.IsZero() && time.Since(s.probed).Seconds() > s.cluster.settings.TaskSeconds/4:
		return jobs, room // The shards are long, whatever their exact length.
	}
	return jobs, min(room, probes-s.busy())
}

// deal submits waiting shards. A task that is not full goes only with flush, when no more can be expected for it.
func (s *submitter) deal(ctx context.Context, flush bool) error {
	for len(s.waiting) > 0 && ctx.Err() == nil && !time.Now().Before(s.notBefore) {
		size, count := s.plan()
		// Results are used in order, so a shard that is tried again holds up all the others.
		if flush || slices.ContainsFunc(s.waiting, func(t *Task) bool { return t.returned }) {
			count = min(count, (len(s.waiting)+size-1)/size)
		} else {
			count = min(count, len(s.waiting)/size)
		}
		count = min(count, s.cluster.limits.Array)
		if count <= 0 {
			return nil
		}
		slices.SortFunc(s.waiting, func(a, b *Task) int { return cmp.Compare(a.Index, b.Index) })
		if err := s.submit(ctx, s.waiting[:min(count*size, len(s.waiting))], size); err != nil {
			return err
		}
	}
	return nil
}

// submit makes one array of the first waiting shards. Its folder is written
// first, so that whenever this process dies, the next finds all that was queued.
func (s *submitter) submit(ctx context.Context, tasks []*Task, size int) error {
	name := newArrayName(s.spec.Stage)
	folder := s.cluster.arrayFolder(name)
	s.names[name] = true
	groups := slices.Collect(slices.Chunk(slices.Clone(tasks), size))
	for index, group := range groups {
		if err := cmp.Or(ctx.Err(), writeWork(folder, index, group)); err != nil {
			return err
		}
	}
	if err := folder.PutRecord(specName, s.spec); err != nil {
		return err
	}
	array := slurm.Array{Name: name, Tasks: len(groups), Dir: folder.Dir, Command: []string{s.cluster.program, "worker", folder.Dir}}
	array.Env = s.spec.secrets(tasks)
	if err := slurm.Submit(ctx, s.cluster.settings, array); err != nil {
		return cmp.Or(ctx.Err(), s.refused(ctx, len(groups), err))
	}
	for index, group := range groups {
		f := &arrayTask{arrayTaskID: arrayTaskID{name, index}, shards: group}
		s.queued[f.arrayTaskID] = f
	}
	s.waiting, s.accepted, s.refusals = slices.Delete(s.waiting, 0, len(tasks)), true, 0
	return nil
}

// refused fails a stage whose first array is refused, since its settings are then at fault,
// unless a limit on the user's jobs explains it. Later, the cause is such a limit or an outage.
func (s *submitter) refused(ctx context.Context, tasks int, err error) error {
	full := slurm.IsFull(err)
	if full && s.awaitRoom(ctx, tasks) {
		return nil
	}
	// The jobs that filled the limit may have left just now, so even one task gets a second try.
	s.refusals++
	if !s.accepted && (!full || tasks == 1 && s.refusals > 1) || s.refusals >= mostRefusals && s.busy() == 0 {
		return fmt.Errorf("%w\nthe keys of [executor] say what is asked for; see `kingmaker config executor`", err)
	}
	if s.refusals == 1 {
		s.batch.Observer.Notice(s.spec.Stage, fmt.Sprintf("%v\ntrying again with fewer tasks; executor.max_tasks sets how many", err))
	}
	s.room = max(1, min(s.room, len(s.queued)+tasks/2))
	s.notBefore = time.Now().Add(time.Second << min(s.refusals-1, 6))
	return nil
}

// awaitRoom puts off the next try, and reports true, if arrays that are not this batch's may be what fills the limit.
func (s *submitter) awaitRoom(ctx context.Context, tasks int) bool {
	queue, err := slurm.Queue(ctx, s.clusters)
	if err != nil || !slices.ContainsFunc(queue, func(t slurm.Task) bool { return !s.names[t.Name] }) {
		return false
	}
	if !s.warnedJobLimit {
		s.batch.Observer.Notice(s.spec.Stage, fmt.Sprintf("the limit on submitted jobs is reached, with %s of yours in Slurm's queue; waiting for room",
			terminal.Plural(len(queue), "task")))
	}
	s.warnedJobLimit, s.room = true, max(1, min(s.room, len(queue)+tasks/2))
	s.notBefore = time.Now().Add(max(time.Second, s.pollInterval()))
	return true
}
