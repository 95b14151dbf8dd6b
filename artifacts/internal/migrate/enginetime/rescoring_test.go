package enginetime

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
)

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
