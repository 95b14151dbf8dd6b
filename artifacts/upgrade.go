package artifacts

// This file takes over engine time from the first release, whose shards had its code in their keys.

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// firstReleaseResults lists the first release's results of the stage's recipe: those
// of the stage's own builds, latest first, and then those in the shared cache.
func (n *node) firstReleaseResults(ctx context.Context) (results []*stageResult) {
	seen := map[digest.Digest]bool{}
	add := func(key digest.Digest) {
		if !seen[key] {
			seen[key] = true
			if r := n.session.stageResult(key); r != nil && r.Version == 0 && r.Manifest.Code.Package == n.stage.Recipe.Package {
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
	if n.stage.Private || !n.session.sharing() {
		return results
	}
	for _, key := range n.session.firstReleaseInCache(ctx)[n.stage.Recipe.Package] {
		_, data, ok := n.session.download(ctx, n.stage.Name, store.Name(store.Stages, key))
		if r := new(stageResult); ok && !seen[key] && json.Unmarshal(data, r) == nil && r.Manifest != nil && r.Manifest.Key == key {
			results = append(results, r)
		}
	}
	return results
}

// firstReleaseInCache lists the keys of the first release's results in the shared cache, by recipe.
// Which recipe made each is remembered, so a workspace downloads all of them only once.
func (s *session) firstReleaseInCache(ctx context.Context) map[string][]digest.Digest {
	s.shared.surveyed.Do(func() {
		s.shared.firstRelease = map[string][]digest.Digest{}
		keys := s.keysInCache(ctx, store.Stages)
		for key := range s.keysInCache(ctx, laterFolder) {
			delete(keys, key)
		}
		memos := s.newMemos("first release", nil)
		recipes := memos.open("recipes")
		inParallel(sortedDigests(keys), func(key digest.Digest) {
			if _, known := recipes.Get(key.String()); known {
				return
			}
			var r stageResult
			if _, data, ok := s.download(ctx, "", store.Name(store.Stages, key)); ok && json.Unmarshal(data, &r) == nil && r.Manifest != nil && r.Version == 0 {
				recipes.Put(key.String(), r.Manifest.Code.Package)
			}
		})
		_ = memos.save() // Forgetting is always allowed.
		for _, key := range sortedDigests(keys) {
			pkg, _ := recipes.Get(key.String())
			s.shared.firstRelease[pkg] = append(s.shared.firstRelease[pkg], key)
		}
	})
	return s.shared.firstRelease
}

func (s *session) keysInCache(ctx context.Context, folder string) map[digest.Digest]bool {
	sizes, err := s.shared.backend.List(ctx, cachePrefix+folder)
	if err != nil {
		s.loseCache(ctx, err)
	}
	keys := map[digest.Digest]bool{}
	for name := range sizes {
		if key, err := digest.Parse(path.Base(name)); err == nil {
			keys[key] = true
		}
	}
	return keys
}

// upgradedPrefix begins the name of the record that a batch has taken over a build.
const upgradedPrefix = store.Verdicts + "/upgraded-"

// upgrade hands the recipe each of the first release's builds that this batch has not taken over yet.
func (b *batch) upgrade(ctx context.Context) error {
	if b.EngineTime == nil || b.EngineTime.Upgrade == nil || b.EngineTime.Version != 0 {
		return nil
	}
	if b.job.replay != nil || b.job.node.stage.Force || b.job.session.workspace.aside != "" {
		return nil
	}
	s := b.job.session.store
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
		if first.kept > 0 && !b.job.session.shared.lost.Load() {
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
	result *stageResult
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
	if n.session.sharing() {
		n.fetchShards(f.ctx, f.result.Shards)
	}
	var inputs []digest.Digest
	for _, key := range f.result.Shards {
		if result := n.session.wholeShard(key); result != nil && slices.Equal(result.Work.Uses, b.Uses) {
			shards = append(shards, result.Stored())
			if len(result.Work.Inputs) > 0 {
				inputs = append(inputs, result.Work.Inputs[0].Digest)
			}
		}
	}
	if n.session.sharing() { // Rescoring needs the games as that release stored them.
		n.fetchAll("files", inputs, func(sum digest.Digest) bool { return n.fetchObject(f.ctx, sum) })
	}
	return shards
}

func (f *firstRelease) Memo(topic string, uses ...string) recipe.Memo {
	j := f.batch.job
	id := topicID(f.result.Manifest.Code.Digest.String(), topic, asFirstRelease(j.manifest.Inputs, uses))
	book := j.session.newAnswerBook()
	book.fetch = j.fetchTopic
	return &memo{topic: book.topic(id, nil)}
}

func (f *firstRelease) Keep(task recipe.Task, made recipe.Shard) error {
	b, m := f.batch, f.result.Manifest
	s := b.job.session
	work, err := b.workOf(task, b.keyOf(task))
	f.kept++
	if err != nil || s.wholeShard(work.Key) != nil {
		return err
	}
	work.Code, work.Kingmaker = m.Code.Digest, m.Kingmaker
	result := &shardResult{
		Work: work, Out: recipe.Inline(made.Out), Side: recipe.Inline(made.Side), Rows: made.Rows, Counts: made.Counts,
		Seconds: m.Seconds / float64(max(m.Shards, 1)),
	}
	for _, blob := range []recipe.Blob{result.Out, result.Side} {
		if err := s.store.PutObject(blob.Digest, blob.Data, true); err != nil {
			return err
		}
	}
	err = s.store.PutRecord(store.Name(store.Shards, work.Key), result)
	if err == nil {
		b.job.packer.add(work.Key, result)
	}
	return err
}
