package artifacts

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/manifest"
)

func TestEngineTimeOutlivesItsCode(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 30, EngineTime: true}
	r.build(r.list("games", p, oldCode), Built, 30)
	r.build(r.list("games", p, newCode), Built, 0)
	p.Shards++
	r.build(r.list("games", p, newCode), Built, 1)
}

func TestOtherShardsDoNotOutliveTheirCode(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 5}
	r.build(r.list("rows", p, oldCode), Built, 5)
	r.build(r.list("rows", p, newCode), Built, 5)
}

func TestANewDialogueRedoesEverything(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 5, EngineTime: true}
	r.build(r.list("games", p, oldCode), Built, 5)
	p.Revision++
	r.build(r.list("games", p, newCode), Built, 5)
}

func TestOnlyARefusedResultIsRedone(t *testing.T) {
	r, p := newRig(t), listParams{Shards: 40, EngineTime: true}
	r.build(r.list("games", p, oldCode), Built, 40)
	p.Refuse = "game 23\n"
	r.shard = func(int) (string, error) { return "", errors.New("a power cut") }
	if o := r.try(r.list("games", p, newCode)); o.State != Failed {
		t.Fatalf("it is %s: %s", o.State, o.Reason)
	}
	// The refused result stays until there is a better one.
	r.build(r.list("others", listParams{Shards: 39, EngineTime: true}, newCode), Built, 0)

	r.shard = func(int) (string, error) { return "corrected", nil }
	r.build(r.list("games", p, newCode), Built, 1)
	if got := r.read("out/games"); !strings.Contains(got, "game 22\ncorrected\ngame 24\n") {
		t.Errorf("it wrote %q", got)
	}
	p.Shards--
	r.build(r.list("games", p, newCode), Built, 0)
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
	if freed, err := r.workspace.Collect(t.Context(), Limits{Size: 0, Age: -1, EngineTime: true}); err != nil || freed.RemovedFiles < 200 {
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
	step(newCode, Needed, Built, 0, 0) // Other code is no loss,
	p.Shards++
	step(newCode, Wanted, Built, 1, 0) // and nor are more games.
	p.Revision++
	step(newCode, Wanted, Failed, 0, 1)
	answer = true
	step(newCode, Wanted, Built, 4, 1)
	p.Revision++
	step(newCode, Named, Built, 4, 0)
}
