package sharedcache

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/remote"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspacetest"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

type notices struct {
	mutex sync.Mutex
	text  string
}

func (*notices) Started(string, string)                {}
func (*notices) Progress(string, string, int64, int64) {}

func (n *notices) Notice(_, text string) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.text += text
}

type noSecrets struct{}

func (noSecrets) Refusal(*record.Stage) string            { return "" }
func (noSecrets) Clean(*record.Stage, *record.Shard) bool { return false }

func TestAPushedResultIsFetchedUnlessItIsDamaged(t *testing.T) {
	mine, shared, data := workspacetest.New(t), workspacetest.New(t), []byte("1-0\n")
	sum := digest.Of(data)
	m := &manifest.Manifest{
		Stage: "games", Key: digest.OfString("key"), Declared: []manifest.Declared{{Name: "games", Path: "out/games"}},
		Outputs: []manifest.Output{{Name: "games", File: manifest.File{Path: "out/games", Size: 4, Digest: sum}}},
	}
	result := record.Stage{Version: record.StageVersion, Manifest: m, Pieces: map[string][]record.Piece{"games": {{Object: sum, End: 4}}}}
	mine.Check(mine.Store.PutObject(sum, data, true))
	mine.Check(mine.Store.PutRecord(store.Name(store.Stages, m.Key), result))
	told := &notices{}
	link := func(d workspacetest.Dir) *Cache {
		return New(t.Context(), d.Dir, remote.Settings{Remote: shared.Root}, told)
	}
	fetches := func() bool {
		yours := workspacetest.New(t)
		return link(yours).FetchStage(t.Context(), "games", m) != nil && yours.Store.HasObject(sum)
	}
	push := func() Pushed {
		pushed, err := link(mine).Push(t.Context(), []digest.Digest{m.Key}, noSecrets{}, true)
		mine.Check(err)
		return pushed
	}

	if fetches() || push().Files != 2 || !fetches() || push().Files != 0 || told.text != "" {
		t.Fatalf("a result does not travel, or travels twice: %s", told.text)
	}
	object := cachePrefix + store.Name(store.Objects, sum)
	shared.Check(os.Remove(shared.Abs(object)))
	shared.Write(object, "damaged")
	if fetches() || !strings.Contains(told.text, "is corrupt") {
		t.Errorf("the damage is not refused: %s", told.text)
	}
	if push().Repaired != 1 || !fetches() {
		t.Error("a push does not repair it")
	}

	// A later release's record must not reach the store, where it would stop gc.
	result.Version++
	later := store.Store{Dir: shared.Abs(cachePrefix)}
	shared.Check(later.PutRecord(store.Name(store.Stages, m.Key), result))
	if fetches() {
		t.Error("a later release's result is fetched")
	}
}
