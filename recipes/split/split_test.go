package split_test

import (
	"bytes"
	"context"
	"runtime"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts"
	_ "github.com/kingmaker/kingmaker/internal" // Code digests need the sources.
	"github.com/kingmaker/kingmaker/internal/recipe"
	_ "github.com/kingmaker/kingmaker/recipes" // And these.
	"github.com/kingmaker/kingmaker/recipes/split"
)

func liveBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestFinishedPartsAreNotHeldInMemory(t *testing.T) {
	const parts, rows = 64, 512
	text := bytes.Repeat(append(bytes.Repeat([]byte{'x'}, 1023), '\n'), parts*rows)

	// What is still live when the recipe returns was held for the whole run.
	var held int64
	bound := split.Recipe.With("split", split.Params{Rows: rows})
	run := bound.Run
	bound.Run = func(ctx context.Context, job recipe.Job) error {
		before := liveBytes()
		defer func() { held = liveBytes() - before }()
		return run(ctx, job)
	}

	w := &artifacts.Workspace{Root: t.TempDir()}
	graph, err := w.NewGraph([]*artifacts.Stage{{
		Name: "split", Recipe: bound,
		Inputs:  []artifacts.Input{{Role: "data", Path: "in.txt", Data: text}},
		Outputs: []artifacts.Output{{Name: "parts", Path: "parts", Folder: true}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	outcomes, err := w.Build(t.Context(), graph)
	if err != nil {
		t.Fatal(err)
	}
	if outcomes[0].State != artifacts.Built || len(outcomes[0].Manifest.Outputs) != parts {
		t.Fatalf("want %d parts, got %+v", parts, outcomes[0])
	}
	if held > int64(len(text))/4 {
		t.Errorf("splitting %d bytes held %d in memory", len(text), held)
	}
}
