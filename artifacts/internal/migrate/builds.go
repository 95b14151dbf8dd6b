package migrate

// This file finds the builds that earlier releases left in the store and in the shared cache.

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/sharedcache"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// donePrefix begins the name of the mark that a build has been taken over.
const donePrefix = store.Verdicts + "/upgraded-"

// An oldBuild is what is remembered of a stage's record, so that each is read only once.
type oldBuild struct {
	Key     digest.Digest
	Version int
	Recipe  string
	Inputs  []digest.Digest
}

// A Survey holds the builds for one run. The zero Survey has not looked yet.
type Survey struct {
	local, shared             sync.Once
	localBuilds, sharedBuilds []oldBuild
}

// builds lists those of a recipe, the store's first.
func (s *Stage) builds(ctx context.Context, recipe string) []oldBuild {
	v := s.Survey
	v.local.Do(func() { v.localBuilds = s.describe(ctx, record.StageKeys(s.Store)) })
	builds := slices.Clone(v.localBuilds)
	if s.Cache.Usable() {
		v.shared.Do(func() {
			keys := s.Cache.List(store.Stages)
			for key := range s.Cache.List(sharedcache.CurrentFolder) {
				delete(keys, key)
			}
			for _, build := range v.localBuilds {
				delete(keys, build.Key)
			}
			v.sharedBuilds = s.describe(ctx, digest.SortedKeys(keys))
		})
		builds = append(builds, v.sharedBuilds...)
	}
	return slices.DeleteFunc(builds, func(build oldBuild) bool { return build.Recipe != recipe })
}

// describe returns the builds, among the records with those keys, that are an earlier release's.
func (s *Stage) describe(ctx context.Context, keys []digest.Digest) (builds []oldBuild) {
	memos := answers.NewCache(s.Store).Memos("earlier releases")
	memo := memos.Open("builds", nil)
	sharedcache.InParallel(keys, func(key digest.Digest) {
		if _, known := memo.Get(key.String()); known {
			return
		}
		switch stage := s.load(ctx, key); {
		case stage == nil:
		case stage.Version >= record.StageVersion:
			memo.Put(key.String(), "")
		default:
			build := oldBuild{Key: key, Version: stage.Version, Recipe: stage.Manifest.Code.Package}
			for _, in := range stage.Manifest.Inputs {
				build.Inputs = append(build.Inputs, in.Content())
			}
			memo.Put(key.String(), string(encode(build)))
		}
	})
	_ = memos.Save() // Forgetting is always allowed.
	for _, key := range keys {
		var build oldBuild
		if text, _ := memo.Get(key.String()); decode([]byte(text), &build) {
			builds = append(builds, build)
		}
	}
	return builds
}

// load returns a build's record, or nil.
func (s *Stage) load(ctx context.Context, key digest.Digest) *record.Stage {
	if stage := record.LoadStage(s.Store, key); stage != nil {
		return stage
	}
	var stage record.Stage
	_, data, ok := s.Cache.Download(ctx, s.Name, store.Name(store.Stages, key))
	if !ok || json.Unmarshal(data, &stage) != nil || stage.Manifest == nil || stage.Manifest.Key != key {
		return nil
	}
	return &stage
}
