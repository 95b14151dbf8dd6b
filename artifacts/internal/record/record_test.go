package record

import (
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspacetest"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

func TestARecordCountsOnlyUnderItsKeyAndUpToOurVersion(t *testing.T) {
	d, key := workspacetest.New(t), digest.OfString("key")
	for name, c := range map[string]struct {
		stage Stage
		want  bool
	}{
		"ours":        {Stage{Version: StageVersion, Manifest: &manifest.Manifest{Key: key}}, true},
		"later":       {Stage{Version: StageVersion + 1, Manifest: &manifest.Manifest{Key: key}}, false},
		"another key": {Stage{Version: StageVersion, Manifest: &manifest.Manifest{}}, false},
	} {
		d.Check(d.Store.PutRecord(store.Name(store.Stages, key), c.stage))
		if loaded := LoadStage(d.Store, key) != nil; loaded != c.want {
			t.Errorf("%s is loaded: %v", name, loaded)
		}
	}
}

func TestPiecesAreReadInOrderAndChecked(t *testing.T) {
	d, data := workspacetest.New(t), []byte("e2e4 e7e5")
	sum := digest.Of(data)
	d.Check(d.Store.PutObject(sum, data, true))
	got, err := io.ReadAll(NewReader(d.Store, []Piece{{Object: sum, Start: 5, End: 9}, {Object: sum, End: 4}}))
	if err != nil || string(got) != "e7e5e2e4" {
		t.Errorf("it reads %q, %v", got, err)
	}
	if _, err := io.ReadAll(NewReader(d.Store, []Piece{{Object: sum, End: 10}})); !errors.Is(err, store.ErrDamaged) {
		t.Errorf("a piece past the end gives %v", err)
	}
}

func TestHistoryComesLatestFirst(t *testing.T) {
	d := workspacetest.New(t)
	for _, path := range []string{"out/a", "elsewhere", "out/a"} {
		d.Check(AddBuild(d.Store, "built", &manifest.Manifest{Stage: "net:a/b", Declared: []manifest.Declared{{Path: path}}}))
	}
	builds := slices.Collect(History(d.Store, "net:a/b"))
	declared, err := EverDeclared(d.Store)
	if len(builds) != 3 || builds[0].Number != 3 || len(declared) != 2 || err != nil {
		t.Errorf("the builds are %v, and declared %v (%v)", builds, declared, err)
	}
}
