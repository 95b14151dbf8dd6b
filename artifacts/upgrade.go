package artifacts

// This file takes over engine time from the first release, whose shards had its code in their keys.

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/sharedcache"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// firstReleaseResults lists the first release's results of the stage's recipe: those
// of the stage's own builds, latest first, and then those in the shared cache.
func (n *node) firstReleaseResults(ctx context.Context) (results []*record.Stage) {
	seen := map[digest.Digest]bool{}
	add := func(key digest.Digest) {
		if !seen[key] {
			seen[key] = true
			if r := record.LoadStage(n.session.Store, key); r != nil && r.Version == 0 && r.Manifest.Code.Package == n.stage.Recipe.Package {
				results = append(results, r)
			}
		}
	}
	if previous := n.outcome.Previous; previous != nil {
		add(previous.Key)
	}
	for build := range n.session.history(n.stage.Name) {
		add(build.Manifest.Key)
	}
	if n.stage.Private || !n.session.cache.Usable() {
		return results
	}
	for _, key := range n.session.firstReleaseInCache(ctx)[n.stage.Recipe.Package] {
		_, data, ok := n.session.cache.Download(ctx, n.stage.Name, store.Name(store.Stages, key))
		if r := new(record.Stage); ok && !seen[key] && json.Unmarshal(data, r) == nil && r.Manifest != nil && r.Manifest.Key == key {
			results = append(results, r)
		}
	}
	return results
}

// firstReleaseInCache lists the keys of the first release's results in the shared cache, by recipe.
// Which recipe made each is remembered, so a workspace downloads all of them only once.
func (s *session) firstReleaseInCache(ctx context.Context) map[string][]digest.Digest {
	s.surveyed.Do(func() {
		s.firstRelease = map[string][]digest.Digest{}
		keys := s.cache.List(store.Stages)
		for key := range s.cache.List(sharedcache.LaterFolder) {
			delete(keys, key)
		}
		memos := answers.NewBook(s.Store).Memos("first release")
		recipes := memos.Open("recipes", nil)
		sharedcache.InParallel(digest.SortedKeys(keys), func(key digest.Digest) {
			if _, known := recipes.Get(key.String()); known {
				return
			}
			var r record.Stage
			if _, data, ok := s.cache.Download(ctx, "", store.Name(store.Stages, key)); ok && json.Unmarshal(data, &r) == nil && r.Manifest != nil && r.Version == 0 {
				recipes.Put(key.String(), r.Manifest.Code.Package)
			}
		})
		_ = memos.Save() // Forgetting is always allowed.
		for _, key := range digest.SortedKeys(keys) {
			pkg, _ := recipes.Get(key.String())
			s.firstRelease[pkg] = append(s.firstRelease[pkg], key)
		}
	})
	return s.firstRelease
}

// upgradedPrefix begins the name of the record that a batch has taken over a build.
const upgradedPrefix = store.Verdicts + "/upgraded-"

// upgrade hands the recipe each of the first release's builds that this batch has not taken over yet.
func (b *batch) upgrade(ctx context.Context) error {
	if b.EngineTime == nil || b.EngineTime.Upgrade == nil || b.EngineTime.Version != 0 {
		return nil
	}
	if b.job.replay != nil || b.job.node.stage.Force || b.job.session.Aside != "" {
		return nil
	}
	s := b.job.session.Store
	for _, result := range b.job.node.firstReleaseResults(ctx) {
		// What is observed is left out, so that a program which is replaced behind its wrapper gets none of them.
		done := upgradedPrefix + digest.OfString(fmt.Sprint(result.Manifest.Key, asFirstRelease(b.job.manifest.Inputs, b.Uses))).String()
		if s.Has(done) {
			continue
		}
		first := &firstRelease{ctx: ctx, batch: b, result: result}
		if err := b.EngineTime.Upgrade(first); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if first.kept > 0 && (b.job.session.cache == nil || b.job.session.cache.Usable()) {
			if err := s.WriteFile(done); err != nil {
				return err
			}
		}
	}
	return nil
}

// firstRelease implements recipe.FirstRelease.
type firstRelease struct {
	ctx    context.Context
	batch  *batch
	result *record.Stage
	kept   int
}

// asFirstRelease returns the text by which files entered that release's keys. It observed none.
func asFirstRelease(inputs []manifest.Input, roles []string) string {
	var text strings.Builder
	for _, role := range roles {
		for _, in := range inputs {
			if in.Role == role && !in.Observed {
				fmt.Fprintf(&text, "file %q %q %s\n", in.Role, in.Name, in.Content())
			}
		}
	}
	return text.String()
}

func (f *firstRelease) Shards() (shards []recipe.StoredShard) {
	b := f.batch
	if asFirstRelease(f.result.Manifest.Inputs, b.Uses) != asFirstRelease(b.job.manifest.Inputs, b.Uses) {
		return nil
	}
	n := b.job.node
	if n.session.cache.Usable() {
		n.session.cache.FetchShards(f.ctx, n.stage.Name, f.result.Shards)
	}
	var inputs []digest.Digest
	for _, key := range f.result.Shards {
		if result := record.WholeShard(n.session.Store, key); result != nil && slices.Equal(result.Work.Uses, b.Uses) {
			shards = append(shards, result.Stored())
			if len(result.Work.Inputs) > 0 {
				inputs = append(inputs, result.Work.Inputs[0].Digest)
			}
		}
	}
	if n.session.cache.Usable() { // Rescoring needs the games as that release stored them.
		n.session.cache.FetchObjects(f.ctx, n.stage.Name, inputs)
	}
	return shards
}

func (f *firstRelease) Memo(topic string, uses ...string) recipe.Memo {
	j := f.batch.job
	id := answers.TopicID(f.result.Manifest.Code.Digest.String(), topic, asFirstRelease(j.manifest.Inputs, uses))
	book := answers.NewBook(j.session.Store)
	book.Fetch = j.book.Fetch
	return book.Read(id)
}

func (f *firstRelease) Keep(task recipe.Task, made recipe.Shard) error {
	b, m := f.batch, f.result.Manifest
	s := b.job.session
	work, err := b.workOf(task, b.keyOf(task))
	f.kept++
	if err != nil || record.WholeShard(s.Store, work.Key) != nil {
		return err
	}
	work.Code, work.Kingmaker = m.Code.Digest, m.Kingmaker
	result := &record.Shard{
		Work: work, Out: recipe.Inline(made.Out), Side: recipe.Inline(made.Side), Rows: made.Rows, Counts: made.Counts,
		Seconds: m.Seconds / float64(max(m.Shards, 1)),
	}
	for _, blob := range []recipe.Blob{result.Out, result.Side} {
		if err := s.Store.PutObject(blob.Digest, blob.Data, true); err != nil {
			return err
		}
	}
	err = s.Store.PutRecord(store.Name(store.Shards, work.Key), result)
	if err == nil {
		b.job.packer.add(work.Key, result)
	}
	return err
}
