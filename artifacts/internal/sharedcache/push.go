package sharedcache

// This file uploads results to the shared cache.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/remote"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
)

// Pushed says what Push did.
type Pushed struct {
	// Results counts the results of stages that the cache now holds from this workspace.
	Results int `json:"results"`
	// Files and Bytes were uploaded. Repaired counts those of the files that replaced a damaged one.
	Files    int   `json:"files"`
	Bytes    int64 `json:"bytes"`
	Repaired int   `json:"repaired"`
	// Skipped says, for each result that was not shared, its stage and why.
	Skipped []string `json:"skipped,omitempty"`
}

// A Screen keeps secrets out of the cache.
type Screen interface {
	// Refusal says why a result must not be shared, or is "".
	Refusal(*record.Stage) string
	// Clean hides any secrets in one of a result's shards, and reports whether it may have changed it.
	Clean(*record.Stage, *record.Shard) bool
}

// pushLabel stands where the Observer expects a stage.
const pushLabel = "push"

// A push is one run of Push.
type push struct {
	*Cache
	screen Screen
	verify bool
	// held has the size of each file in the cache.
	held map[string]int64
	// marks names the files for CurrentFolder.
	marks []string
	// overwrite holds the shards of results that were made anew, and replaced the notes to that effect that no upload clears.
	overwrite map[string]bool
	replaced  []string

	mutex       sync.Mutex
	report      Pushed
	done, total int64
	// damaged holds the objects that turned out to be unfit to send.
	damaged map[string]bool
}

// An upload is a file of the store, with the objects that it names.
type upload struct {
	name    string
	objects []digest.Digest
	stage   string
	// clean, if set, is the record to send in place of the store's, which may hold secrets.
	clean *record.Shard
}

// Push uploads what the cache lacks of the results under the keys. With verify it also
// downloads what the cache has of them, and replaces what is damaged.
func (c *Cache) Push(ctx context.Context, keys []digest.Digest, screen Screen, verify bool) (Pushed, error) {
	p := &push{Cache: c, screen: screen, verify: verify, damaged: map[string]bool{}, overwrite: map[string]bool{}}
	if err := p.send(ctx, keys); err != nil {
		return p.report, fmt.Errorf("pushing to %s: %w", c.settings.Remote, err)
	}
	return p.report, nil
}

func (p *push) skip(stage, why string) {
	if text := stage + ": " + why; !slices.Contains(p.report.Skipped, text) {
		p.report.Skipped = append(p.report.Skipped, text)
	}
}

// gather lists what the results consist of: content, then shards, then stages.
func (p *push) gather(keys []digest.Digest) (content, shards, stages []upload) {
	seen := map[string]bool{}
	add := func(list *[]upload, u upload) {
		if !seen[u.name] && p.dir.Store.Has(u.name) {
			seen[u.name], *list = true, append(*list, u)
		}
	}
	addRecord := func(list *[]upload, u upload) {
		add(list, u)
		for _, sum := range u.objects {
			add(&content, upload{name: store.Name(store.Objects, sum)})
		}
	}
	for _, key := range keys {
		result := record.LoadStage(p.dir.Store, key)
		if result == nil {
			continue
		}
		if why := p.unfit(result); why != "" {
			p.skip(result.Manifest.Stage, why)
			continue
		}
		// Without a copy of the outputs there are only shards to share, from which others make them again.
		if !result.Uncopied || result.FromShards {
			addRecord(&stages, upload{name: store.Name(store.Stages, key), objects: p.objectsOf(result), stage: result.Manifest.Stage})
			if result.Version == record.StageVersion {
				p.marks = append(p.marks, store.Name(CurrentFolder, key))
			}
		} else if len(result.Shards) > 0 {
			p.report.Results++
		} else {
			p.skip(result.Manifest.Stage, "the store holds no copy of its outputs; set store = true in its table to share them")
		}
		mark := corruptMark(store.Name(store.Stages, key))
		replace := p.dir.Store.Has(mark)
		if replace && result.Uncopied && !result.FromShards {
			p.replaced = append(p.replaced, mark)
		}
		for _, key := range result.Shards {
			if shard := record.WholeShard(p.dir.Store, key); shard != nil {
				p.overwrite[store.Name(store.Shards, key)] = p.overwrite[store.Name(store.Shards, key)] || replace
				u := upload{name: store.Name(store.Shards, key), objects: shard.Objects()}
				if p.screen.Clean(result, shard) {
					// The cache may have been sent the record as it was.
					u.clean, p.overwrite[u.name] = shard, p.overwrite[u.name] || secret.HasToken(string(shard.Work.Args))
				}
				addRecord(&shards, u)
			}
		}
		for _, id := range result.Topics {
			for _, name := range p.dir.Store.List(record.TopicFolder(id)) {
				add(&content, upload{name: name})
			}
		}
	}
	return content, shards, stages
}

// objectsOf lists all that restoring a result reads.
func (p *push) objectsOf(result *record.Stage) []digest.Digest {
	if result.FromShards {
		return append(result.Objects(), result.ShardObjects(p.dir.Store)...)
	}
	return result.Objects()
}

const damagedHere = "the store has lost part of a result; build it again"

// unfit says why a result cannot be shared, or is "".
func (p *push) unfit(result *record.Stage) string {
	if result.Private {
		return "it suits only this machine"
	}
	if why := p.screen.Refusal(result); why != "" {
		return why
	}
	if outside := workspace.StrayPath(result.Manifest); outside != "" {
		return outside + " is outside the workspace"
	}
	if slices.ContainsFunc(p.objectsOf(result), func(sum digest.Digest) bool { return !p.dir.Store.HasObject(sum) }) {
		return damagedHere
	}
	return ""
}

// send uploads records after all that they name, so that wherever it stops, the cache promises nothing that it lacks.
func (p *push) send(ctx context.Context, keys []digest.Digest) (err error) {
	if p.backend, err = remote.Open(p.settings, p.dir.Root); err != nil {
		return err
	}
	if p.held, err = p.backend.List(ctx, path.Clean(cachePrefix)); err != nil {
		return err
	}
	content, shards, stages := p.gather(keys)
	p.total, p.report.Results = int64(len(content)+len(shards)+len(stages)), p.report.Results+len(stages)
	p.observer.Started(pushLabel, "to "+p.settings.Remote)
	InParallel(p.marks, func(name string) {
		if _, held := p.held[cachePrefix+name]; !held {
			_ = p.backend.Put(ctx, cachePrefix+name, nil) // Without it, others download the result to learn the same.
		}
	})
	for _, uploads := range [][]upload{content, shards, stages} {
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(Transfers)
		for _, u := range uploads {
			if groupCtx.Err() == nil {
				group.Go(func() error { return p.sendOne(groupCtx, u) })
			}
		}
		if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
			return err
		}
	}
	for _, name := range p.replaced {
		p.dir.Store.Remove(name)
	}
	return nil
}

func (p *push) sendOne(ctx context.Context, u upload) error {
	_, held := p.held[cachePrefix+u.name]
	var encoded []byte
	good, err := p.isGood(ctx, u.name)
	if err == nil && !good {
		encoded, err = p.encoded(u)
		if err == nil {
			err = p.backend.Put(ctx, cachePrefix+u.name, encoded)
		}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case errors.Is(err, store.ErrDamaged):
		p.damaged[u.name] = true
		if u.stage != "" {
			p.report.Results--
			p.skip(u.stage, damagedHere)
		}
	case err != nil:
		return err
	case !good:
		p.dir.Store.Remove(corruptMark(u.name))
		p.report.Files, p.report.Bytes = p.report.Files+1, p.report.Bytes+int64(len(encoded))
		if held {
			p.report.Repaired++
		}
	}
	p.done++
	p.observer.Progress(pushLabel, "files", p.done, p.total)
	return nil
}

// encoded returns a file to send, unless it or an object that it names is damaged here.
func (p *push) encoded(u upload) ([]byte, error) {
	p.mutex.Lock()
	broken := slices.ContainsFunc(u.objects, func(sum digest.Digest) bool { return p.damaged[store.Name(store.Objects, sum)] })
	p.mutex.Unlock()
	if broken {
		return nil, store.ErrDamaged
	}
	if u.clean != nil {
		return store.EncodeRecord(u.clean)
	}
	return p.dir.Store.Encoded(u.name)
}

// isGood reports whether the cache has the file, and there is no sign that it is damaged.
func (p *push) isGood(ctx context.Context, name string) (bool, error) {
	size, held := p.held[cachePrefix+name]
	if !held || p.overwrite[name] || p.dir.Store.Has(corruptMark(name)) {
		return false, nil
	}
	// Records for one key differ in their times, so only an object's size is a sign.
	info, err := os.Stat(p.dir.Store.Path(name))
	if suspect := strings.HasPrefix(name, store.Objects) && err == nil && info.Size() != size; !suspect && !p.verify {
		return true, nil
	}
	encoded, err := p.backend.Get(ctx, cachePrefix+name)
	if err != nil && !errors.Is(err, remote.ErrNotFound) {
		return false, err
	}
	_, whole := store.Decode(name, encoded)
	return whole, nil
}
