package collect

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspacetest"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

type testDir struct{ workspacetest.Dir }

func newDir(t *testing.T) testDir { return testDir{workspacetest.New(t)} }

// add stores a result with one object, both last used so many days ago, and returns the object's digest.
func (d testDir) add(name string, days int, m manifest.Manifest) digest.Digest {
	m.Stage, m.Key = name, digest.OfString(name)
	data := []byte("the output of " + name)
	sum := digest.Of(data)
	result := record.Stage{Version: record.StageVersion, Manifest: &m, Pieces: map[string][]record.Piece{name: {{Object: sum, End: len(data)}}}}
	d.Check(d.Store.PutObject(sum, data, false))
	d.Check(d.Store.PutRecord(store.Name(store.Stages, m.Key), result))
	for _, file := range []string{store.Name(store.Objects, sum), store.Name(store.Stages, m.Key)} {
		d.Check(os.Chtimes(d.Store.Path(file), time.Time{}, time.Now().AddDate(0, 0, -days)))
	}
	return sum
}

func TestLimitsCoverOnlyTheCostsThatAreNamed(t *testing.T) {
	const week = 7 * 24 * time.Hour
	for want, limits := range map[string]Limits{
		"recent old games net": {Size: -1, Age: -1},
		"recent games net":     {Size: -1, Age: week},
		"games net":            {Size: 0, Age: -1},
		"recent net":           {Size: -1, Age: week, EngineTime: true},
		"games":                {Size: 0, Age: -1, Trainings: true},
	} {
		d := newDir(t)
		objects := map[string]digest.Digest{
			"recent": d.add("recent", 1, manifest.Manifest{}),
			"old":    d.add("old", 10, manifest.Manifest{}),
			"games":  d.add("games", 20, manifest.Manifest{EngineSeconds: 7200}),
			"net":    d.add("net", 30, manifest.Manifest{Training: true}),
		}
		_, err := GC(t.Context(), d.Dir.Dir, limits)
		d.Check(err)
		for name, object := range objects {
			if kept := d.Store.HasObject(object); kept != strings.Contains(want, name) {
				t.Errorf("under %+v, %s is kept: %v", limits, name, kept)
			}
		}
	}
}

func TestAnEnginesAnswersStayAlthoughNothingNamesThem(t *testing.T) {
	d := newDir(t)
	memos := answers.NewCache(d.Store).Memos("code")
	memos.OfEngine("searches", nil).Put("e4", "+30")
	memos.Open("cuts", nil).Put("a.pgn", "1 2 3")
	d.Check(memos.Save())
	for _, named := range []bool{false, true} {
		_, err := GC(t.Context(), d.Dir.Dir, Limits{EngineTime: named})
		d.Check(err)
		later := answers.NewCache(d.Store).Memos("code")
		_, search := later.OfEngine("searches", nil).Get("e4")
		if _, cut := later.Open("cuts", nil).Get("a.pgn"); cut || search == named {
			t.Errorf("with EngineTime %v, the search is kept: %v, and the cheap answer: %v", named, search, cut)
		}
	}
}

func TestARefusalRemovesNothing(t *testing.T) {
	d, refusal := newDir(t), errors.New("no")
	games, cheap := d.add("games", 20, manifest.Manifest{EngineSeconds: 7200}), d.add("cheap", 20, manifest.Manifest{})
	var told Work
	_, err := GC(t.Context(), d.Dir.Dir, Limits{EngineTime: true, Confirm: func(work Work) error {
		told = work
		return refusal
	}})
	if !errors.Is(err, refusal) || told.EngineSeconds != 7200 || !d.Store.HasObject(games) || !d.Store.HasObject(cheap) {
		t.Errorf("it told of %+v, and gave %v", told, err)
	}
}

func TestWhatCannotBeReadStopsIt(t *testing.T) {
	stage := store.Name(store.Stages, digest.OfString("other"))
	for name, spoil := range map[string]func(*store.Store) error{
		"a later record": func(s *store.Store) error {
			return s.PutRecord(stage, record.Stage{Version: record.StageVersion + 1, Manifest: &manifest.Manifest{}})
		},
		"a later header":          func(s *store.Store) error { return s.WriteFile(stage, []byte("KMS\x02 and more")) },
		"a later pack":            func(s *store.Store) error { return s.WriteFile(store.Packs+"/1-a", []byte("KMP\x02 and more")) },
		"an unlistable history":   func(s *store.Store) error { return s.WriteFile(store.History + "/games") },
		"an unlistable pack list": func(s *store.Store) error { return s.WriteFile(store.Packs) },
	} {
		d := newDir(t)
		object := d.add("old", 10, manifest.Manifest{})
		d.Check(spoil(d.Store))
		if _, err := GC(t.Context(), d.Dir.Dir, Limits{}); err == nil || !d.Store.HasObject(object) {
			t.Errorf("with %s it gave %v, and the object is kept: %v", name, err, d.Store.HasObject(object))
		}
	}
}
