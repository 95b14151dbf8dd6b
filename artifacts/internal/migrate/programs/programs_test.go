package programs

import (
	"context"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts/internal/migrate/earlier"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspacetest"
	"github.com/kingmaker/kingmaker/manifest"
)

func TestAnUnwatchedResultIsAdoptedOnceAndOutgrown(t *testing.T) {
	d := workspacetest.New(t)
	draft := &manifest.Manifest{Stage: "count", Params: map[string]manifest.Value{}, Code: manifest.Code{Package: "recipes/command"}}
	old := *draft
	old.Code.Parts = map[string]string{"go": "go1.25"}
	draft.Key, old.Key = draft.ComputeKey(), old.ComputeKey()
	d.Check(d.Store.PutRecord(store.Name(store.Stages, old.Key), record.Stage{Manifest: &old}))
	s := &Stage{
		Dir: d.Dir, Source: earlier.Source{Survey: &earlier.Survey{}, Store: d.Store}, Params: struct{}{},
		Find: func(_ context.Context, m *manifest.Manifest) *record.Stage { return record.LoadStage(d.Store, m.Key) },
	}

	adopted := s.AdoptUnwatched(t.Context(), draft)
	if adopted == nil || record.LoadStage(d.Store, draft.Key) == nil || s.Outgrown(adopted) {
		t.Fatalf("it adopted %+v", adopted)
	}
	if s.AdoptUnwatched(t.Context(), draft) != nil {
		t.Error("it adopted the result twice")
	}
	s.Watched(draft)
	if !s.Outgrown(adopted) {
		t.Error("the result still stands after the program was watched")
	}
}
