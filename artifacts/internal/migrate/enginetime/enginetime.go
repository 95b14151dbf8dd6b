// Package enginetime turns the games and answers that earlier releases stored into their present form.
//
// Those releases keyed engine time by the recipe that asked for it, and 3151854 by its code too.
// A shared cache may hold any amount of it, so it is converted a build at a time, when a
// stage with the same recipe and engine runs. The old records stay as they are.
package enginetime

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/migrate/earlier"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Host is a stage that is about to run.
type Host struct {
	Draft  *manifest.Manifest
	Params any
	Files  input.Files
	Source earlier.Source
	Memos  *answers.Memos
	// Describe returns the record, without a result, that a task of some recipe or service has now.
	Describe func(id string, task recipe.Task) (*record.Shard, error)
	// Stored is told of each record that is written.
	Stored func(digest.Digest, *record.Shard)
}

// A Stage converts engine time for its host. A nil Stage does nothing.
type Stage struct {
	Host
	recipe  string
	engines []engineio.Settings
}

// converters holds, by the name of a recipe, what converts one of its shards. One that cannot be read is passed over.
var converters = map[string]func(*conversion, shard) error{
	"selfplay": (*conversion).games, "gate": (*conversion).gatePair, "spsa": (*conversion).spsaPair,
	"suite": (*conversion).suite, "booksearch": (*conversion).book, "merged": (*conversion).playout,
	"positions": (*conversion).rescoring, "convert": (*conversion).rescoring,
}

// NewStage returns nil if no earlier release stored engine time for a stage like this one.
func NewStage(host Host) *Stage {
	s := &Stage{Host: host, recipe: path.Base(host.Draft.Code.Package)}
	if converters[s.recipe] != nil {
		s.engines = enginesIn(host.Params)
	}
	if len(s.engines) == 0 {
		return nil
	}
	return s
}

// ConvertBuilds converts the finished builds that have the stage's recipe and one of its engines.
func (s *Stage) ConvertBuilds(ctx context.Context) error {
	if s == nil {
		return nil
	}
	// A build is looked at again only if it might now give the stage something more.
	identity := ""
	var programs []digest.Digest
	for _, engine := range s.engines {
		identity += engine.Fingerprint() + describeFiles(s.Draft.Inputs, []string{engine.Role, "syzygy", "book"}, true)
		for _, file := range s.Files.With(engine.Role)[:1] {
			programs = append(programs, file.Content())
		}
	}
	for _, build := range s.Source.Builds(ctx, s.Draft.Code.Package) {
		done := earlier.DonePrefix + digest.OfString(build.Key.String()+identity).String()
		has := func(program digest.Digest) bool { return slices.Contains(build.Inputs, program) }
		lacks := func(program digest.Digest) bool { return !has(program) }
		if !slices.ContainsFunc(programs, has) || s.recipe == "gate" && slices.ContainsFunc(programs, lacks) || s.Source.Store.Has(done) {
			continue
		}
		whole, err := s.convertBuild(ctx, build)
		if err = cmp.Or(err, ctx.Err(), s.Memos.Save()); err != nil {
			return err
		}
		if whole {
			_ = s.Source.Store.WriteFile(done) // Without the mark, it is only converted again.
		}
	}
	return nil
}

// mixedGames is why a build of self-play is not repeatable, if some of its shards are another engine's.
const mixedGames = "it keeps games that an earlier engine played"

// convertBuild reports whether the build need never be looked at again.
func (s *Stage) convertBuild(ctx context.Context, build earlier.Build) (whole bool, err error) {
	stage := s.Source.Load(ctx, build)
	if stage == nil || stage.Manifest.NotRepeatable == mixedGames {
		return false, nil // Whose games are whose cannot be told. KeptGames serves the stage that has them.
	}
	whole = s.Source.Cache == nil || s.Source.Cache.FetchShards(ctx, s.Source.Stage, stage.Shards)
	c := &conversion{Stage: s, ctx: ctx, build: stage.Manifest, first: stage.Version == 0, copied: map[digest.Digest]bool{}}
	for _, key := range stage.Shards {
		old, found := loadShard(s.Source.Store, record.WholeShard(s.Source.Store, key))
		whole = whole && found
		if !found {
			continue
		}
		if c.first {
			old.Seconds = c.build.Seconds / float64(len(stage.Shards))
		}
		if err := cmp.Or(converters[s.recipe](c, old), ctx.Err()); err != nil {
			return false, err
		}
	}
	err = c.endSearch()
	// Answers alone can go in a collection while the old shards stay, so such a build is read each time.
	return whole && (c.stored || len(c.copied) == 0), err
}

// A conversion is that of one build.
type conversion struct {
	*Stage
	ctx context.Context
	// build made the shards. It is nil for those of a stage that never finished.
	build *manifest.Manifest
	// first means that the build is 3151854's, and stored that one of its shards is now under a present key.
	first, stored bool
	copied        map[digest.Digest]bool
	recut         recutter
}

// A shard is an old task with its result.
type shard struct {
	record.Work
	Out, Side []byte
	Counts    []recipe.Count
	Seconds   float64
}

func loadShard(s *store.Store, stored *record.Shard) (old shard, found bool) {
	if stored == nil {
		return old, false
	}
	old = shard{Work: stored.Work, Counts: stored.Counts, Seconds: stored.Seconds}
	if len(old.Uses) == 0 {
		return old, true // It ran no engine, and may be large.
	}
	out, err := s.Object(stored.Out.Digest, nil)
	if err == nil && len(out) > 0 {
		old.Out, err = old.Pack.Unpack(nil, out)
	}
	if err == nil {
		old.Side, err = s.Object(stored.Side.Digest, nil)
	}
	return old, err == nil
}

// put stores a shard as a task of some recipe or service, if it used the files that the stage has now.
func (c *conversion) put(old shard, id string, args object) error {
	if !c.hasSameFiles(old.Uses...) {
		return nil
	}
	encoded, err := json.Marshal(args)
	if err != nil {
		return err
	}
	task := recipe.Task{Inputs: old.Inputs, Uses: old.Uses}
	task.Args, err = recipe.DecodeArgs(id, encoded)
	if err != nil {
		return nil //nolint:nilerr // A shared cache can hold anything.
	}
	now, err := c.Describe(id, task)
	c.stored = true
	if err != nil || record.WholeShard(c.Source.Store, now.Work.Key) != nil {
		return err
	}
	if err := write(c.Source.Store, now, old); err != nil {
		return err
	}
	c.Stored(now.Work.Key, now)
	return nil
}

// write gives a record an old shard's result, and stores it.
func write(s *store.Store, now *record.Shard, old shard) error {
	now.Out, now.Side, now.Counts, now.Seconds = recipe.Inline(old.Out), recipe.Inline(old.Side), old.Counts, old.Seconds
	for _, blob := range []recipe.Blob{now.Out, now.Side} {
		if err := s.PutObject(blob.Digest, blob.Data, true); err != nil {
			return err
		}
	}
	return s.PutRecord(store.Name(store.Shards, now.Work.Key), now)
}

func (c *conversion) hasSameFiles(roles ...string) bool {
	return c.build == nil || !slices.ContainsFunc(roles, func(role string) bool { return !sameFiles(c.build.Inputs, c.Draft.Inputs, role) })
}

// An object is a JSON object, most of whose fields are carried over unread.
type object map[string]any

// decode reads the same JSON into each of the values, and reports whether it could.
func decode(data []byte, values ...any) bool {
	for _, value := range values {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber() // A seed does not fit a float64.
		if decoder.Decode(value) != nil {
			return false
		}
	}
	return true
}
