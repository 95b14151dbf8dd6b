package migrate

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspacetest"
	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/engineio/transcript"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

func TestAnUnwatchedResultIsAdoptedOnceAndSuperseded(t *testing.T) {
	d := workspacetest.New(t)
	draft := &manifest.Manifest{Stage: "count", Params: map[string]manifest.Value{}, Code: manifest.Code{Package: "recipes/command"}}
	old := *draft
	old.Code.Parts = map[string]string{"go": "go1.25"}
	draft.Key, old.Key = draft.ComputeKey(), old.ComputeKey()
	d.Check(d.Store.PutRecord(store.Name(store.Stages, old.Key), record.Stage{Manifest: &old}))
	s := &Stage{
		Dir: d.Dir, Survey: &Survey{}, Recipe: recipe.Bound{Params: struct{}{}, Traits: recipe.Traits{UserProgram: true}},
		Find: func(_ context.Context, m *manifest.Manifest) *record.Stage { return record.LoadStage(d.Store, m.Key) },
		Candidates: func(_ context.Context, draft, _ *manifest.Manifest) iter.Seq[*manifest.Manifest] {
			return slices.Values([]*manifest.Manifest{draft})
		},
	}

	adopted := s.Result(t.Context(), draft)
	if adopted == nil || record.LoadStage(d.Store, draft.Key) == nil || s.Superseded(adopted) {
		t.Fatalf("it adopted %+v", adopted)
	}
	if s.Result(t.Context(), draft) != nil {
		t.Error("it adopted the result twice")
	}
	d.Check(s.Published(draft, nil))
	if !s.Superseded(adopted) {
		t.Error("the result still stands after the program was watched")
	}
}

func TestGamesInPGNBecomeATranscript(t *testing.T) {
	const text = `[Event "Gate"]

1. f3 {book} e5 {+0.29/7 0.012s} 2. g4 {-M2/7 1.500s} Qh4#
{+M1/6 0.000s, Black mates} 0-1

[Event "Gate"]
[FEN "8/8/8/3k4/8/8/8/R3K3 w - - 0 1"]

{White wins by adjudication: SyzygyTB} 1-0

`
	data, ok := transcriptOfPGN([]byte(text), true)
	games, err := transcript.Read(data)
	if !ok || err != nil {
		t.Fatal(ok, err)
	}
	var got string
	for _, g := range games {
		got += fmt.Sprintf("%s %s %v", g.End, g.Result, g.Moves)
		for _, search := range g.Searches {
			got += fmt.Sprintf(" %s/%d/%s", search.Score, search.Depth, search.Elapsed)
		}
		got += ";"
	}
	if want := "checkmates 0-1 [f2f3 e7e5 g2g4 d8h4] cp 29/7/12ms mate -1/7/1.5s mate 1/6/0s;tablebase_wins 1-0 [];"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, ok := transcriptOfPGN([]byte("[Event \"?\"]\n\n1. e5 {White mates} 1-0\n\n"), false); ok {
		t.Error("an illegal move is converted")
	}
}

func TestPiecesHoldEachKeptGameOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		duplicate := rapid.SliceOfN(rapid.Bool(), 1, 100).Filter(func(d []bool) bool { return slices.Contains(d, false) }).Draw(t, "duplicate")
		kept := func(s gameset.Shard) (games []int) {
			for game := range duplicate {
				if !s.Duplicates.Has(game) {
					games = append(games, game)
				}
			}
			return games
		}
		var whole gameset.Shard
		for game, is := range duplicate {
			if is {
				whole.Duplicates.Add(game)
			} else {
				whole.Games++
			}
		}
		var got []int
		for _, piece := range pieces(whole) {
			games := kept(piece)
			if int64(len(games)) != piece.Games || len(games) > gamesPerSearch {
				t.Fatalf("a piece of %d games holds %v", piece.Games, games)
			}
			got = append(got, games...)
		}
		if !slices.Equal(got, kept(whole)) {
			t.Fatalf("the pieces hold %v, want %v", got, kept(whole))
		}
	})
}
