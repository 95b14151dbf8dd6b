package artifacts

// This file takes results from the shared cache into the store. Nothing that
// goes wrong here fails a build: what cannot be fetched is computed.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/remote"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
	"github.com/kingmaker/kingmaker/manifest"
)

// Cache holds the keys of the table [cache].
type Cache = remote.Settings

const (
	// cachePrefix is the version of the cache's layout, which is the store's below it.
	cachePrefix = "v1/"
	// laterFolder has an empty file for each stage's result that is not the first release's.
	laterFolder = "later"
	// transfers is how many requests a stage has under way.
	transfers = 16
	// mostWarnings is how many damaged files a run names.
	mostWarnings = 3
)

// sharedCache is a run's link to the cache, which is opened when a result is first missed.
type sharedCache struct {
	once    sync.Once
	backend remote.Backend
	// lost is set by the first failure, after which the run asks no more.
	lost     atomic.Bool
	warnings atomic.Int32
	// rejected holds the names of the files that this run found damaged.
	rejected sync.Map

	surveyed     sync.Once
	firstRelease map[string][]digest.Digest
}

// sharing reports whether the cache can be asked. A build that is set aside is meant to compute.
func (s *session) sharing() bool {
	if s.workspace.Cache.Remote == "" || s.store.ReadOnly || s.workspace.aside != "" {
		return false
	}
	s.shared.once.Do(func() {
		var err error
		if s.shared.backend, err = remote.Open(s.workspace.Cache, s.workspace.Root); err != nil {
			s.loseCache(s.ctx, err)
		}
	})
	return !s.shared.lost.Load()
}

func (s *session) loseCache(ctx context.Context, err error) {
	if ctx.Err() == nil && !s.shared.lost.Swap(true) {
		s.observer.Notice("", fmt.Sprintf("warning: building without the shared cache %s: %v", s.workspace.Cache.Remote, err))
	}
}

func spoiltName(name string) string { return store.Spoilt + "/" + url.QueryEscape(name) }

// spoil notes that the cache's file of that name is bad or has been made anew, so that the next push replaces it.
func (s *session) spoil(name string) { _ = s.store.WriteFile(spoiltName(name)) }

// reject spoils a file, and tells the user why.
func (s *session) reject(stage, name, why string) {
	s.spoil(name)
	if _, again := s.shared.rejected.LoadOrStore(name, true); !again && s.shared.warnings.Add(1) <= mostWarnings {
		s.observer.Notice(stage, fmt.Sprintf("warning: the shared cache's %s %s, so it is not used; `kingmaker push` will replace it", name, why))
	}
}

// download returns one of the cache's files, as it is and as its content, if it is there and whole.
func (s *session) download(ctx context.Context, stage, name string) (sealed, data []byte, ok bool) {
	if !s.sharing() {
		return nil, nil, false
	}
	sealed, err := s.shared.backend.Get(ctx, cachePrefix+name)
	if err != nil {
		if !errors.Is(err, remote.ErrNotFound) {
			s.loseCache(ctx, err)
		}
		return nil, nil, false
	}
	data, ok = store.Unseal(name, sealed)
	if !ok {
		s.reject(stage, name, "is corrupt or truncated")
	}
	return sealed, data, ok
}

// fetchFile copies a file to the store. If the store cannot take it, computing will say why.
func (s *session) fetchFile(ctx context.Context, stage, name string) bool {
	sealed, _, ok := s.download(ctx, stage, name)
	return ok && s.store.WriteFile(name, sealed) == nil
}

// fetchStage returns the cache's result for a draft, with all that it needs now in the store, or nil.
func (n *node) fetchStage(ctx context.Context, draft *manifest.Manifest) *stageResult {
	if n.stage.Private || n.stage.Engine != nil && !n.session.workspace.Cache.Engines {
		return nil
	}
	name := store.Name(store.Stages, draft.Key)
	sealed, data, ok := n.session.download(ctx, n.stage.Name, name)
	if !ok {
		return nil
	}
	result := new(stageResult)
	if err := n.readEntry(data, draft, result); err != nil {
		n.session.reject(n.stage.Name, name, "is refused: "+err.Error())
		return nil
	}
	if n.outgrown(result) {
		return nil
	}
	if !n.session.workspace.Cache.Engines && slices.ContainsFunc(result.Manifest.Outputs, func(out manifest.Output) bool { return out.Executable }) {
		n.session.observer.Notice(n.stage.Name, "the shared cache's result holds a program, which is fetched only with cache.engines = true")
		return nil
	}
	objects := result.Objects()
	if len(objects) > transfers {
		n.session.observer.Started(n.stage.Name, "fetching from the shared cache")
	}
	if !n.fetchAll("files", objects, func(sum digest.Digest) bool { return n.fetchObject(ctx, sum) }) {
		if ctx.Err() == nil && n.session.sharing() {
			n.session.spoil(name) // A stage that is not repeatable will now name other objects.
		}
		return nil
	}
	if !result.Uncopied && !n.session.addsUp(result) {
		n.session.reject(n.stage.Name, name, "does not add up to its outputs")
		return nil
	}
	// Most outputs do not need the shards' records, but tracing a row back to its game does.
	whole := n.fetchShards(ctx, result.Shards)
	if ctx.Err() != nil || result.FromShards && !whole || n.session.store.WriteFile(name, sealed) != nil {
		return nil
	}
	n.outcome.Reason += "; from the shared cache"
	return result
}

// readEntry decodes a result that anybody may have written, and checks it against the stage's own declaration.
func (n *node) readEntry(data []byte, draft *manifest.Manifest, result *stageResult) error {
	if rawjson.Unmarshal(data, result) != nil || result.Manifest == nil || result.Manifest.Key != draft.Key || result.Uncopied && !result.FromShards {
		return errors.New("it is not the result of this stage")
	}
	m := result.Manifest
	if outside := strayPath(m); outside != "" {
		return fmt.Errorf("it names %q, which is outside the workspace", outside)
	}
	for _, out := range m.Outputs {
		if path, ok := workspace.PathOf(out.Name, draft.Declared...); !ok || path != "" && within(n.session.workspace.Abs(path), n.session.workspace.storeDir()) {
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

// strayPath returns an output's name or path that could lead out of the workspace on any system, or "".
func strayPath(m *manifest.Manifest) string {
	var paths []string
	for _, out := range m.Outputs {
		if !fs.ValidPath(strings.ToValidUTF8(out.Name, "?")) {
			return out.Name
		}
		paths = append(paths, out.Name, out.Path)
	}
	for _, out := range m.Declared {
		paths = append(paths, out.Path)
	}
	for _, name := range paths {
		if name != "" && (!filepath.IsLocal(name) || !filepath.IsLocal(strings.ReplaceAll(name, `\`, "/"))) {
			return name
		}
	}
	return ""
}

// fetchAll fetches each of a list once, and reports whether all came. It goes on
// after a gap, since the shards that are whole need not be computed.
func (n *node) fetchAll(unit string, ids []digest.Digest, fetch func(digest.Digest) bool) bool {
	ids = slices.Compact(slices.SortedFunc(slices.Values(ids), compareDigests))
	var mutex sync.Mutex
	var fetched int64
	inParallel(ids, func(id digest.Digest) {
		if fetch(id) {
			mutex.Lock()
			defer mutex.Unlock()
			fetched++
			n.session.observer.Progress(n.stage.Name, unit, fetched, int64(len(ids)))
		}
	})
	return fetched == int64(len(ids))
}

// fetchObject does not ask twice for an object that was damaged, as a stage and then its shard would.
func (n *node) fetchObject(ctx context.Context, sum digest.Digest) bool {
	name := store.Name(store.Objects, sum)
	if _, damaged := n.session.shared.rejected.Load(name); damaged {
		return n.session.store.HasObject(sum)
	}
	return n.session.store.HasObject(sum) || n.session.fetchFile(ctx, n.stage.Name, name)
}

func inParallel[T any](items []T, act func(T)) {
	var group errgroup.Group
	group.SetLimit(transfers)
	for _, item := range items {
		group.Go(func() error {
			act(item)
			return nil
		})
	}
	_ = group.Wait()
}

// addsUp reads every output from its pieces, so that the store never takes in a result that it cannot restore.
func (s *session) addsUp(result *stageResult) bool {
	return !slices.ContainsFunc(result.Manifest.Outputs, func(out manifest.Output) bool {
		sum := digest.NewWriter()
		size, err := io.Copy(sum, record.NewReader(s.store, result.Pieces[out.Name]))
		return err != nil || size != out.Size || sum.Sum() != out.Digest
	})
}

func (n *node) fetchShards(ctx context.Context, keys []digest.Digest) bool {
	return n.fetchAll("shards", keys, func(key digest.Digest) bool { return n.session.wholeShard(key) != nil || n.fetchShard(ctx, key) != nil })
}

// fetchShard is fetchStage for a shard.
func (n *node) fetchShard(ctx context.Context, key digest.Digest) *shardResult {
	name := store.Name(store.Shards, key)
	sealed, data, ok := n.session.download(ctx, n.stage.Name, name)
	if !ok {
		return nil
	}
	result := new(shardResult)
	if json.Unmarshal(data, result) != nil || result.Work.Key != key {
		n.session.reject(n.stage.Name, name, "is not the result of this shard")
		return nil
	}
	for _, blob := range []recipe.Blob{result.Out, result.Side} {
		ok = ok && n.fetchObject(ctx, blob.Digest)
		if ok {
			data, err := n.session.store.Object(blob.Digest, nil)
			ok = err == nil && int64(len(data)) == blob.Size
		}
	}
	if !ok && ctx.Err() == nil && n.session.sharing() {
		n.session.spoil(name)
	}
	if !ok || n.session.store.WriteFile(name, sealed) != nil {
		return nil
	}
	return result
}

// fetchTopic takes the cache's answers on a topic of which the store knows nothing.
func (j *job) fetchTopic(folder string) {
	if len(j.session.store.List(folder)) > 0 || !j.session.sharing() {
		return
	}
	sizes, err := j.session.shared.backend.List(j.session.ctx, cachePrefix+folder)
	if err != nil {
		j.session.loseCache(j.session.ctx, err)
	}
	var segments []string
	for name := range sizes {
		if sum, err := digest.Parse(path.Base(name)); err == nil {
			segments = append(segments, folder+"/"+sum.String())
		}
	}
	inParallel(segments, func(name string) { j.session.fetchFile(j.session.ctx, j.node.stage.Name, name) })
}

// fetchingExecutor passes on to another only the shards that the cache lacks.
type fetchingExecutor struct{ next executor }

func (e fetchingExecutor) ahead() int { return e.next.ahead() + transfers }

func (e fetchingExecutor) run(ctx context.Context, b *batch, tasks <-chan *task) {
	// Requests overlap, but the next executor gets its shards in order, as the recipe will use them.
	type request struct {
		task    *task
		fetched chan *shardResult
	}
	requests, missed := make(chan request, transfers), make(chan *task)
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { e.next.run(ctx, b, missed) })
	group.Go(func() {
		defer close(missed)
		for r := range requests {
			if result := <-r.fetched; result == nil || !b.reuse(r.task, result) {
				select {
				case missed <- r.task:
				case <-ctx.Done():
					b.finish(r.task, nil, ctx.Err())
				}
			}
		}
	})
	defer close(requests)
	for t := range tasks {
		r := request{t, make(chan *shardResult, 1)}
		requests <- r
		group.Go(func() {
			if t.work.Key != t.key { // It is being done again on purpose.
				r.fetched <- nil
				return
			}
			key, result := b.lookUp(t.Task, t.key, func(key digest.Digest) *shardResult { return b.job.node.fetchShard(ctx, key) })
			t.key, t.work.Key = key, key
			r.fetched <- result
		})
	}
}
