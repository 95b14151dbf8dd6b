package collect

// This file frees space in the store.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// Limits say what GC keeps beyond what the current outputs need.
type Limits struct {
	// Size bounds the store in bytes, and Age the time since a result was last used. A negative one is no limit.
	Size int64
	Age  time.Duration
	// EngineTime and Trainings put results of those costs under the limits. Otherwise they always stay.
	EngineTime, Trainings bool
	// Confirm is told of such results before any goes, and can stop GC by an error. It may be nil.
	Confirm func(Work) error
	// DryRun removes nothing.
	DryRun bool
}

func (l Limits) cover(cost Cost) bool {
	return cost == Cheap || cost == EngineTime && l.EngineTime || cost == Training && l.Trainings
}

// A Collection says what GC did, in bytes unless named otherwise.
type Collection struct {
	RemovedFiles int   `json:"removed_files"`
	Removed      int64 `json:"removed_bytes"`
	Kept         int64 `json:"kept_bytes"`
	// Needed is the part of Kept that the current outputs need.
	Needed int64 `json:"needed_bytes"`
	// Stages divides Needed, largest first.
	Stages []Holding `json:"stages"`
	// RemovedWork is the part of Removed that was not cheap. SparedWork is the part of Kept that only its cost protects.
	RemovedWork Work `json:"removed_work"`
	SparedWork  Work `json:"spared_work"`
}

// A Holding is what the store has of one stage's current outputs and shards. Files that several share count for the first.
type Holding struct {
	Stage string `json:"stage"`
	Bytes int64  `json:"bytes"`
}

type collector struct {
	dir    *workspace.Dir
	limits Limits
	all    inventory
	kept   *selection
	// busySince is when the oldest run that is going on began.
	busySince time.Time
	result    Collection
}

// GC removes stored results, those unused for longest first, until the limits are met.
// It spares what the current outputs need, and all that running builds have used.
func GC(ctx context.Context, dir *workspace.Dir, limits Limits) (Collection, error) {
	c := collector{dir: dir, limits: limits, busySince: time.Now()}
	for _, began := range dir.Store.OtherRuns() {
		if began.Before(c.busySince) {
			c.busySince = began
		}
	}
	if err := c.keepNeeded(); err != nil {
		return Collection{}, fmt.Errorf("%w\nnothing was removed, since what that needs cannot be told; mend it, build it again, or delete it", err)
	}
	c.keepCostly()
	c.keepWithinLimits()
	c.result.Kept = c.kept.size
	if work := c.doomedWork(); work != (Work{}) && limits.Confirm != nil && !limits.DryRun {
		if err := limits.Confirm(work); err != nil {
			return Collection{}, err
		}
	}
	err := c.remove(ctx)
	return c.result, err
}

func (c *collector) keepNeeded() (err error) {
	c.all, err = takeInventory(c.dir.Store)
	if err != nil {
		return err
	}
	for name, e := range c.all {
		if e.damaged && (c.limits.EngineTime || c.limits.Trainings) {
			return fmt.Errorf("%s is damaged", c.dir.Store.Path(name))
		}
	}
	current, err := currentManifests(c.dir)
	if err != nil {
		return err
	}
	c.kept, c.result.Stages = c.all.selectNone(), []Holding{}
	held := map[string]int64{}
	for _, m := range current {
		before := c.kept.size
		c.kept.add(store.Name(store.Stages, m.Key))
		held[m.Stage] += c.kept.size - before
	}
	for _, stage := range slices.Sorted(maps.Keys(held)) {
		c.result.Stages = append(c.result.Stages, Holding{stage, held[stage]})
	}
	slices.SortStableFunc(c.result.Stages, func(a, b Holding) int { return cmp.Compare(b.Bytes, a.Bytes) })
	c.result.Needed = c.kept.size
	return nil
}

func (c *collector) keepCostly() {
	for name, e := range c.all {
		if c.limits.cover(e.cost) {
			continue
		}
		for _, added := range c.kept.add(name) {
			c.result.SparedWork.add(c.all[added])
		}
	}
	c.result.SparedWork.Bytes = c.kept.size - c.result.Needed
}

func (c *collector) keepWithinLimits() {
	var results []string
	for name, e := range c.all {
		if !e.used.Before(c.busySince) {
			c.kept.add(name)
		} else if folderOf(name) != store.Objects && !e.damaged { // An object stays only for a result that needs it.
			results = append(results, name)
		}
	}
	slices.SortFunc(results, func(a, b string) int { return cmp.Or(c.all[b].used.Compare(c.all[a].used), cmp.Compare(a, b)) })
	for _, name := range results {
		added := c.kept.add(name)
		tooOld := c.limits.Age >= 0 && time.Since(c.all[name].used) > c.limits.Age
		tooBig := c.limits.Size >= 0 && c.kept.size > c.limits.Size
		if len(added) > 0 && (tooOld || tooBig) {
			c.kept.undo(added)
			return
		}
	}
}

// doomedWork adds up the results that are about to go and are not cheap.
func (c *collector) doomedWork() Work {
	work, doomed := &c.result.RemovedWork, c.all.selectNone()
	maps.Copy(doomed.names, c.kept.names)
	for name, e := range c.all {
		if !c.kept.names[name] && e.cost != Cheap {
			doomed.add(name)
			work.add(e)
		}
	}
	work.Bytes = doomed.size
	return *work
}

func (c *collector) remove(ctx context.Context) error {
	// Backwards by name, records go before the objects that they name.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(c.all))) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !c.kept.names[name] && c.removeEntry(name) {
			c.result.RemovedFiles += c.all[name].files
			c.result.Removed += c.all[name].size
		}
	}
	return c.dir.Store.Prune(c.busySince, func(name string) bool { return c.kept.names[name] || c.all[name] == nil })
}

// removeEntry reports false for an entry that a build has come to use since it was listed.
func (c *collector) removeEntry(name string) bool {
	s := c.dir.Store
	if info, err := os.Stat(s.Path(name)); err == nil && !info.ModTime().Before(c.busySince) {
		return false
	}
	if folderOf(name) == store.Work {
		release, _ := s.TryHold(store.StageClaim(store.StageOfWork(name)))
		if release == nil {
			return false
		}
		defer release()
	}
	// What stays is tried again next time.
	if !s.ReadOnly && fspath.RemoveAll(s.Path(name)) == nil && folderOf(name) == store.Answers {
		s.Remove(record.EngineTimeMark(name))
	}
	return true
}
