package artifacts

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/code"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

func nothing(context.Context, recipe.Job) error { return nil }

func TestFreshRestoredAndBuilt(t *testing.T) {
	r := newRig(t)
	three, four := listParams{Shards: 3}, listParams{Shards: 4}
	r.build(r.list("rows", three, oldCode), Built, 3)
	r.build(r.list("rows", three, oldCode), Fresh, 0)
	if o := r.build(r.list("rows", four, oldCode), Built, 1); o.Reason != "list.shards: 3 -> 4" {
		t.Errorf("the reason is %q", o.Reason)
	}
	r.check(os.WriteFile(r.workspace.Abs("out/rows"), []byte("mine"), 0o666))
	r.build(r.list("rows", three, oldCode), Restored, 0)
	if r.read("out/rows") != "game 1\ngame 2\ngame 3\n" {
		t.Errorf("it restored %q", r.read("out/rows"))
	}
	kept := false
	for _, name := range r.storedFiles() {
		kept = kept || strings.Contains(name, "/edited/") && r.read(name) == "mine"
	}
	if !kept {
		t.Error("the edited output is lost")
	}
}

func TestAnUnchangedOutputCutsOff(t *testing.T) {
	r := newRig(t)
	reader := func() *Stage { return r.plain("reader", nothing, Input{Role: "rows", Stage: "rows"}) }
	r.try(r.list("rows", listParams{Shards: 2}, oldCode), reader())
	if o := r.try(r.list("rows", listParams{Shards: 2}, newCode), reader()); o.State != Fresh || r.ran.Load() != 4 {
		t.Errorf("the reader is %s, after %d shards in all", o.State, r.ran.Load())
	}
}

func TestAFailureShowsNothingAndKeepsItsShards(t *testing.T) {
	for name, fail := range map[string]func() error{"error": func() error { return errors.New("no luck") }, "panic": func() error { panic("no luck") }} {
		t.Run(name, func(t *testing.T) {
			r, p := newRig(t), listParams{Shards: 3}
			r.workspace.Jobs = 1
			sound := r.shard
			r.shard = func(n int) (string, error) {
				if n == 3 {
					return "", fail()
				}
				return sound(n)
			}
			o := r.try(r.list("rows", p, oldCode), r.plain("reader", nothing, Input{Role: "rows", Stage: "rows"}))
			if o.State != Failed || o.Reason != "needs rows, which failed" || fspath.Taken(r.workspace.Abs("out")) {
				t.Fatalf("the reader is %s: %s", o.State, o.Reason)
			}
			r.shard = sound
			r.build(r.list("rows", p, oldCode), Built, 1)
		})
	}
}

func TestAnInputThatChangesUnderAStageStartsItAgain(t *testing.T) {
	r := newRig(t)
	r.check(os.WriteFile(r.workspace.Abs("in"), []byte("first"), 0o666))
	var read []string
	o := r.try(r.plain("reader", func(_ context.Context, job recipe.Job) error {
		file, err := job.Inputs("in")[0].Open()
		if err != nil {
			return err
		}
		text, err := io.ReadAll(file)
		read = append(read, string(text))
		if len(read) == 1 {
			err = os.WriteFile(r.workspace.Abs("in"), []byte("second"), 0o666)
		}
		return errors.Join(err, file.Close())
	}, Input{Role: "in", Path: "in"}))
	if o.State != Built || strings.Join(read, " ") != "first second" || o.Manifest.Inputs[0].Size != 6 {
		t.Errorf("it is %s after reading %q", o.State, read)
	}
}

func TestGraphsThatCannotBeBuilt(t *testing.T) {
	r := newRig(t)
	needing := func(name, other string) *Stage { return r.plain(name, nothing, Input{Stage: other}) }
	twin := r.plain("twin", nothing)
	twin.Outputs[0].Path = "out/a"
	for says, stages := range map[string][]*Stage{
		"a -> b -> a":              {needing("a", "b"), needing("b", "a")},
		"which is not declared":    {needing("a", "b")},
		"both write out/a":         {r.plain("a", nothing), twin},
		"write over its own input": {r.plain("a", nothing, Input{Path: "out/a"})},
	} {
		if o := r.try(stages...); !strings.Contains(o.Error, says) {
			t.Errorf("the error %q does not say %q", o.Error, says)
		}
	}
}

func TestMovingARecipeReplaysNoGame(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 5, EngineTime: true, Timed: true}
	at := func(folder string) *Stage {
		stage := r.list("games", p, nil)
		stage.Recipe.Package = code.Module + "/" + folder
		return stage
	}
	before := r.build(at("internal/sys/digest"), Built, 5)
	after := r.build(at("internal/sys/compression"), Built, 0)
	if before.Manifest.Code.Package != after.Manifest.Code.Package {
		t.Errorf("its ID went from %s to %s", before.Manifest.Code.Package, after.Manifest.Code.Package)
	}
}
