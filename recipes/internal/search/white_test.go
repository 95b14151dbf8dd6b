package search

import (
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
)

func TestEngineScoresBecomeWhites(t *testing.T) {
	for _, c := range []struct {
		score engineio.Score
		mover chess.Color
		want  int16
	}{
		{engineio.Score{Known: true, Value: 40}, chess.White, 40},
		{engineio.Score{Known: true, Value: 40}, chess.Black, -40},
		{engineio.Score{Known: true, Value: 99999}, chess.Black, -31000},
		{engineio.Score{Known: true, Mate: true, Value: 2}, chess.Black, -31997},
		{engineio.Score{Known: true, Mate: true, Value: -2}, chess.Black, 31996},
		{engineio.Score{}, chess.White, NoScore},
	} {
		if got := WhitesScore(c.score, c.mover); got != c.want {
			t.Errorf("%v for %v: got %d, want %d", c.score, c.mover, got, c.want)
		}
	}
}
