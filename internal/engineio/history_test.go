package engineio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
)

func kingAfter(t *testing.T, fen, moves string) King {
	t.Helper()
	game := &History{Start: *position(t, fen)}
	board := game.Start
	for word := range strings.FieldsSeq(moves) {
		move, err := chess.ParseMove(&board, word)
		if err != nil {
			t.Fatal(err)
		}
		board.Play(move)
		game.Moves = append(game.Moves, move)
	}
	return King{Position: board, History: game}
}

func TestADumpIsToldTheMoves(t *testing.T) {
	const (
		rooks    = "4k3/8/8/8/8/8/8/4K2R w K - 0 1"
		chess960 = "4k3/8/8/8/8/8/8/5K1R w H - 0 1"
	)
	// The first two reach one position, and the second must not get the first's remembered answer.
	kings := []King{kingAfter(t, rooks, "Rf1 Kd8 Kf2 Ke8 Kg1"), kingAfter(t, rooks, "Kf2 Kd8 Rf1 Ke8 Kg1"), kingAfter(t, rooks, "O-O")}
	for _, c := range []struct {
		like    string
		request []string
		kings   []King
		want    []string
	}{
		{"", []string{"position fen {start} moves {moves}", "evalkingdump {side}"}, kings, []string{
			"position fen " + rooks + " moves h1f1 e8d8 e1f2 d8e8 f2g1\nevalkingdump w\n", " moves e1f2 e8d8 h1f1 d8e8 f2g1\n",
			" moves e1g1\n",
		}},
		{"typhoon", []string{"setboard {start}", "usermove {move}", "evalkingdump {side}"}, kings[:2], []string{
			"setboard " + rooks + "\nusermove h1f1\nusermove e8d8\nusermove e1f2\nusermove d8e8\nusermove f2g1\nevalkingdump w\n", "usermove e1f2\nusermove e8d8\n",
		}},
	} {
		log := filepath.Join(t.TempDir(), "log")
		s := rogue(t, Settings{Dump: Dialogue{Request: c.request, Reply: "kingdump ", Remember: true}}, "-like="+c.like, "-log", log)
		for _, k := range c.kings {
			dumps, err := s.Dumps(t.Context(), []King{k})
			if err != nil || len(dumps[0].Values) == 0 || dumps[0].Values[0] != float64(k.Position.King(chess.White)) {
				t.Fatalf("%s gave %v, %v", k.Position.FEN(), dumps, err)
			}
		}
		sent, _ := os.ReadFile(log)
		for _, want := range c.want {
			if !strings.Contains(string(sent), want) {
				t.Errorf("%q was not sent, in:\n%s", want, sent)
			}
		}
	}

	s := rogue(t, Settings{Dump: Dialogue{Request: []string{"position startpos moves {moves}", "evalkingdump {side}"}, Reply: "kingdump "}})
	_, err := s.Dumps(t.Context(), kings)
	wantError(t, err, rooks, "needs {start}")

	// The start decides the variant, although the last position no longer shows it.
	s = rogue(t, Settings{Dump: Dialogue{Request: []string{"position fen {start} moves {moves}", "evalkingdump {side}"}, Reply: "kingdump "}})
	_, err = s.Dumps(t.Context(), []King{kingAfter(t, chess960, "O-O")})
	wantError(t, err, "cannot play Chess960")
}
