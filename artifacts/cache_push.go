package artifacts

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

	"github.com/kingmaker/kingmaker/artifacts/internal/migrate"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/remote"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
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

// pushLabel stands where the Observer expects a stage.
const pushLabel = "push"

// A push is one run of Push.
type push struct {
	session *session
	backend remote.Backend
	verify  bool
	// held has the size of each file in the cache.
	held map[string]int64
	// marks names the files for laterFolder.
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

// Push uploads what the cache lacks of the graph's present results, or with a
// nil graph of every result in the store. With verify it also downloads what the
// cache has of them, and replaces what is damaged.
func (w *Workspace) Push(ctx context.Context, g *Graph, verify bool) (Pushed, error) {
	s, err := w.join(ctx)
	if err != nil {
		return Pushed{}, err
	}
	defer s.close()
	p := &push{session: s, verify: verify, damaged: map[string]bool{}, overwrite: map[string]bool{}}
	keys, err := p.keys(ctx, g)
	if err != nil {
		return Pushed{}, err
	}
	if err := p.send(ctx, keys); err != nil {
		return p.report, fmt.Errorf("pushing to %s: %w", w.Cache.Remote, err)
	}
	slices.Sort(p.report.Skipped)
	return p.report, nil
}

func (p *push) skip(stage, why string) {
	if text := stage + ": " + why; !slices.Contains(p.report.Skipped, text) {
		p.report.Skipped = append(p.report.Skipped, text)
	}
}

func (p *push) keys(ctx context.Context, g *Graph) (keys []digest.Digest, err error) {
	if g == nil {
		for _, folder := range p.session.store.List(store.Stages) {
			for _, name := range p.session.store.List(folder) {
				if key, err := digest.Parse(path.Base(name)); err == nil {
					keys = append(keys, key)
				}
			}
		}
		return keys, nil
	}
	outcomes, err := p.session.workspace.Status(ctx, g)
	for _, outcome := range outcomes {
		if outcome.Manifest == nil || p.session.stageResult(outcome.Manifest.Key) == nil {
			p.skip(outcome.Name, "the store has no result for its present inputs; build it first")
		} else {
			keys = append(keys, outcome.Manifest.Key)
		}
	}
	return keys, err
}

// gather lists what the results consist of: content, then shards, then stages.
func (p *push) gather(keys []digest.Digest) (content, shards, stages []upload) {
	seen := map[string]bool{}
	add := func(list *[]upload, u upload) {
		if !seen[u.name] && p.session.store.Has(u.name) {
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
		result := p.session.stageResult(key)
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
			if result.Version > 0 {
				p.marks = append(p.marks, store.Name(laterFolder, key))
			}
		} else if len(result.Shards) > 0 {
			p.report.Results++
		} else {
			p.skip(result.Manifest.Stage, "the store holds no copy of its outputs; set store = true in its table to share them")
		}
		spoilt := spoiltName(store.Name(store.Stages, key))
		replace := p.session.store.Has(spoilt)
		if replace && result.Uncopied && !result.FromShards {
			p.replaced = append(p.replaced, spoilt)
		}
		for _, key := range result.Shards {
			if shard := p.session.wholeShard(key); shard != nil {
				p.overwrite[store.Name(store.Shards, key)] = p.overwrite[store.Name(store.Shards, key)] || replace
				u := upload{name: store.Name(store.Shards, key), objects: shard.Objects()}
				if migrate.MayHoldSecrets(result) {
					shard.Work.Args = migrate.WithoutSecrets(shard.Work.Args, p.session.workspace.Secret)
					// The cache may have been sent the record as it was.
					u.clean, p.overwrite[u.name] = shard, p.overwrite[u.name] || secret.HasToken(string(shard.Work.Args))
				}
				addRecord(&shards, u)
			}
		}
		for _, id := range result.Topics {
			for _, name := range p.session.store.List(topicFolder(id)) {
				add(&content, upload{name: name})
			}
		}
	}
	return content, shards, stages
}

// objectsOf lists all that restoring a result reads. The zero digest stands for a shard that is lost.
func (p *push) objectsOf(result *stageResult) []digest.Digest {
	objects := result.Objects()
	for _, key := range result.Shards {
		if !result.FromShards {
			break
		} else if shard := p.session.shardResult(key); shard != nil {
			objects = append(objects, shard.Objects()...)
		} else {
			objects = append(objects, digest.Digest{})
		}
	}
	return objects
}

const damagedHere = "the store has lost part of a result; build it again"

// unfit says why a result cannot be shared, or is "".
func (p *push) unfit(result *stageResult) string {
	if result.Private {
		return "it suits only this machine"
	}
	if migrate.MayHoldSecrets(result) && migrate.ShowsSecrets(result.Manifest, p.session.workspace.Secret) {
		return "an earlier release recorded the values of secrets or variables with it; build it again, which repeats no game or training"
	}
	if outside := strayPath(result.Manifest); outside != "" {
		return outside + " is outside the workspace"
	}
	if slices.ContainsFunc(p.objectsOf(result), func(sum digest.Digest) bool { return !p.session.store.HasObject(sum) }) {
		return damagedHere
	}
	return ""
}

// send uploads records after all that they name, so that wherever it stops, the cache promises nothing that it lacks.
func (p *push) send(ctx context.Context, keys []digest.Digest) (err error) {
	if p.backend, err = remote.Open(p.session.workspace.Cache, p.session.workspace.Root); err != nil {
		return err
	}
	if p.held, err = p.backend.List(ctx, path.Clean(cachePrefix)); err != nil {
		return err
	}
	content, shards, stages := p.gather(keys)
	p.total, p.report.Results = int64(len(content)+len(shards)+len(stages)), p.report.Results+len(stages)
	p.session.observer.Started(pushLabel, "to "+p.session.workspace.Cache.Remote)
	inParallel(p.marks, func(name string) {
		if _, held := p.held[cachePrefix+name]; !held {
			_ = p.backend.Put(ctx, cachePrefix+name, nil) // Without it, others download the result to learn the same.
		}
	})
	for _, uploads := range [][]upload{content, shards, stages} {
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(transfers)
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
		p.session.store.Remove(name)
	}
	return nil
}

func (p *push) sendOne(ctx context.Context, u upload) error {
	_, held := p.held[cachePrefix+u.name]
	var sealed []byte
	good, err := p.isGood(ctx, u.name)
	if err == nil && !good {
		sealed, err = p.sealed(u)
		if err == nil {
			err = p.backend.Put(ctx, cachePrefix+u.name, sealed)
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
		p.session.store.Remove(spoiltName(u.name))
		p.report.Files, p.report.Bytes = p.report.Files+1, p.report.Bytes+int64(len(sealed))
		if held {
			p.report.Repaired++
		}
	}
	p.done++
	p.session.observer.Progress(pushLabel, "files", p.done, p.total)
	return nil
}

// sealed returns a file to send, unless it or an object that it names is damaged here.
func (p *push) sealed(u upload) ([]byte, error) {
	p.mutex.Lock()
	broken := slices.ContainsFunc(u.objects, func(sum digest.Digest) bool { return p.damaged[store.Name(store.Objects, sum)] })
	p.mutex.Unlock()
	if broken {
		return nil, store.ErrDamaged
	}
	if u.clean != nil {
		return store.SealRecord(u.clean)
	}
	return p.session.store.Sealed(u.name)
}

// isGood reports whether the cache has the file, and there is no sign that it is damaged.
func (p *push) isGood(ctx context.Context, name string) (bool, error) {
	size, held := p.held[cachePrefix+name]
	if !held || p.overwrite[name] || p.session.store.Has(spoiltName(name)) {
		return false, nil
	}
	// Records for one key differ in their times, so only an object's size is a sign.
	info, err := os.Stat(p.session.store.Path(name))
	if suspect := strings.HasPrefix(name, store.Objects) && err == nil && info.Size() != size; !suspect && !p.verify {
		return true, nil
	}
	sealed, err := p.backend.Get(ctx, cachePrefix+name)
	if err != nil && !errors.Is(err, remote.ErrNotFound) {
		return false, err
	}
	_, whole := store.Unseal(name, sealed)
	return whole, nil
}
