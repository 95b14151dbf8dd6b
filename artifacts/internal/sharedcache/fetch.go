// Package sharedcache fetches results from a cache that several workspaces share, and pushes them there.
// Nothing that goes wrong in fetching fails a build: what cannot be fetched is computed.
package sharedcache

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/remote"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
	"github.com/kingmaker/kingmaker/manifest"
)

const (
	// cachePrefix is the version of the cache's layout, which is the store's below it.
	cachePrefix = "v1/"
	// CurrentFolder has an empty file for each stage's record of the present version, so that others can be found without reading all.
	CurrentFolder = "v3"
	// Transfers is how many requests a stage has under way.
	Transfers = 16
	// mostWarnings is how many damaged files a run names.
	mostWarnings = 3
)

// An Observer is told of transfers, and of trouble with the cache.
type Observer interface {
	Started(stage, reason string)
	Progress(stage, unit string, done, total int64)
	Notice(stage, text string)
}

// A Cache is a run's link to the shared cache, which is opened when a result is first missed. A nil one holds nothing.
type Cache struct {
	// ctx is the command's, for work that all stages share.
	ctx      context.Context
	dir      *workspace.Dir
	settings remote.Settings
	observer Observer

	once    sync.Once
	backend remote.Backend
	// lost is set by the first failure, after which the run asks no more.
	lost     atomic.Bool
	warnings atomic.Int32
	// rejected holds the names of the files that this run found damaged.
	rejected sync.Map
}

// New returns a link that is not yet open.
func New(ctx context.Context, dir *workspace.Dir, settings remote.Settings, observer Observer) *Cache {
	return &Cache{ctx: ctx, dir: dir, settings: settings, observer: observer}
}

// Usable reports whether the cache can be asked.
func (c *Cache) Usable() bool {
	if c == nil {
		return false
	}
	c.once.Do(func() {
		var err error
		if c.backend, err = remote.Open(c.settings, c.dir.Root); err != nil {
			c.lose(c.ctx, err)
		}
	})
	return !c.lost.Load()
}

func (c *Cache) lose(ctx context.Context, err error) {
	if ctx.Err() == nil && !c.lost.Swap(true) {
		c.observer.Notice("", fmt.Sprintf("warning: building without the shared cache %s: %v", c.settings.Remote, err))
	}
}

func corruptMark(name string) string { return store.Corrupt + "/" + url.QueryEscape(name) }

// MarkCorrupt notes that the cache's file of that name is bad or has been made anew, so that the next push replaces it.
func MarkCorrupt(s *store.Store, name string) { _ = s.WriteFile(corruptMark(name)) }

// reject marks a file as corrupt, and tells the user why.
func (c *Cache) reject(stage, name, why string) {
	MarkCorrupt(c.dir.Store, name)
	if _, again := c.rejected.LoadOrStore(name, true); !again && c.warnings.Add(1) <= mostWarnings {
		c.observer.Notice(stage, fmt.Sprintf("warning: the shared cache's %s %s, so it is not used; `kingmaker push` will replace it", name, why))
	}
}

// Download returns one of the cache's files, as it is and as its content, if it is there and whole.
func (c *Cache) Download(ctx context.Context, stage, name string) (encoded, data []byte, ok bool) {
	if !c.Usable() {
		return nil, nil, false
	}
	encoded, err := c.backend.Get(ctx, cachePrefix+name)
	if err != nil {
		if !errors.Is(err, remote.ErrNotFound) {
			c.lose(ctx, err)
		}
		return nil, nil, false
	}
	data, ok = store.Decode(name, encoded)
	if !ok {
		c.reject(stage, name, "is corrupt or truncated")
	}
	return encoded, data, ok
}

// fetchFile copies a file to the store. If the store cannot take it, computing will say why.
func (c *Cache) fetchFile(ctx context.Context, stage, name string) bool {
	encoded, _, ok := c.Download(ctx, stage, name)
	return ok && c.dir.Store.WriteFile(name, encoded) == nil
}

// FetchStage returns the cache's result for a draft, with all that it needs now in the store, or nil.
func (c *Cache) FetchStage(ctx context.Context, stage string, draft *manifest.Manifest) *record.Stage {
	name := store.Name(store.Stages, draft.Key)
	encoded, data, ok := c.Download(ctx, stage, name)
	if !ok {
		return nil
	}
	result := new(record.Stage)
	if err := c.readEntry(data, draft, result); err != nil {
		c.reject(stage, name, "is refused: "+err.Error())
		return nil
	}
	if result.Version > record.StageVersion {
		return nil // It is sound, so it stays in the cache for those who can read it.
	}
	if !c.settings.Engines && slices.ContainsFunc(result.Manifest.Outputs, func(out manifest.Output) bool { return out.Executable }) {
		c.observer.Notice(stage, "the shared cache's result holds a program, which is fetched only with cache.engines = true")
		return nil
	}
	objects := result.Objects()
	if len(objects) > Transfers {
		c.observer.Started(stage, "fetching from the shared cache")
	}
	if !c.FetchObjects(ctx, stage, objects) {
		if ctx.Err() == nil && c.Usable() {
			MarkCorrupt(c.dir.Store, name) // A stage that is not repeatable will now name other objects.
		}
		return nil
	}
	if !result.Uncopied && !c.addsUp(result) {
		c.reject(stage, name, "does not add up to its outputs")
		return nil
	}
	// Most outputs do not need the shards' records, but tracing a row back to its game does.
	whole := c.FetchShards(ctx, stage, result.Shards)
	if ctx.Err() != nil || result.FromShards && !whole || c.dir.Store.WriteFile(name, encoded) != nil {
		return nil
	}
	return result
}

// readEntry decodes a result that anybody may have written, and checks it against the stage's own declaration.
func (c *Cache) readEntry(data []byte, draft *manifest.Manifest, result *record.Stage) error {
	if rawjson.Unmarshal(data, result) != nil || result.Manifest == nil || result.Manifest.Key != draft.Key || result.Uncopied && !result.FromShards {
		return errors.New("it is not the result of this stage")
	}
	m := result.Manifest
	if outside := workspace.StrayPath(m); outside != "" {
		return fmt.Errorf("it names %q, which is outside the workspace", outside)
	}
	for _, out := range m.Outputs {
		if path, ok := workspace.PathOf(out.Name, draft.Declared...); !ok || path != "" && fspath.Within(c.dir.Abs(path), c.dir.StoreDir()) {
			return fmt.Errorf("the stage has no output %q", out.Name)
		}
	}
	for _, declared := range draft.Declared {
		if _, listed := m.Output(declared.Name); !listed && !declared.Folder {
			return fmt.Errorf("it lacks the output %q", declared.Name)
		}
	}
	return nil
}

// fetchAll fetches each of a list once, and reports whether all came. It goes on
// after a gap, since the shards that are whole need not be computed.
func (c *Cache) fetchAll(stage, unit string, ids []digest.Digest, fetch func(digest.Digest) bool) bool {
	ids = slices.Compact(slices.SortedFunc(slices.Values(ids), digest.Compare))
	var mutex sync.Mutex
	var fetched int64
	InParallel(ids, func(id digest.Digest) {
		if fetch(id) {
			mutex.Lock()
			defer mutex.Unlock()
			fetched++
			c.observer.Progress(stage, unit, fetched, int64(len(ids)))
		}
	})
	return fetched == int64(len(ids))
}

// fetchObject does not ask twice for an object that was damaged, as a stage and then its shard would.
func (c *Cache) fetchObject(ctx context.Context, stage string, sum digest.Digest) bool {
	name := store.Name(store.Objects, sum)
	if _, damaged := c.rejected.Load(name); damaged {
		return c.dir.Store.HasObject(sum)
	}
	return c.dir.Store.HasObject(sum) || c.fetchFile(ctx, stage, name)
}

// InParallel acts on as many items at once as a stage may have requests under way.
func InParallel[T any](items []T, act func(T)) {
	var group errgroup.Group
	group.SetLimit(Transfers)
	for _, item := range items {
		group.Go(func() error {
			act(item)
			return nil
		})
	}
	_ = group.Wait()
}

// addsUp reads every output from its pieces, so that the store never takes in a result that it cannot restore.
func (c *Cache) addsUp(result *record.Stage) bool {
	return !slices.ContainsFunc(result.Manifest.Outputs, func(out manifest.Output) bool {
		sum := digest.NewWriter()
		size, err := io.Copy(sum, record.NewReader(c.dir.Store, result.Pieces[out.Name]))
		return err != nil || size != out.Size || sum.Sum() != out.Digest
	})
}

// FetchShards reports whether the store now has all the shards.
func (c *Cache) FetchShards(ctx context.Context, stage string, keys []digest.Digest) bool {
	return c.fetchAll(stage, "shards", keys, func(key digest.Digest) bool {
		return record.WholeShard(c.dir.Store, key) != nil || c.FetchShard(ctx, stage, key) != nil
	})
}

// FetchShard is FetchStage for a shard.
func (c *Cache) FetchShard(ctx context.Context, stage string, key digest.Digest) *record.Shard {
	name := store.Name(store.Shards, key)
	encoded, data, ok := c.Download(ctx, stage, name)
	if !ok {
		return nil
	}
	result := new(record.Shard)
	if json.Unmarshal(data, result) != nil || result.Work.Key != key {
		c.reject(stage, name, "is not the result of this shard")
		return nil
	}
	for _, blob := range []recipe.Blob{result.Out, result.Side} {
		ok = ok && c.fetchObject(ctx, stage, blob.Digest)
		if ok {
			data, err := c.dir.Store.Object(blob.Digest, nil)
			ok = err == nil && int64(len(data)) == blob.Size
		}
	}
	if !ok && ctx.Err() == nil && c.Usable() {
		MarkCorrupt(c.dir.Store, name)
	}
	if !ok || c.dir.Store.WriteFile(name, encoded) != nil {
		return nil
	}
	return result
}

// List returns the digests that name the files in a folder of the cache.
func (c *Cache) List(folder string) map[digest.Digest]bool {
	if !c.Usable() {
		return nil
	}
	sizes, err := c.backend.List(c.ctx, cachePrefix+folder)
	if err != nil {
		c.lose(c.ctx, err)
	}
	found := map[digest.Digest]bool{}
	for name := range sizes {
		if sum, err := digest.Parse(path.Base(name)); err == nil {
			found[sum] = true
		}
	}
	return found
}

// FetchTopic takes the segments of answers in a topic's folder that the store lacks, and reports whether there were any.
func (c *Cache) FetchTopic(stage, folder string) bool {
	var fetched atomic.Bool
	InParallel(digest.SortedKeys(c.List(folder)), func(sum digest.Digest) {
		name := folder + "/" + sum.String()
		if !c.dir.Store.Has(name) && c.fetchFile(c.ctx, stage, name) {
			fetched.Store(true)
		}
	})
	return fetched.Load()
}

// FetchObjects reports whether the store now has all the objects.
func (c *Cache) FetchObjects(ctx context.Context, stage string, objects []digest.Digest) bool {
	return c.fetchAll(stage, "files", objects, func(sum digest.Digest) bool { return c.fetchObject(ctx, stage, sum) })
}
