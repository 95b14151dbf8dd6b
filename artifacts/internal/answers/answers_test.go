package answers

import (
	"fmt"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspacetest"
)

func TestSavedAnswersReachLaterRunsOfTheSameCode(t *testing.T) {
	d := workspacetest.New(t)
	for i := range mostSegments + 2 {
		memos := NewCache(d.Store).Memos("code")
		memos.Open("scores", nil).Put(fmt.Sprint("position ", i), fmt.Sprint(i))
		d.Check(memos.Save())
	}
	NewCache(d.Store).Memos("code").Open("scores", nil).Put("unsaved", "1")

	later := NewCache(d.Store).Memos("code")
	memo := later.Open("scores", nil)
	for question, want := range map[string]string{"position 0": "0", "position 65": "65", "unsaved": ""} {
		if got, _ := memo.Get(question); got != want {
			t.Errorf("%s has the answer %q, want %q", question, got, want)
		}
	}
	if segments := d.Store.List(record.TopicFolder(later.Topics()[0])); len(segments) > 2 {
		t.Errorf("%d segments were left unmerged", len(segments))
	}
	if _, known := NewCache(d.Store).Memos("other code").Open("scores", nil).Get("position 0"); known {
		t.Error("other code got the answer")
	}

	forced := NewCache(d.Store)
	forced.Forget = true
	if _, known := forced.Memos("code").Open("scores", nil).Get("position 0"); known {
		t.Error("a forced run got the answer")
	}
}
