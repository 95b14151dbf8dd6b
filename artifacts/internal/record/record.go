// Package record is the format of what the store keeps about stages, shards and past builds.
package record

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/observed"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Stage says how to put a stage's outputs together from stored objects.
type Stage struct {
	// Version is StageVersion, unless the record has yet to be migrated.
	Version  int                `json:"version,omitempty"`
	Manifest *manifest.Manifest `json:"manifest"`
	Pieces   map[string][]Piece `json:"pieces"`
	// Refers lists objects that the outputs name.
	Refers []digest.Digest `json:"refers,omitempty"`
	// Shards and Topics are not needed to restore the outputs, but to update them cheaply.
	Shards  []digest.Digest `json:"shards,omitempty"`
	Topics  []digest.Digest `json:"topics,omitempty"`
	Private bool            `json:"private,omitempty"`
	// Uncopied means that only outputs with no path have pieces. The files in place are the only copies of the rest.
	Uncopied bool `json:"uncopied,omitempty"`
	// FromShards means that the recipe can write those from Shards alone.
	FromShards bool `json:"from_shards,omitempty"`
}

// StageVersion is the version of the Stage records that this release writes.
const StageVersion = 3

// A Piece is a run of an object's bytes.
type Piece struct {
	Object digest.Digest `json:"object"`
	Start  int           `json:"start,omitempty"`
	End    int           `json:"end"`
	// Shard is the key of the shard whose product the object is, if any.
	Shard digest.Digest `json:"shard,omitzero"`
}

// A Work describes a shard so fully that any machine with the same code and inputs can do it.
type Work struct {
	Key     digest.Digest      `json:"key"`
	Package string             `json:"package"`
	Args    json.RawMessage    `json:"args"`
	Inputs  []recipe.Blob      `json:"inputs,omitempty"`
	Uses    []string           `json:"uses,omitempty"`
	Pack    compression.Format `json:"pack,omitempty"`
	// Only engine time has these: the code and version that ran it, and the first file that it uses.
	Code      digest.Digest `json:"code,omitzero"`
	Kingmaker string        `json:"kingmaker,omitempty"`
	Engine    digest.Digest `json:"engine,omitzero"`
	// Refused names the Out of a stored result that no longer stands, and that this work replaces.
	Refused digest.Digest `json:"refused,omitzero"`
}

// A Shard is what a Work gave.
type Shard struct {
	Work   Work           `json:"work"`
	Out    recipe.Blob    `json:"out"`
	Side   recipe.Blob    `json:"side"`
	Rows   int64          `json:"rows"`
	Counts []recipe.Count `json:"counts,omitempty"`
	// Reads holds the files that its engines had opened beyond those in its key. It stands only while they are unchanged.
	Reads observed.Reads `json:"reads,omitempty"`
	// Topics holds the answers that its worker used or gave.
	Topics []digest.Digest `json:"topics,omitempty"`
	// Node is the cluster node that did it, if any, and Seconds how long it took.
	Node    string  `json:"node,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
}

// PieceObjects lists the objects that the pieces lie in.
func PieceObjects(pieces []Piece) []digest.Digest {
	objects := make([]digest.Digest, len(pieces))
	for i, p := range pieces {
		objects[i] = p.Object
	}
	return objects
}

// Objects lists what the outputs need, some perhaps twice.
func (r *Stage) Objects() []digest.Digest {
	objects := slices.Clone(r.Refers)
	for _, name := range slices.Sorted(maps.Keys(r.Pieces)) {
		objects = append(objects, PieceObjects(r.Pieces[name])...)
	}
	return objects
}

// ShardObjects lists the products of its shards. The zero digest, which no store holds, stands for a shard that is lost.
func (r *Stage) ShardObjects(s *store.Store) (objects []digest.Digest) {
	for _, key := range r.Shards {
		objects = append(objects, cmp.Or(LoadShard(s, key), &Shard{}).Objects()...)
	}
	return objects
}

// IsEngineTime reports whether the shard holds an engine's games or answers.
func (r *Shard) IsEngineTime() bool { return r.Work.Code != digest.Digest{} }

// Objects lists its two products.
func (r *Shard) Objects() []digest.Digest { return []digest.Digest{r.Out.Digest, r.Side.Digest} }

// LoadStage returns the record under a key, whether or not its objects are there, or nil.
func LoadStage(s *store.Store, key digest.Digest) *Stage {
	var result Stage
	if !s.Record(store.Name(store.Stages, key), &result) || result.Manifest == nil || result.Manifest.Key != key || result.Version > StageVersion {
		return nil
	}
	return &result
}

// LoadShard returns the record under a key, whether or not its objects are there, or nil.
func LoadShard(s *store.Store, key digest.Digest) *Shard {
	var result Shard
	if !s.Record(store.Name(store.Shards, key), &result) || result.Work.Key != key {
		return nil
	}
	return &result
}

// WholeShard returns a shard's result if its objects are there, or nil.
func WholeShard(s *store.Store, key digest.Digest) *Shard {
	if result := LoadShard(s, key); result != nil && s.HasObject(result.Out.Digest) && s.HasObject(result.Side.Digest) {
		return result
	}
	return nil
}

// TopicFolder returns the folder of the store that holds the answers on a topic.
func TopicFolder(id digest.Digest) string { return store.Answers + "/" + id.String() }

// EngineTimeMark names the empty file which says that the answers in a topic's folder are an engine's.
func EngineTimeMark(folder string) string { return store.Verdicts + "/engine-" + path.Base(folder) }

// StageKeys lists the keys of all the stages' records in the store.
func StageKeys(s *store.Store) (keys []digest.Digest) {
	for _, folder := range s.List(store.Stages) {
		for _, name := range s.List(folder) {
			if key, err := digest.Parse(path.Base(name)); err == nil {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// WithResults returns the draft completed by what a run with the same key made.
func WithResults(draft, made *manifest.Manifest) *manifest.Manifest {
	m := *draft
	m.Kingmaker, m.Findings, m.RanOn, m.Started, m.Seconds = made.Kingmaker, made.Findings, made.RanOn, made.Started, made.Seconds
	m.Shards, m.EngineSeconds, m.Training, m.Outputs = made.Shards, made.EngineSeconds, made.Training, nil
	m.Observed = cmp.Or(made.Observed, draft.Observed)
	// Paths come from the declaration alone, so a stored result cannot send a file elsewhere.
	for _, out := range made.Outputs {
		if path, ok := workspace.PathOf(out.Name, draft.Declared...); ok {
			out.Path = path
			m.Outputs = append(m.Outputs, out)
		}
	}
	return &m
}
