// Package earlier finds the builds that earlier releases left in the store and in the shared cache.
package earlier

import (
	"context"
	"encoding/json"
	"path"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/sharedcache"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

const (
	// LastVersion is that of the stage records of 9378f52. Those of 3151854 have 0.
	LastVersion = 2
	// DonePrefix begins the name of the mark that a build has been taken over.
	DonePrefix = store.Verdicts + "/upgraded-"
)

// A Build is what is remembered of a stage's record, so that each is read only once.
type Build struct {
	Key     digest.Digest
	Version int
	Recipe  string
	Inputs  []digest.Digest
}

// A Survey holds the builds for one run. The zero Survey has not looked yet.
type Survey struct {
	local, shared             sync.Once
	localBuilds, sharedBuilds []Build
}

// A Source is where one stage may look.
type Source struct {
	Survey *Survey
	Store  *store.Store
	Cache  *sharedcache.Cache // or nil
	Stage  string
}

// Builds lists those of a recipe, the store's first.
func (s Source) Builds(ctx context.Context, recipe string) (builds []Build) {
	v := s.Survey
	v.local.Do(func() {
		keys := map[digest.Digest]bool{}
		for _, folder := range s.Store.List(store.Stages) {
			for _, name := range s.Store.List(folder) {
				if key, err := digest.Parse(path.Base(name)); err == nil {
					keys[key] = true
				}
			}
		}
		v.localBuilds = s.describe(ctx, keys)
	})
	all := [][]Build{v.localBuilds}
	if s.Cache != nil {
		v.shared.Do(func() {
			keys := s.Cache.List(store.Stages)
			for key := range s.Cache.List(sharedcache.CurrentFolder) {
				delete(keys, key)
			}
			for _, build := range v.localBuilds {
				delete(keys, build.Key)
			}
			v.sharedBuilds = s.describe(ctx, keys)
		})
		all = append(all, v.sharedBuilds)
	}
	for _, list := range all {
		for _, build := range list {
			if build.Recipe == recipe {
				builds = append(builds, build)
			}
		}
	}
	return builds
}

// describe returns the builds, among the records with those keys, that are an earlier release's.
func (s Source) describe(ctx context.Context, keys map[digest.Digest]bool) (builds []Build) {
	memos := answers.NewBook(s.Store).Memos("earlier releases")
	memo := memos.Open("builds", nil)
	sharedcache.InParallel(digest.SortedKeys(keys), func(key digest.Digest) {
		if _, known := memo.Get(key.String()); known {
			return
		}
		switch stage := s.Load(ctx, Build{Key: key}); {
		case stage == nil:
		case stage.Version > LastVersion:
			memo.Put(key.String(), "")
		default:
			build := Build{Key: key, Version: stage.Version, Recipe: stage.Manifest.Code.Package}
			for _, in := range stage.Manifest.Inputs {
				build.Inputs = append(build.Inputs, in.Content())
			}
			text, _ := json.Marshal(build) // It holds only text and numbers.
			memo.Put(key.String(), string(text))
		}
	})
	_ = memos.Save() // Forgetting is always allowed.
	for _, key := range digest.SortedKeys(keys) {
		var build Build
		if text, _ := memo.Get(key.String()); text != "" && json.Unmarshal([]byte(text), &build) == nil {
			builds = append(builds, build)
		}
	}
	return builds
}

// Load returns a build's record, or nil.
func (s Source) Load(ctx context.Context, build Build) *record.Stage {
	if stage := record.LoadStage(s.Store, build.Key); stage != nil || s.Cache == nil {
		return stage
	}
	var stage record.Stage
	_, data, ok := s.Cache.Download(ctx, s.Stage, store.Name(store.Stages, build.Key))
	if !ok || json.Unmarshal(data, &stage) != nil || stage.Manifest == nil || stage.Manifest.Key != build.Key {
		return nil
	}
	return &stage
}
