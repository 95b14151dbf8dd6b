package artifacts

// This file frees space in the store.

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// Limits say what Collect keeps beyond what the current outputs need.
type Limits struct {
	// Size bounds the store in bytes, and Age the time since a result was last used. A negative one is no limit.
	Size int64
	Age  time.Duration
	// DryRun removes nothing.
	DryRun bool
}

// A Collection says what Collect did, in bytes unless named otherwise.
type Collection struct {
	RemovedFiles int   `json:"removed_files"`
	Removed      int64 `json:"removed_bytes"`
	Kept         int64 `json:"kept_bytes"`
	// Needed is the part of Kept that the current outputs need.
	Needed int64 `json:"needed_bytes"`
	// Stages divides Needed, largest first.
	Stages []Holding `json:"stages"`
}

// A Holding is what the store has of one stage's current outputs and shards. Files that several share count for the first.
type Holding struct {
	Stage string `json:"stage"`
	Bytes int64  `json:"bytes"`
}

// Collect removes stored results, those unused for longest first, until the limits are
// met, and the folders that failed programs left. It spares all that running builds have used.
func (w *Workspace) Collect(ctx context.Context, limits Limits) (Collection, error) {
	if !exists(w.storeDir()) {
		return Collection{Stages: []Holding{}}, nil
	}
	s, err := w.open(ctx, limits.DryRun)
	if errors.Is(err, syscall.ENOSPC) { // This is when it is needed most.
		s, err = w.inspect()
		s.store.ReadOnly, s.leave = false, func() {}
	}
	if err != nil {
		return Collection{}, err
	}
	defer s.close()
	c := collector{session: s, files: map[string]storedFile{}, kept: map[string]bool{}, busySince: time.Now()}
	runs := s.store.OtherRuns()
	for _, began := range runs {
		if began.Before(c.busySince) {
			c.busySince = began
		}
	}
	if err := c.list(); err != nil {
		return Collection{}, err
	}
	result := Collection{Stages: []Holding{}}
	for _, m := range s.current() {
		before := c.size
		c.keep(c.closure(store.Name(store.Stages, m.Key)))
		if i := slices.IndexFunc(result.Stages, func(h Holding) bool { return h.Stage == m.Stage }); i >= 0 {
			result.Stages[i].Bytes += c.size - before
		} else {
			result.Stages = append(result.Stages, Holding{m.Stage, c.size - before})
		}
	}
	slices.SortStableFunc(result.Stages, func(a, b Holding) int { return cmp.Compare(b.Bytes, a.Bytes) })
	result.Needed = c.size
	c.keepWithin(limits)
	err = c.remove(ctx, &result)
	c.removeWork(&result)
	result.Kept = c.size
	return result, errors.Join(err, ctx.Err())
}

func (c *collector) keepWithin(limits Limits) {
	for name, file := range c.files {
		if !file.used.Before(c.busySince) {
			c.keep(c.closure(name))
		}
	}
	for _, name := range c.byUse() {
		if c.kept[name] {
			continue
		}
		names := c.closure(name)
		if limits.Age >= 0 && time.Since(c.files[name].used) > limits.Age || limits.Size >= 0 && c.size+c.cost(names) > limits.Size {
			break
		}
		c.keep(names)
	}
}

func (c *collector) remove(ctx context.Context, result *Collection) error {
	s := c.session.store
	// Backwards by name, records go before the objects that they name.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(c.files))) {
		if c.kept[name] || ctx.Err() != nil {
			continue
		}
		// A build may have come to use it since it was listed.
		if info, err := os.Stat(s.Path(name)); err != nil || info.ModTime().Before(c.busySince) {
			s.Remove(name)
			result.RemovedFiles++
			result.Removed += c.files[name].size
		}
	}
	for _, topic := range s.List(store.Answers) {
		s.Remove(topic) // Only an empty folder goes.
	}
	if ctx.Err() != nil {
		return nil
	}
	return s.Prune(c.busySince, func(name string) bool {
		_, listed := c.files[name]
		return c.kept[name] || !listed
	})
}

// removeWork removes the folders of users' programs, but for those of runs that are going on.
func (c *collector) removeWork(result *Collection) {
	s := c.session.store
	for _, name := range s.List(store.Work) {
		release, _ := s.TryHold(store.StageClaim(store.StageOfWork(name)))
		if release == nil {
			continue
		}
		defer release()
		_ = fs.WalkDir(os.DirFS(s.Dir), name, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				if info, err := entry.Info(); err == nil {
					result.RemovedFiles, result.Removed = result.RemovedFiles+1, result.Removed+info.Size()
				}
			}
			return nil
		})
		if !s.ReadOnly {
			_ = store.RemoveAll(s.Path(name)) // What stays is tried again.
		}
	}
}

// open joins the workspace, unless nothing is to be changed.
func (w *Workspace) open(ctx context.Context, readOnly bool) (*session, error) {
	if !readOnly {
		return w.join(ctx)
	}
	s, err := w.inspect()
	s.leave = func() {}
	return s, err
}

// current returns the manifests that stand beside outputs, and that of each stage's last build.
func (s *session) current() []*manifest.Manifest {
	var all []*manifest.Manifest
	for _, file := range s.manifestFiles() {
		if m, err := manifest.Read(file); err == nil {
			all = append(all, m)
		}
	}
	// A stage with no file of its own is current for as long as one that reads it is.
	for i := 0; i < len(all); i++ {
		for _, in := range all[i].Inputs {
			if in.Stage == "" || slices.ContainsFunc(all, func(m *manifest.Manifest) bool { return m.Stage == in.Stage }) {
				continue
			}
			if maker := s.workspace.Maker(in); maker != nil && maker.Stage == in.Stage {
				all = append(all, maker)
			}
		}
	}
	return all
}

type storedFile struct {
	size int64
	used time.Time
}

type collector struct {
	session *session
	files   map[string]storedFile
	kept    map[string]bool
	size    int64
	// busySince is when the oldest run that is going on began.
	busySince time.Time
}

func (c *collector) list() error {
	for _, file := range c.session.store.PackedFiles() {
		c.files[file.Name] = storedFile{file.Size, file.Used}
	}
	for _, folder := range []string{store.Objects, store.Stages, store.Shards, store.Checkpoints, store.Answers} {
		if !c.session.store.Has(folder) {
			continue
		}
		err := fs.WalkDir(os.DirFS(c.session.store.Dir), folder, func(name string, entry fs.DirEntry, err error) error {
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			} else if err != nil || entry.IsDir() {
				return err
			}
			if info, err := entry.Info(); err == nil { // A build may have just removed it.
				c.files[name] = storedFile{info.Size(), info.ModTime()}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// byUse lists all but the objects, most recently used first.
func (c *collector) byUse() []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.files)), func(name string) bool { return strings.HasPrefix(name, store.Objects+"/") })
	slices.SortStableFunc(names, func(a, b string) int { return c.files[b].used.Compare(c.files[a].used) })
	return names
}

// closure lists a file and all that it needs in order to be of use.
func (c *collector) closure(name string) []string {
	names := []string{name}
	addObjects := func(objects []digest.Digest) {
		for _, object := range objects {
			names = append(names, store.Name(store.Objects, object))
		}
	}
	key, _ := digest.Parse(path.Base(name)) // No record has the zero key.
	switch folder, _, _ := strings.Cut(name, "/"); {
	case c.kept[name]:
	case folder == store.Shards:
		if result := c.session.shardResult(key); result != nil {
			addObjects(result.objects())
		}
	case folder == store.Stages:
		result := c.session.stageResult(key)
		if result == nil {
			break
		}
		addObjects(result.objects())
		for _, shard := range result.Shards {
			names = append(names, c.closure(store.Name(store.Shards, shard))...)
		}
		for _, topic := range result.Topics {
			names = append(names, c.session.store.List(store.Answers+"/"+topic.String())...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// cost returns by how much keeping the files would grow the store.
func (c *collector) cost(names []string) (size int64) {
	for _, name := range names {
		if !c.kept[name] {
			size += c.files[name].size
		}
	}
	return size
}

func (c *collector) keep(names []string) {
	c.size += c.cost(names)
	for _, name := range names {
		c.kept[name] = true
	}
}
