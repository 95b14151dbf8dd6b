package gameset

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

const text = `[White "A"] [Black "B"]
1. f3 {book} e5 {+1.50/9} 2. g4 Qh4 {[%eval #0]} 0-1
1. f3 e5 2. g4 Qh4 1-0
[White "C"] [FEN "1r3kr1/8/8/8/8/8/8/1R3KR1 b GBgb - 4 9"]
9... O-O-O *
[FEN "7k/8/6K1/8/8/8/8/5Q2 w - -"] Qf7 1/2-1/2
`

func encoded() (games, ledger recipe.Blob) {
	var reader pgn.Reader
	reader.Reset([]byte(text), 0)
	writer := NewWriter(nil, nil)
	for g := range reader.Games() {
		writer.Add(g)
	}
	return recipe.Inline(writer.Shard), recipe.Inline(writer.Finish([]byte("notes")))
}

func TestGamesComeBackAsTheyWereRead(t *testing.T) {
	shard := Shard{}
	shard.Blob, _ = encoded()
	kept := func() (games []string) {
		task := shard.Task(nil)
		err := Each(&recipe.Shard{Inputs: [][]byte{task.Inputs[0].Data, task.Inputs[1].Data}}, func(g *Game) error {
			games = append(games, fmt.Sprintf("%d %q %s %v %v %v %v %v %v", g.Index, g.Player(chess.White), g.Start.FEN(), g.Moves, g.Scores, g.Result, g.Ending, g.Labelled, g.Chess960))
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return games
	}
	want := []string{
		`0 "A" ` + chess.StartFEN + " [f2f3 e7e5 g2g4 d8h4] [{0 1 false} {-150 2 false} {0 0 false} {-1 3 true}] 0-1 checkmate true false",
		`1 "" ` + chess.StartFEN + " [f2f3 e7e5 g2g4 d8h4] [] 1-0 checkmate false false",
		`2 "C" 1r3kr1/8/8/8/8/8/8/1R3KR1 b KQkq - 4 9 [f8b8] [] * not ended false true`,
		`3 "" 7k/8/6K1/8/8/8/8/5Q2 w - - 0 1 [f1f7] [] 1/2-1/2 stalemate true false`,
	}
	if got := kept(); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	shard.Duplicates.Add(1)
	if got := kept(); !slices.Equal(got, slices.Delete(want, 1, 2)) {
		t.Errorf("with a duplicate, got %q", got)
	}
}

func TestGamesAreFoundByIndexAndByID(t *testing.T) {
	games, ledger := encoded()
	sources := Sources{Shards: []Source{{File: "a.pgn", Line: 100, Games: games, Ledger: ledger}}}
	load := func(blob recipe.Blob) ([]byte, error) { return blob.Data, nil }
	second, err := sources.Locate(load, 0, 1)
	if err != nil || second.File != "a.pgn" || second.Line != 102 || second.Result != "1-0" {
		t.Fatalf("got %+v, %v", second, err)
	}
	id, err := ParseID(second.GameID)
	if err != nil {
		t.Fatal(err)
	}
	// The first two games have the same moves.
	if first, err := sources.Find(load, id); err != nil || first.Line != 100 || first.White != "A" || first.Black != "B" {
		t.Errorf("got %+v, %v", first, err)
	}
	if place, err := sources.Find(load, id+1); err == nil {
		t.Errorf("an unknown id gives %+v", place)
	}
	if place, err := sources.Locate(load, 0, 4); err == nil {
		t.Errorf("a game past the end gives %+v", place)
	}
}

func TestCutOffBytesAreAnError(t *testing.T) {
	games, ledger := encoded()
	if Decode(games.Data[:games.Size-1], nil, func(*Game) error { return nil }) == nil {
		t.Error("a cut-off shard is accepted")
	}
	if _, err := ParseLedger(ledger.Data[:ledger.Size-1]); err == nil {
		t.Error("a cut-off ledger is accepted")
	}
}
