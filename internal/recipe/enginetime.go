package recipe

// This file is how a recipe keeps engine time from one release to the next.

import (
	"context"
	"encoding/json"

	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// EngineTime takes the recipe's code out of the keys of a batch's shards, which are then
// keyed by the engine's files, the task, and Version.
//
// So a shard's Out must hold the engine's answers and nothing that the code works out from them,
// unless Stands checks that. Names, formats and compression are applied as the results are used.
// A field that is added to a task's Args must have the old behaviour as its zero value.
type EngineTime struct {
	// Service, if set, does the tasks in place of the recipe's own shard function.
	Service Service
	// Version is that of the dialogue with the engine. Raising it has every task done again.
	Version int
	// Stands, if set, is shown each stored result before it is used, and reports whether the present
	// code would have made the same of the engine's answers. If not, the task is done again.
	// It is called on several goroutines.
	Stands func(Result) bool
	// Upgrade, if set, takes over what the first release stored, whose keys held its code.
	// It is called once for each of that release's builds, and only at Version 0.
	Upgrade func(FirstRelease) error
}

// A Service is a shard function that several recipes use, and whose results they share.
type Service string

// NewService is Sharded for a Service. Its name is in keys, and must be unique.
func NewService[A any](name string, shard func(context.Context, *Shard, A) error) Service {
	id := "service " + name
	shardFuncs[id] = decoding(shard)
	return Service(id)
}

// A StoredShard is a result of an earlier build. The Data of its blobs is nil.
type StoredShard struct {
	Key  digest.Digest
	Args json.RawMessage
	// Engine is the content of the first file that its batch Uses.
	Engine    digest.Digest
	Inputs    []Blob
	Out, Side Blob
	Rows      int64
	Counts    []Count
	// Pack is how Out is compressed.
	Pack compression.Format
}

// FirstRelease is one build of a stage by the first release.
type FirstRelease interface {
	// Shards lists those that used the same files as the present batch does.
	Shards() []StoredShard
	// Memo opens that build's answers about the present files with the given roles.
	Memo(topic string, uses ...string) Memo
	// Keep stores the Out, Side, Rows and Counts of made as that release's result of a task.
	Keep(task Task, made Shard) error
}

// SameShards is the Upgrade of a batch whose Args, of type A, and products are as the first release had them.
func SameShards[A any](job Job) func(FirstRelease) error {
	return ConvertShards(job, func(_ *A, _ *Shard) error { return nil })
}

// ConvertShards is SameShards with a change to each shard's arguments and product. One that convert refuses is left.
func ConvertShards[A any](job Job, convert func(*A, *Shard) error) func(FirstRelease) error {
	return func(first FirstRelease) error {
		for _, old := range first.Shards() {
			var args A
			made, err := old.Load(job)
			if err != nil || json.Unmarshal(old.Args, &args) != nil || convert(&args, &made) != nil {
				continue // It is computed again.
			}
			if err := first.Keep(Task{Args: args, Inputs: old.Inputs}, made); err != nil {
				return err
			}
		}
		return nil
	}
}

// Load returns the shard's product, unpacked.
func (s StoredShard) Load(job Job) (made Shard, err error) {
	made.Rows, made.Counts = s.Rows, s.Counts
	made.Out, err = job.Load(s.Out)
	if err == nil && len(made.Out) > 0 {
		made.Out, err = s.Pack.Unpack(nil, made.Out)
	}
	if err == nil {
		made.Side, err = job.Load(s.Side)
	}
	return made, err
}
