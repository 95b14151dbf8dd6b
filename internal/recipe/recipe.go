// Package recipe is the contract between a transformation and the build graph.
//
// A recipe reads a Job's inputs and writes its outputs and counts. It knows
// nothing of keys, paths or the terminal, and its bytes must follow from its
// parameters and the content of its inputs alone.
//
// Every exported field of a parameter struct enters the stage's key. Struct
// tags say how it is set and shown:
//
//	key:"min_ply"     a configuration key, in the table of the stage's section
//	key:",inline"     a struct whose keys belong to the enclosing table
//	from:"seed"       filled in by the declaration, and recorded under this name
//	default:"20"      the value when none is given, written as for --set
//	help:"..."        one sentence on its meaning
//	min:"0" max:"1"   the range of a number
//	oneof:"qs skip"   the values that a string may take; @NAME lists those of a settings.Chooser
//	hash:"-"          cannot change the output's bytes, so stays out of every key
//	hash:"label"      only names things in the output, so stays out of the keys of shards
//	hash:"-NAME"      the same, except within a field that is tagged hash:"+NAME"
//
// A struct may also have a method Validate() error, for rules that tags cannot state.
package recipe

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
)

// A Recipe is a transformation with parameters of type P.
type Recipe[P any] struct {
	id     string
	run    func(context.Context, Job, P) error
	traits Traits
}

// Traits are what the graph must know of a recipe to keep its results well.
type Traits struct {
	// Remake says what it costs to make a lost output again, and so whether the store holds a copy.
	Remake Remake
	// UserProgram means that a user's program shapes the outputs. None of Kingmaker's code is
	// then in the key, and the scratch folders of a run that fails are kept.
	UserProgram bool
	// Training means that the result is a trained net, which gc keeps unless it is told otherwise.
	Training bool
	// HashedLate names a role whose large new files need not be hashed before the recipe starts; see Unhashed.
	// No key is known until then, so the recipe must keep no checkpoint, and no batch or memo may use that role.
	HashedLate string
	// Code, if set, lists the only packages that are in the key, by folder. Go and the libraries are then left out.
	Code []string
}

// A Remake is the cost of making an output again.
type Remake int

// The costs.
const (
	Dear       Remake = iota // always copied to the store
	Cheap                    // copied unless it is large
	FromShards               // never copied, as its shards hold the same in less room
)

// Having returns the recipe with those traits.
func (r Recipe[P]) Having(traits Traits) Recipe[P] {
	r.traits = traits
	return r
}

// idPrefix begins the ID of every recipe. It is a namespace, as in XML, and not a
// location: stored keys hold it, so it stays as it is wherever the code goes.
const idPrefix = "github.com/kingmaker/kingmaker/recipes/"

// New returns a recipe that does all of its work in run. Its code is the package
// that declares P, with what that imports.
//
// The name identifies the recipe in keys and manifests. It must be unique, and
// changing it orphans everything that the recipe has stored, engine time included.
// New must be called while the program initialises.
func New[P any](name string, run func(context.Context, Job, P) error) Recipe[P] {
	id := idPrefix + name
	if _, taken := packages[id]; taken {
		panic("two recipes are named " + name)
	}
	packages[id] = reflect.TypeFor[P]().PkgPath()
	return Recipe[P]{id: id, run: run}
}

// Sharded is New for a recipe whose run hands tasks to Job.Map, which passes each
// one that is not yet stored to shard, perhaps on another machine. The Args of
// every task must be an A, and survive a round trip through JSON.
func Sharded[P, A any](name string, run func(context.Context, Job, P) error, shard func(context.Context, *Shard, A) error) Recipe[P] {
	r := New(name, run)
	register(r.id, shard)
	return r
}

// A shardFunc does the tasks of one recipe or service.
type shardFunc struct {
	decodeArgs func(encoded []byte) (any, error)
	run        func(ctx context.Context, s *Shard, args any) error
}

func register[A any](id string, shard func(context.Context, *Shard, A) error) {
	shardFuncs[id] = shardFunc{
		decodeArgs: func(encoded []byte) (any, error) {
			var args A
			err := json.Unmarshal(encoded, &args)
			return args, err
		},
		run: func(ctx context.Context, s *Shard, args any) error { return shard(ctx, s, args.(A)) },
	}
}

// DecodeArgs returns the Args of a task of the recipe or service with that ID, given their JSON.
func DecodeArgs(id string, encoded []byte) (any, error) {
	f, known := shardFuncs[id]
	if !known {
		return nil, fmt.Errorf("this program has no shard function in %s", id)
	}
	args, err := f.decodeArgs(encoded)
	if err != nil {
		return nil, fmt.Errorf("reading a shard's arguments: %w", err)
	}
	return args, nil
}

// RunShard does such a task, which is how one that is only a description gets back to its code.
func RunShard(ctx context.Context, id string, s *Shard, encoded []byte) error {
	args, err := DecodeArgs(id, encoded)
	if err != nil {
		return err
	}
	return shardFuncs[id].run(ctx, s, args)
}

// With gives the recipe its parameters. section is the configuration table that
// they came from, such as "king"; explanations name them by it.
func (r Recipe[P]) With(section string, params P) Bound {
	return Bound{
		ID:      r.id,
		Package: packages[r.id],
		Section: section,
		Traits:  r.traits,
		Params:  params,
		Run:     func(ctx context.Context, job Job) error { return r.run(ctx, job, params) },
	}
}

// Bound is a recipe with its parameters, ready for the graph to run.
type Bound struct {
	// ID names the recipe in keys. A stage that stores nothing may leave it empty, and goes by its Package.
	ID string
	// Package is the import path of the code that shapes the output.
	Package string
	Section string
	Params  any
	Traits  Traits
	Run     func(context.Context, Job) error
}

// What is known of each recipe, by its ID.
var (
	packages   = map[string]string{}
	shardFuncs = map[string]shardFunc{}
)

// PackageOf returns the import path at which this program has the recipe with that ID.
// An ID that no recipe has is taken for an import path.
func PackageOf(id string) string { return cmp.Or(packages[id], id) }
