package executor

// This file is one task of a job array, on its node. It takes no lock: it only
// adds files that are named by their content or key, so a task may run twice.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
)

// signalSkew is how long a worker waits before it believes a shard's result or
// error. Slurm ends a task by signalling its processes one by one, and an engine
// that was ended first looks like one that crashed, which a match would score.
const signalSkew = 100 * time.Millisecond

// A workerRun is a task's run through its shards.
type workerRun struct {
	store  *store.Store
	folder *store.Store
	node   string
	spec   jobSpec
	used   input.Files
	works  []record.Work
	// errs has each shard's error, by its place in works.
	errs   []error
	next   atomic.Int64
	failed atomic.Bool
}

// RunTask does one task of the job array whose folder is dir.
func RunTask(ctx context.Context, dir string, index int) error {
	folder := &store.Store{Dir: dir}
	host, _ := os.Hostname()
	s := &workerRun{folder: folder, node: cmp.Or(os.Getenv("SLURMD_NODENAME"), host)}
	if !folder.Record(specName, &s.spec) || !folder.Record(workName(index), &s.works) {
		return fmt.Errorf("%s holds no work for task %d; this command is for the jobs of --executor slurm", dir, index)
	}
	s.store = &store.Store{Dir: filepath.Dir(filepath.Dir(dir)), TempDir: folder.Path(store.Temp)}
	err := s.run(ctx)
	if err != nil && survives(ctx, time.Now()) {
		err = errors.Join(err, folder.PutRecord(faultName(index), fault{s.node, err.Error(), errors.Is(err, store.ErrDamaged)}))
	}
	return err
}

// survives reports whether the task was still wanted a moment after the given one.
func survives(ctx context.Context, moment time.Time) bool {
	return sleep(ctx, time.Until(moment.Add(signalSkew))) == nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// A madeShard is a result whose record has yet to be written.
type madeShard struct {
	place  int
	result *record.Shard
	when   time.Time
}

// run returns the error of the first shard that failed. Every shard before that one is then done.
func (s *workerRun) run(ctx context.Context) (err error) {
	if err := s.spec.check(); err != nil {
		return err
	}
	if s.used, err = s.spec.openFiles(ctx, s.store); err != nil {
		return err
	}
	s.errs = make([]error, len(s.works))
	answered, made := answers.NewCache(s.store), make(chan madeShard, len(s.works))
	var group sync.WaitGroup
	for range min(s.spec.Jobs, len(s.works)) {
		group.Go(func() { s.compute(ctx, answered, made) })
	}
	go func() {
		group.Wait()
		close(made)
	}()
	for shard := range made {
		if survives(ctx, shard.when) {
			s.note(shard.place, s.store.PutRecord(store.Name(store.Shards, shard.result.Work.Key), shard.result))
		}
	}
	return cmp.Or(ctx.Err(), cmp.Or(s.errs...))
}

func (s *workerRun) note(place int, err error) {
	s.errs[place] = err
	if err != nil {
		s.failed.Store(true)
	}
}

func (s *workerRun) compute(ctx context.Context, answered *answers.Cache, made chan<- madeShard) {
	w := newWorker(s.store, s.used, answered, s.spec.Code)
	defer w.close()
	var out []byte
	for !s.failed.Load() {
		place := int(s.next.Add(1)) - 1
		if place >= len(s.works) {
			return
		}
		work := s.works[place]
		if record.WholeShard(s.store, work.Key) != nil {
			continue // An earlier run of the task got this far.
		}
		result, err := s.do(ctx, w, work, &out)
		s.note(place, err)
		if err == nil {
			result.Node = s.node
			made <- madeShard{place, result, time.Now()}
		}
	}
}

func (s *workerRun) do(ctx context.Context, w *worker, work record.Work, out *[]byte) (result *record.Shard, err error) {
	for i, blob := range work.Inputs {
		if s.folder.HasObject(blob.Digest) {
			if work.Inputs[i].Data, err = s.folder.Object(blob.Digest, nil); err != nil {
				return nil, err
			}
			defer func() { work.Inputs[i].Data = nil }()
		}
	}
	result, err = w.make(ctx, work, out)
	if err == nil {
		result.Side.Data = nil
	}
	return result, err
}
