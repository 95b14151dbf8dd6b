package artifacts

// This file describes a shard, and takes its key.

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/executor"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/code"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

func (j *job) newBatch(source recipe.Batch) *batch {
	b := &batch{job: j, Batch: &executor.Batch{
		Batch: source, Stage: j.node.stage.Name, Code: j.manifest.Code, Used: j.node.files.With(source.Uses...), Secret: j.node.stage.secret(),
		Answers: j.answered, Jobs: j.Jobs(), TooBigToCopy: j.outputs.TooBigToCopy, Observer: j.session.observer,
	}}
	b.scope = b.scopeWith(b.Used)
	return b
}

// funcID returns the ID of the batch's shard function.
func (b *batch) funcID() string {
	if b.EngineTime != nil && b.EngineTime.Service != "" {
		return string(b.EngineTime.Service)
	}
	return b.job.manifest.Code.Package
}

// scopeWith returns the part of a key that names the code and the files. Roles count
// by their order and not by their names, which differ from one recipe to another.
func (b *batch) scopeWith(used input.Files) string {
	behaviour := b.job.manifest.Code.Digest.String()
	if b.EngineTime != nil && !b.EngineTime.KeyedByCode {
		behaviour = fmt.Sprint("revision ", b.EngineTime.Version)
	}
	text := fmt.Appendf(nil, "shard %s %s\npack %q\n", b.funcID(), behaviour, b.Pack)
	for i, f := range used {
		if i > 0 && f.Role != used[i-1].Role {
			text = append(text, "next role\n"...)
		}
		text = fmt.Appendf(text, "file %q %s\n", f.Input.Name, f.Content())
	}
	return string(text)
}

func (b *batch) usedBy(t recipe.Task) input.Files {
	if t.Uses != nil {
		return b.Used.With(t.Uses...)
	}
	return b.Used
}

func (b *batch) keyOf(t recipe.Task) digest.Digest {
	text := []byte(b.scope)
	if t.Uses != nil {
		text = []byte(b.scopeWith(b.usedBy(t)))
	}
	args := settings.FlattenShard(t.Args)
	for _, name := range slices.Sorted(maps.Keys(args)) {
		text = fmt.Appendf(text, "argument %q %s\n", name, args[name])
	}
	for _, blob := range t.Inputs {
		text = fmt.Appendf(text, "input %s\n", blob.Digest)
	}
	return digest.Of(text)
}

// lookUp returns a task's result, or nil, and the key that it belongs under. A result whose engine has opened a file that
// is now different stays where it is, for the file may change back. It leads to the key for the file's present content.
func (b *batch) lookUp(t recipe.Task, key digest.Digest, get func(digest.Digest) *record.Shard) (digest.Digest, *record.Shard) {
	for {
		stored := get(key)
		if stored == nil {
			return key, nil
		}
		now, holds := b.usedBy(t).Engines().Check(stored.Reads)
		if holds {
			return key, stored
		}
		key = digest.OfString(fmt.Sprint(key, " with ", now))
	}
}

func (b *batch) workOf(t recipe.Task, key digest.Digest) (work record.Work, err error) {
	c := b.job.manifest.Code
	work = record.Work{Key: key, Package: b.funcID(), Inputs: t.Inputs, Uses: b.Uses, Pack: b.Pack}
	if t.Uses != nil {
		work.Uses = t.Uses
	}
	if b.EngineTime != nil {
		work.Code, work.Kingmaker = c.Digest, code.Version()
		if used := b.usedBy(t); len(used) > 0 {
			work.Engine = used[0].Content()
		}
	}
	work.Args, err = json.Marshal(t.Args)
	return work, err
}
