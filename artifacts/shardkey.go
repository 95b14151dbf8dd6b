package artifacts

// This file describes a shard, and takes its key.

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/code"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

func (j *job) newBatch(source recipe.Batch) *batch {
	b := &batch{Batch: source, job: j, used: j.node.files.with(source.Uses...)}
	b.scope = b.scopeWith(b.used)
	return b
}

func (b *batch) scopeWith(used inputFiles) string {
	c := b.job.manifest.Code
	behaviour := c.Digest.String()
	if b.EngineTime != nil {
		behaviour = fmt.Sprint("revision ", b.EngineTime.Revision)
	}
	return fmt.Sprintf("shard %s %s\npack %q\n%s", c.Package, behaviour, b.Pack, used.describeAlone())
}

func (b *batch) usedBy(t recipe.Task) inputFiles {
	if t.Uses != nil {
		return b.used.with(t.Uses...)
	}
	return b.used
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
	for _, input := range t.Inputs {
		text = fmt.Appendf(text, "input %s\n", input.Digest)
	}
	return digest.Of(text)
}

func (b *batch) workOf(t recipe.Task, key digest.Digest) (work shardWork, err error) {
	c := b.job.manifest.Code
	work = shardWork{Key: key, Package: c.Package, Inputs: t.Inputs, Uses: b.Uses, Pack: b.Pack}
	if b.EngineTime != nil {
		work.Code, work.Kingmaker = c.Digest, code.Version()
		if used := b.usedBy(t); len(used) > 0 {
			work.Engine = used[0].Content()
		}
	}
	work.Args, err = json.Marshal(t.Args)
	return work, err
}
