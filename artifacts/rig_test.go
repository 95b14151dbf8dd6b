package artifacts

// This file gives the graph's tests a workspace, and a recipe whose shards they can watch and alter.

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	_ "github.com/kingmaker/kingmaker/internal" // Code digests need the sources.
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// listParams describe a stage that writes a line for each of its shards.
type listParams struct {
	Rig        string `hash:"-"`
	Shards     int
	EngineTime bool
	Revision   int
	Refuse     string // the Out of a stored result that does not stand
	Timed      bool
	Cores      int
}

type listArgs struct {
	Rig    string `hash:"-"`
	Number int
}

var rigs sync.Map

var listRecipe = recipe.Sharded("list", func(ctx context.Context, job recipe.Job, p listParams) error {
	out, err := job.Create("list")
	if err != nil {
		return err
	}
	batch := recipe.Batch{Timed: p.Timed, Cores: p.Cores, Tasks: func(yield func(recipe.Task, error) bool) {
		for n := 1; n <= p.Shards && yield(recipe.Task{Args: listArgs{p.Rig, n}}, nil); n++ {
		}
	}}
	if p.EngineTime {
		batch.EngineTime = &recipe.EngineTime{Version: p.Revision, Stands: func(stored recipe.Result) bool {
			out, err := job.Load(stored.Out)
			return err == nil && string(out) != p.Refuse
		}}
	}
	if p.Timed {
		job.NotRepeatable("it is timed")
	}
	return job.Map(ctx, batch, out.Append)
}, func(_ context.Context, s *recipe.Shard, a listArgs) error {
	found, _ := rigs.Load(a.Rig)
	r := found.(*rig)
	r.ran.Add(1)
	line, err := r.shard(a.Number)
	s.Out = fmt.Appendln(s.Out, line)
	return err
})

type rig struct {
	*testing.T
	workspace *Workspace
	// ran counts the shards that were computed, and shard gives each one's line.
	ran   atomic.Int64
	shard func(n int) (string, error)
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, workspace: &Workspace{Root: t.TempDir(), Jobs: 2}}
	r.shard = func(n int) (string, error) { return fmt.Sprint("game ", n), nil }
	rigs.Store(t.Name(), r)
	return r
}

// The packages that stand for two versions of a recipe's code.
var oldCode, newCode = []string{"internal/sys/digest"}, []string{"internal/recipe"}

func (r *rig) list(name string, p listParams, code []string) *Stage {
	p.Rig = r.Name()
	return &Stage{
		Name: name, Outputs: []Output{{Name: "list", Path: "out/" + name}},
		Recipe: listRecipe.Having(recipe.Traits{Code: code}).With("list", p),
	}
}

// plain returns a stage that writes its name once work has returned.
func (r *rig) plain(name string, work func(context.Context, recipe.Job) error, inputs ...Input) *Stage {
	run := func(ctx context.Context, job recipe.Job) error {
		out, err := job.Create("text")
		if err == nil {
			_, _ = out.Write([]byte(name))
			err = work(ctx, job)
		}
		return err
	}
	return &Stage{
		Name: name, Inputs: inputs, Outputs: []Output{{Name: "text", Path: "out/" + name}},
		Recipe: recipe.Bound{Package: "test", Params: name, Traits: recipe.Traits{Code: oldCode}, Run: run},
	}
}

// try builds the stages, and returns the last one's outcome.
func (r *rig) try(stages ...*Stage) Outcome {
	graph, err := r.workspace.NewGraph(stages)
	var outcomes []Outcome
	if err == nil {
		outcomes, err = r.workspace.Build(r.Context(), graph)
	}
	if err != nil {
		return Outcome{State: Failed, Error: err.Error()}
	}
	return outcomes[len(outcomes)-1]
}

// build expects a state, and that so many shards are computed.
func (r *rig) build(stage *Stage, state State, ran int64) Outcome {
	r.Helper()
	r.ran.Store(0)
	o := r.try(stage)
	if o.State != state || r.ran.Load() != ran {
		r.Fatalf("it is %s (%s%s) after %d shards, want %s after %d", o.State, o.Reason, o.Error, r.ran.Load(), state, ran)
	}
	return o
}

func (r *rig) read(name string) string {
	r.Helper()
	data, err := os.ReadFile(r.workspace.Abs(name))
	r.check(err)
	return string(data)
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) storedFiles() (names []string) {
	r.check(fs.WalkDir(os.DirFS(r.workspace.Root), StoreName, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}
