package recipe

// This file is how a recipe keeps engine time from one release to the next.

import (
	"context"
	"encoding/json"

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
	// KeyedByCode puts the code back in the keys, for shards that work something out from an engine's stored answers.
	KeyedByCode bool
	// Stands, if set, is shown each stored result before it is used, and reports whether the present
	// code would have made the same of the engine's answers. If not, the task is done again.
	// It is called on several goroutines.
	Stands func(Result) bool
}

// A Service is a shard function that several recipes use, and whose results they share.
type Service string

// NewService is Sharded for a Service. Its name is in keys, and must be unique.
func NewService[A any](name string, shard func(context.Context, *Shard, A) error) Service {
	id := "service " + name
	register(id, shard)
	return Service(id)
}

// A StoredShard is a result of an earlier build.
type StoredShard struct {
	Key  digest.Digest
	Args json.RawMessage
	// Engine is the content of the first file that its batch Uses.
	Engine digest.Digest
}
