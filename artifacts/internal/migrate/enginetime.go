package migrate

// This file passes stored games and answers through the migrations, and stores them under their present keys.
// That is done a build at a time, when a stage with the same recipe and engine runs. The old records stay as they are.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Job is a stage that is about to run.
type Job struct {
	*Stage
	Draft *manifest.Manifest
	Files input.Files
	Memos *answers.Memos
	// Describe returns the record, without a result, that a task of some recipe or service has now.
	Describe func(id string, task recipe.Task) (*record.Shard, error)
	// Stored is told of each record that is written.
	Stored func(digest.Digest, *record.Shard)

	// recipe is its recipe's name. engines is empty if no release stored engine time for that.
	recipe  string
	engines []engineio.Settings
}

// ConvertBuilds converts the finished builds that have the job's recipe and one of its engines.
func (j *Job) ConvertBuilds(ctx context.Context) error {
	j.recipe = path.Base(j.Draft.Code.Package)
	if converters[j.recipe] != nil {
		j.engines = enginesIn(j.Recipe.Params)
	}
	if len(j.engines) == 0 {
		return nil
	}
	// A build is looked at again only if it might now give the stage something more.
	identity := ""
	var programs []digest.Digest
	for _, engine := range j.engines {
		identity += engine.Fingerprint() + describeFiles(j.Draft.Inputs, []string{engine.Role, "syzygy", "book"}, true)
		programs = append(programs, j.Files.With(engine.Role)[0].Content())
	}
	for _, build := range j.builds(ctx, j.Draft.Code.Package) {
		done := donePrefix + digest.OfString(build.Key.String()+identity).String()
		has := func(program digest.Digest) bool { return slices.Contains(build.Inputs, program) }
		lacks := func(program digest.Digest) bool { return !has(program) }
		if !slices.ContainsFunc(programs, has) || j.recipe == "gate" && slices.ContainsFunc(programs, lacks) || j.Store.Has(done) {
			continue
		}
		whole, err := j.convertBuild(ctx, j.load(ctx, build.Key))
		if err = cmp.Or(err, ctx.Err(), j.Memos.Save()); err != nil {
			return err
		}
		if whole {
			_ = j.Store.WriteFile(done) // Without the mark, it is only converted again.
		}
	}
	return nil
}

// mixedGames is why a build of self-play is not repeatable, if some of its shards are another engine's.
const mixedGames = "it keeps games that an earlier engine played"

// convertBuild reports whether the build need never be looked at again.
func (j *Job) convertBuild(ctx context.Context, build *record.Stage) (whole bool, err error) {
	if build == nil || build.Manifest.NotRepeatable == mixedGames {
		return false, nil // Whose games are whose cannot be told. Shard serves the stage that has them.
	}
	whole = !j.Cache.Usable() || j.Cache.FetchShards(ctx, j.Name, build.Shards)
	c := &conversion{Job: j, ctx: ctx, build: build, copied: map[digest.Digest]bool{}}
	err = c.putAll(func(yield func(shard) bool) {
		for _, key := range build.Shards {
			old, found := loadShard(j.Store, record.WholeShard(j.Store, key))
			whole = whole && found
			if ctx.Err() != nil || found && !yield(old) {
				return
			}
		}
	})
	// Answers alone can go in a collection while the old shards stay, so such a build is read each time.
	return whole && (c.stored || len(c.copied) == 0), err
}

// Shard returns one of a build's shards of self-play for a stage that accumulates games, whichever engine
// played them. If the build is an earlier release's, the shard is converted and stored under a key of its own.
func (s *Stage) Shard(build *record.Stage, stored *record.Shard) (*record.Shard, error) {
	if build.Version == record.StageVersion {
		return stored, nil
	}
	if old, found := loadShard(s.Store, stored); found {
		c := &conversion{Job: &Job{Stage: s, recipe: "selfplay"}, build: build, anyEngine: true}
		for converted := range c.convert(slices.Values([]shard{old})) {
			now := &record.Shard{Work: converted.Work}
			now.Work.Key, now.Work.Pack = digest.OfString("converted "+old.Key.String()), ""
			return now, writeShard(s.Store, now, converted)
		}
	}
	return nil, fmt.Errorf("%w: the games of shard %s cannot be read", store.ErrDamaged, stored.Work.Key)
}

// A conversion is that of one build.
type conversion struct {
	*Job
	ctx context.Context
	// build made the shards. It is nil for those of a stage that never finished.
	build *record.Stage
	// anyEngine converts games although the stage does not have their engine.
	anyEngine bool
	// stored means that one of its shards is now under a present key, and copied holds the topics of answers that are.
	stored bool
	copied map[digest.Digest]bool
}

// A shard is an old task with its result.
type shard struct {
	record.Work
	Out, Side []byte
	Counts    []recipe.Count
	Seconds   float64
	// topicFiles, if set, is the text by which its files entered the names of its answers' topics.
	topicFiles string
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

// convert gives the shards their present form, and leaves out those that cannot be read or are of no use to the job.
func (c *conversion) convert(shards iter.Seq[shard]) iter.Seq[shard] {
	for _, step := range migrations {
		shards = step.convertShards(c, shards)
	}
	return shards
}

// putAll converts the shards, and stores those that used the files that the stage has now.
func (c *conversion) putAll(shards iter.Seq[shard]) error {
	for s := range c.convert(shards) {
		args, err := recipe.DecodeArgs(s.Package, s.Args)
		if err != nil || !c.hasSameFiles(s.Uses...) {
			continue // A shared cache can hold anything.
		}
		now, err := c.Describe(s.Package, recipe.Task{Args: args, Inputs: s.Inputs, Uses: s.Uses})
		if err != nil {
			return err
		}
		c.stored = true
		if record.WholeShard(c.Store, now.Work.Key) != nil {
			continue
		}
		if err := writeShard(c.Store, now, s); err != nil {
			return err
		}
		c.Stored(now.Work.Key, now)
	}
	return nil
}

// writeShard gives a record an old shard's result, and stores it.
func writeShard(s *store.Store, now *record.Shard, old shard) error {
	now.Out, now.Side, now.Counts, now.Seconds = recipe.Inline(old.Out), recipe.Inline(old.Side), old.Counts, old.Seconds
	for _, blob := range []recipe.Blob{now.Out, now.Side} {
		if err := s.PutObject(blob.Digest, blob.Data, true); err != nil {
			return err
		}
	}
	return s.PutRecord(store.Name(store.Shards, now.Work.Key), now)
}

// enginesIn finds the engines among a recipe's parameters.
func enginesIn(params any) (engines []engineio.Settings) {
	if engine, ok := params.(engineio.Settings); ok {
		return []engineio.Settings{engine}
	}
	var parts []reflect.Value
	switch v := reflect.ValueOf(params); v.Kind() {
	case reflect.Pointer:
		parts = append(parts, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, v.Field(i))
		}
	}
	for _, part := range parts {
		if part.IsValid() && part.CanInterface() {
			engines = append(engines, enginesIn(part.Interface())...)
		}
	}
	return engines
}

func (c *conversion) hasSameFiles(roles ...string) bool {
	return c.build == nil || !slices.ContainsFunc(roles, func(role string) bool { return !sameFiles(c.build.Manifest.Inputs, c.Draft.Inputs, role) })
}

// sameFiles compares a role's files in two builds. Each release observes more or less of what an
// engine reads, so of the observed files only those count that both builds have as often.
func sameFiles(then, now []manifest.Input, role string) bool {
	roles := []string{role}
	if describeFiles(then, roles, false) != describeFiles(now, roles, false) {
		return false
	}
	before := observedFiles(then, role)
	for name, contents := range observedFiles(now, role) {
		comparable := len(before[name]) == len(contents) || len(before[name]) > 0 && name != path.Join(recipe.ObservedDir, "folder")
		if comparable && !slices.Equal(before[name], contents) {
			return false
		}
	}
	return true
}

func observedFiles(inputs []manifest.Input, role string) map[string][]string {
	contents := map[string][]string{}
	for _, in := range inputs {
		if in.Role == role && in.Observed {
			contents[in.Name] = append(contents[in.Name], in.Content().String())
		}
	}
	return contents
}

// describeFiles returns the text by which the files of some roles entered keys.
func describeFiles(inputs []manifest.Input, roles []string, observed bool) string {
	var text strings.Builder
	for _, role := range roles {
		for _, in := range inputs {
			if in.Role == role && (observed || !in.Observed) {
				fmt.Fprintf(&text, "file %q %q %s\n", in.Role, in.Name, in.Content())
			}
		}
	}
	return text.String()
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

// encode is for values that always have a JSON form, such as those that have just been decoded.
func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
