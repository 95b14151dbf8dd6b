package transcript

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
)

func TestGamesComeBackAsTheyWereStored(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := Game{
			FEN: "8/8/8/3k4/8/8/8/R3K3 w - - 0 1", End: "checkmates", Result: rapid.SampledFrom(storedResults).Draw(t, "result"),
			Moves: []chess.Move{1}, HasTimes: rapid.Bool().Draw(t, "times"), HasNodes: rapid.Bool().Draw(t, "nodes"),
		}
		for _, value := range rapid.SliceOfN(rapid.IntRange(-40000, 40000), 1, 20).Draw(t, "scores") {
			search := engineio.Result{Move: chess.Move(value), Depth: value & 63, Score: engineio.Score{Known: true, Mate: value%5 == 0, Value: value}}
			if g.HasTimes {
				search.Elapsed = time.Duration(value&1023) * time.Millisecond
			}
			if g.HasNodes {
				search.Nodes = int64(value) * int64(value)
			}
			g.Moves, g.Searches = append(g.Moves, search.Move), append(g.Searches, search)
		}
		data := Append(Append(nil, g), g)
		if got, err := Read(data); err != nil || !reflect.DeepEqual(got, []Game{g, g}) {
			t.Fatalf("got %+v, %v", got, err)
		}
		if _, err := Read(data[:len(data)-1]); !errors.Is(err, ErrUnreadable) {
			t.Fatalf("cut short, it gives %v", err)
		}
	})
}
