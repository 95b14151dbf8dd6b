package bisect

import (
	"testing"

	"github.com/kingmaker/kingmaker/internal/results/bisection"
	"github.com/kingmaker/kingmaker/internal/results/elo"
)

func TestTheBlameIsSharedWithCommitsThatCouldNotBePlayed(t *testing.T) {
	b := bisector{builds: []int{0, 4, 5}, search: bisection.NewSearch(3)}
	for _, commit := range []bisection.Commit{
		{ID: "good"}, {ID: "same", PassedOver: "it gives the same program as good"}, {ID: "broken", PassedOver: doesNotBuild},
		{ID: "mute", PassedOver: doesNotPlay}, {ID: "weak"}, {ID: "bad"},
	} {
		b.p.Commits, b.result.Commits = append(b.p.Commits, Commit{ID: commit.ID}), append(b.result.Commits, commit)
	}
	b.search.Add(bisection.Span{Older: 0, Newer: 1}, elo.Pairs{60, 20, 15, 3, 2})
	b.search.Add(bisection.Span{Older: 1, Newer: 2}, elo.Pairs{10, 20, 40, 20, 10})
	b.conclude()
	const want = "weak lost the Elo, unless it was mute or broken, which could not be played"
	if r := b.result; r.Commit != "weak" || r.Probability < bisection.Sure || r.Reason != want {
		t.Errorf("got %+v", r)
	}
}
