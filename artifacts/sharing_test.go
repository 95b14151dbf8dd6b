package artifacts

// These tests are of stages that share cores, and of runs that share a workspace.

import (
	"context"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

// A gauge finds the most cores that were ever busy at once.
type gauge struct {
	mutex      sync.Mutex
	busy, most int
}

func (g *gauge) work(cores int) {
	for _, change := range []int{cores, -cores} {
		g.mutex.Lock()
		g.busy += change
		g.most = max(g.most, g.busy)
		g.mutex.Unlock()
		if change > 0 {
			time.Sleep(3 * time.Millisecond)
		}
	}
}

func TestJobsAreOneBudget(t *testing.T) {
	for _, threads := range []int{1, 2, 4} {
		t.Run(strings.Repeat("i", threads), func(t *testing.T) {
			r, g := newRig(t), new(gauge)
			r.workspace.Jobs = 4
			r.shard = func(int) (string, error) { g.work(threads); return "", nil }
			train := func(ctx context.Context, job recipe.Job) error {
				err := job.Reserve(ctx)
				g.work(job.Jobs())
				return err
			}
			fit := func(context.Context, recipe.Job) error { g.work(1); return nil }
			o := r.try(r.list("games", listParams{Shards: 20, Cores: threads}, oldCode), r.plain("a", train), r.plain("fit", fit), r.plain("b", train))
			if o.State != Built || g.most != 4 {
				t.Errorf("it is %s, after %d cores were busy at once", o.State, g.most)
			}
		})
	}
}

func TestNothingComesBetweenTimedShards(t *testing.T) {
	r := newRig(t)
	var finished, seen atomic.Int64
	began := make(chan struct{})
	begin := sync.OnceFunc(func() { close(began) })
	r.shard = func(int) (string, error) {
		begin()
		time.Sleep(time.Millisecond)
		finished.Add(1)
		return "", nil
	}
	other := r.plain("other", func(context.Context, recipe.Job) error { seen.Store(finished.Load()); return nil })
	other.Resolve = func(context.Context, *Stage, *Resolver) error { <-began; return nil }
	if o := r.try(r.list("match", listParams{Shards: 30, Timed: true}, oldCode), other); o.State != Built || seen.Load() != 30 {
		t.Errorf("the other stage is %s, and ran after %d shards", o.State, seen.Load())
	}
}

// A waitingRoom closes a channel when a run says that it waits.
type waitingRoom struct {
	silent
	waits func()
}

func (w waitingRoom) Notice(_, text string) {
	if strings.HasPrefix(text, "waiting for process ") {
		w.waits()
	}
}

func TestRunsWaitOnlyForAStageThatBothNeed(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 40, EngineTime: true}
	halfway, waiting := make(chan struct{}), make(chan struct{})
	r.workspace.Observer = waitingRoom{waits: sync.OnceFunc(func() { close(waiting) })}
	r.shard = func(n int) (string, error) {
		if n == 20 {
			close(halfway)
			<-waiting
		}
		return strings.Repeat("x", n), nil
	}
	first := make(chan Outcome)
	go func() { first <- r.try(r.list("games", p, oldCode)) }()
	<-halfway
	if o := r.try(r.plain("other", func(context.Context, recipe.Job) error { return nil })); o.State != Built {
		t.Errorf("another stage is %s: %s", o.State, o.Error)
	}
	_, err := r.workspace.Collect(t.Context(), Limits{Size: 0, Age: -1})
	r.check(err)
	if second, o := r.try(r.list("games", p, oldCode)), <-first; o.State != Built || second.State != Fresh || r.ran.Load() != 40 {
		t.Errorf("the runs found it %s and %s, with %d shards computed", o.State, second.State, r.ran.Load())
	}
	p.Shards++
	r.build(r.list("games", p, oldCode), Built, 1) // gc took nothing of the running build's.
}

func TestAFileInUseIsNeitherReplacedNorCleaned(t *testing.T) {
	r := newRig(t)
	reading, waiting := make(chan struct{}), make(chan struct{})
	r.workspace.Observer = waitingRoom{waits: sync.OnceFunc(func() { close(waiting) })}
	data := func(shards int) *Stage {
		stage := r.list("data", listParams{Shards: shards}, oldCode)
		stage.Copy = CopyNever
		return stage
	}
	var read []byte
	trainer := r.plain("trainer", func(_ context.Context, job recipe.Job) (err error) {
		close(reading)
		<-waiting
		path, _ := job.Inputs("data")[0].Path()
		read, err = os.ReadFile(path)
		return err
	}, Input{Role: "data", Stage: "data"})
	trained := make(chan Outcome)
	go func() { trained <- r.try(data(1), trainer) }()
	<-reading
	if cleaned, err := r.workspace.Clean(t.Context(), func(*manifest.Manifest) bool { return true }, false); err != nil || len(cleaned.Busy) != 1 || len(cleaned.Removed) > 0 {
		t.Error(cleaned, err)
	}
	if replaced, o := r.try(data(2)), <-trained; replaced.State != Built || o.State != Built || string(read) != "game 1\n" {
		t.Errorf("the data are %s, and the trainer %s after reading %q", replaced.State, o.State, read)
	}
}
