package artifacts

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/manifest"
)

func TestOtherCodeIsAdoptedOnASample(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 1000, EngineTime: true}
	old := r.build(r.list("games", p, oldCode), Built, 1000)
	o := r.build(r.list("games", p, newCode), Built, 10)
	if want := (manifest.Adoption{Kingmaker: old.Manifest.Kingmaker, Code: old.Manifest.Code.Digest, Shards: 1000, Sampled: 10}); len(o.Adopted) != 1 || o.Adopted[0] != want {
		t.Errorf("it adopted %+v, want %+v", o.Adopted, want)
	}
	p.Shards++
	o = r.build(r.list("games", p, newCode), Built, 1)
	if o.Adopted[0].Sampled != 10 {
		t.Errorf("a later build records %+v", o.Adopted)
	}
}

func TestWhatIsNotEngineTimeIsNotAdopted(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 5}
	r.build(r.list("rows", p, oldCode), Built, 5)
	r.build(r.list("rows", p, newCode), Built, 5)
}

func TestWhatCannotBeRepeatedIsAdoptedAsItIs(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 5, EngineTime: true, Timed: true}
	r.build(r.list("games", p, oldCode), Built, 5)
	r.build(r.list("games", p, newCode), Built, 0)
}

func TestARevisionAdoptsNothing(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 5, EngineTime: true}
	r.build(r.list("games", p, oldCode), Built, 5)
	p.Revision++
	r.build(r.list("games", p, newCode), Built, 5)
}

// Only the second shard differs, so a second sample of what a failed build left would pass.
func TestADifferentSampleRefusesAllForGood(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 30, EngineTime: true}
	r.workspace.Jobs = 1
	r.build(r.list("games", p, oldCode), Built, 30)
	broken, redone := true, map[int]bool{}
	r.shard = func(n int) (string, error) {
		if n == 10 && broken {
			return "", errors.New("a power cut")
		}
		redone[n] = true
		if n == 2 {
			return "corrected", nil
		}
		return fmt.Sprint("game ", n), nil
	}
	if o := r.try(r.list("games", p, newCode)); o.State != Failed || !strings.Contains(o.Reason, "came out differently") {
		t.Fatalf("it is %s: %s", o.State, o.Reason)
	}
	broken = false
	if o := r.try(r.list("games", p, newCode)); o.State != Built || len(redone) != 30 || len(o.Adopted) > 0 || !strings.Contains(r.read("out/games"), "corrected") {
		t.Errorf("it is %s after doing %d shards again, and adopted %v", o.State, len(redone), o.Adopted)
	}
}

func TestSmallResultsArePacked(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 500, EngineTime: true}
	r.build(r.list("games", p, oldCode), Built, 500)
	want := r.read("out/games")
	p.Shards = 600
	r.build(r.list("games", p, oldCode), Built, 100)
	p.Shards = 500
	r.build(r.list("games", p, oldCode), Restored, 0)
	if files := r.storedFiles(); len(files) > 15 {
		t.Fatalf("the store has %d files", len(files))
	}

	// gc takes out of a pack what is not needed.
	if freed, err := r.workspace.Collect(t.Context(), Limits{Size: 0, Age: -1}); err != nil || freed.RemovedFiles < 200 {
		t.Fatal(freed, err)
	}
	p.Shards = 510
	r.build(r.list("games", p, oldCode), Built, 10)

	// Damage costs only the shard that it touches.
	for _, name := range r.storedFiles() {
		if strings.Contains(name, "packs/") {
			data := []byte(r.read(name))
			data[len(data)/3] ^= 1
			r.check(errors.Join(os.Remove(r.workspace.Abs(name)), os.WriteFile(r.workspace.Abs(name), data, 0o666)))
		}
	}
	r.check(os.RemoveAll(r.workspace.Abs(StoreName + "/stages")))
	p.Shards = 500
	r.build(r.list("games", p, oldCode), Built, 1)
	if r.read("out/games") != want {
		t.Error("the output differs")
	}
}

func TestHoursAreRedoneOnlyWithConsent(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 3, EngineTime: true}
	asked, answer := 0, false
	r.workspace.Confirm = func(_ context.Context, _, _ string, spent time.Duration) bool {
		asked++
		if spent != 2*time.Hour {
			t.Errorf("it speaks of %v", spent)
		}
		return answer
	}
	step := func(code []string, how Asked, state State, ran int64, questions int) {
		t.Helper()
		if m, err := manifest.Read(r.workspace.Abs("out/games" + manifest.Suffix)); err == nil {
			m.Seconds = 7200
			text, _ := m.Encode()
			r.check(os.WriteFile(r.workspace.Abs("out/games"+manifest.Suffix), text, 0o666))
		}
		stage := r.list("games", p, code)
		stage.Asked, asked = how, 0
		r.build(stage, state, ran)
		if asked != questions {
			t.Fatalf("it asked %d times", asked)
		}
	}
	step(oldCode, Needed, Built, 3, 0)
	step(newCode, Needed, Built, 2, 0) // A sample is no loss,
	p.Shards++
	step(newCode, Wanted, Built, 1, 0) // and nor are more games.
	p.Revision++
	step(newCode, Wanted, Failed, 0, 1)
	answer = true
	step(newCode, Wanted, Built, 4, 1)
	p.Revision++
	step(newCode, Named, Built, 4, 0)
}
