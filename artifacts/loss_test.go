package artifacts

// This file checks that no game or training is lost or done again, whatever is built, cleaned and collected.

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

// A costlyRig has a stage of timed games and a training. Neither ever gives the same bytes twice.
type costlyRig struct {
	*rig
	*rand.Rand
	// setting is each stage's one parameter, and made holds the text of every build that must not be lost.
	setting map[string]int
	made    map[variant]string
}

type variant struct {
	stage   string
	setting int
}

func newCostlyRig(t *testing.T, seed uint64) *costlyRig {
	r := &costlyRig{rig: newRig(t), Rand: rand.New(rand.NewPCG(seed, 0)), setting: map[string]int{"games": 0, "net": 0}, made: map[variant]string{}}
	r.shard = func(n int) (string, error) { return fmt.Sprint("game ", n, " ", rand.Int()), nil }
	return r
}

func (r *costlyRig) stage(name string) *Stage {
	if name == "games" {
		// Enough shards are packed, and fewer are not.
		p := listParams{Shards: 2 + 9*r.setting[name], EngineTime: true, Timed: true, Revision: r.setting[name]}
		stage := r.list(name, p, oldCode)
		stage.Recipe.Traits.Remake = recipe.FromShards
		return stage
	}
	stage := r.plain(name, nothing)
	stage.Recipe.Params, stage.Recipe.Traits.Training = listParams{Revision: r.setting[name]}, true
	stage.Recipe.Run = func(_ context.Context, job recipe.Job) error {
		r.ran.Add(1)
		out, err := job.Create("text")
		if err == nil {
			_, err = fmt.Fprintln(out, "weights", rand.Int())
		}
		return err
	}
	return stage
}

// buildOne expects a variant that was made before to come back as it was, at no cost.
func (r *costlyRig) buildOne(name string) {
	r.Helper()
	r.ran.Store(0)
	if o := r.try(r.stage(name), r.list("cheap", listParams{}, oldCode)); o.State == Failed {
		r.Fatal(o.Error)
	}
	v, text := variant{name, r.setting[name]}, r.read("out/"+name)
	if before, known := r.made[v]; known && (text != before || r.ran.Load() > 0) {
		r.Fatalf("%v was done again, in %d parts:\n%s\nafter\n%s", v, r.ran.Load(), text, before)
	}
	r.made[v] = text
}

// inPlace reports whether a variant is the one in out/, with a manifest that says so.
func (r *costlyRig) inPlace(v variant) bool {
	text, _ := os.ReadFile(r.workspace.Abs("out/" + v.stage))
	_, err := manifest.Read(r.workspace.Abs("out/" + v.stage + manifest.Suffix))
	return err == nil && string(text) == r.made[v]
}

func (r *costlyRig) age(by time.Duration) {
	r.check(filepath.WalkDir(r.workspace.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return os.Chtimes(path, time.Time{}, info.ModTime().Add(-by))
	}))
}

func (r *costlyRig) clean() Cleaning {
	cleaning, err := r.workspace.Clean(r.Context(), func(*manifest.Manifest) bool { return true }, false)
	r.check(err)
	return cleaning
}

func (r *costlyRig) anyStage() string { return []string{"games", "net"}[r.IntN(2)] }

func (r *costlyRig) collect(limits Limits) {
	limits.Size, limits.Age = []int64{-1, 0, 3000}[r.IntN(3)], []time.Duration{-1, 0, 30 * 24 * time.Hour}[r.IntN(3)]
	told := false
	limits.Confirm = func(CostlyWork) error {
		told = true
		return nil
	}
	freed, err := r.workspace.Collect(r.Context(), limits)
	if err != nil && (!strings.Contains(err.Error(), "is not a valid manifest") || freed.RemovedFiles > 0) {
		r.Fatal(err)
	}
	// Only what a flag named may go, and only after the user was told.
	maps.DeleteFunc(r.made, func(v variant, _ string) bool {
		named := v.stage == "games" && limits.EngineTime || v.stage == "net" && limits.Trainings
		return told && named && !r.inPlace(v)
	})
}

func (r *costlyRig) events() map[string]func() {
	return map[string]func(){
		"build": func() { r.buildOne(r.anyStage()) },
		"edit and build": func() {
			name := r.anyStage()
			r.setting[name] = r.IntN(3)
			r.buildOne(name)
		},
		"age":              func() { r.age(40 * 24 * time.Hour) },
		"clean":            func() { r.clean() },
		"gc":               func() { r.collect(Limits{}) },
		"gc --engine-time": func() { r.collect(Limits{EngineTime: true}) },
		"gc --trainings":   func() { r.collect(Limits{Trainings: true}) },
		"tear a manifest": func() {
			name := r.anyStage()
			v := variant{name, r.setting[name]}
			if r.inPlace(v) && len(r.workspace.History(name)) == 0 {
				delete(r.made, v) // With neither a manifest nor a store, it is a file like any of the user's.
			}
			_ = os.Truncate(r.workspace.Abs("out/"+name+manifest.Suffix), 100) // There may be none.
		},
		"delete the store": func() {
			r.check(os.RemoveAll(r.workspace.Abs(StoreName)))
			maps.DeleteFunc(r.made, func(v variant, _ string) bool { return !r.inPlace(v) })
		},
	}
}

func TestNothingCostlyIsLostOrDoneAgain(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newCostlyRig(t, seed)
			events := r.events()
			names := append(slices.Sorted(maps.Keys(events)), "edit and build", "edit and build", "edit and build", "gc", "gc")
			for range 40 {
				name := names[r.IntN(len(names))]
				t.Log(name, r.setting)
				events[name]()
			}
			for v := range maps.Clone(r.made) {
				r.setting[v.stage] = v.setting
				r.buildOne(v.stage)
			}
		})
	}
}

func TestBeingFreshIsAUse(t *testing.T) {
	r := newCostlyRig(t, 0)
	r.buildOne("games")
	r.age(40 * 24 * time.Hour)
	r.buildOne("games")
	r.check(os.RemoveAll(r.workspace.Abs("out")))
	limits := Limits{Size: -1, Age: 30 * 24 * time.Hour, EngineTime: true}
	if freed, err := r.workspace.Collect(t.Context(), limits); err != nil || freed.Removed > 0 {
		t.Fatalf("games that were fresh today: %+v, %v", freed, err)
	}
	r.age(40 * 24 * time.Hour)
	if freed, err := r.workspace.Collect(t.Context(), limits); err != nil || freed.Kept > 0 || freed.RemovedWork.EngineSeconds == 0 {
		t.Errorf("games that were not: %+v, %v", freed, err)
	}
}

func TestWhatTheStoreCannotTakeIsLeftOrMovedAside(t *testing.T) {
	r := newCostlyRig(t, 0)
	r.buildOne("net")
	first, manifestText := r.read("out/net"), r.read("out/net"+manifest.Suffix)
	forced := r.stage("net")
	forced.Force = true
	r.build(forced, Built, 1)
	// As from a backup: the store now has another net under this one's key.
	r.check(os.WriteFile(r.workspace.Abs("out/net"), []byte(first), 0o666))
	r.check(os.WriteFile(r.workspace.Abs("out/net"+manifest.Suffix), []byte(manifestText), 0o666))
	if cleaning := r.clean(); !slices.Equal(cleaning.Irreplaceable, []string{"out/net"}) || r.read("out/net") != first {
		t.Fatalf("clean gives %+v", cleaning)
	}
	r.setting["net"]++
	r.buildOne("net")
	if !slices.ContainsFunc(r.storedFiles(), func(name string) bool { return strings.Contains(name, "/edited/") && r.read(name) == first }) {
		t.Error("the first net is lost")
	}
}
