package play

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// A whimsical engine plays and scores at random, likes to castle and to take moves back, and now and then fails.
type whimsical struct {
	*rand.Rand
	start chess.Position
	lead  int
}

func (w *whimsical) NewGame(_ context.Context, start *chess.Position, _ engineio.Limit) error {
	w.start, w.lead = *start, 0
	return nil
}

func (w *whimsical) Play(_ context.Context, turn engineio.Turn) (engineio.Result, error) {
	position := w.start
	for _, move := range turn.Moves {
		position.Play(move)
	}
	if mishap := w.IntN(3000); mishap < 4 {
		return engineio.Result{Resigned: mishap == 0}, []error{nil, engineio.ErrCrashed, engineio.ErrTimeout, engineio.ErrIllegalMove}[mishap]
	}
	moves := position.AppendMoves(nil)
	slices.Sort(moves)
	result := engineio.Result{Move: moves[w.IntN(len(moves))], Depth: 1 + w.IntN(40), Elapsed: time.Duration(w.IntN(90)) * time.Millisecond}
	for _, move := range moves {
		back := len(turn.Moves) > 3 && move == turn.Moves[len(turn.Moves)-4]
		if back && w.IntN(2) == 0 || strings.HasPrefix(position.SAN(move), "O-O") {
			result.Move = move
		}
	}
	w.lead = -w.lead + w.IntN(61) - 30
	result.Score = engineio.Score{Known: w.IntN(50) > 0, Value: w.lead}
	if w.IntN(50) == 0 {
		result.Score = engineio.Score{Known: true, Mate: true, Value: w.IntN(9) - 4}
	}
	for _, move := range moves[:min(turn.MultiPV, len(moves))] {
		result.Lines = append(result.Lines, engineio.Line{Move: move, Score: engineio.Score{Known: true, Value: w.lead - w.IntN(60)}})
	}
	return result, nil
}

// variedGames plays the same games each time, under every kind of rule.
func variedGames(t *testing.T) (games []*Game) {
	if testing.Short() {
		t.Skip("it plays hundreds of games")
	}
	adjudication := Adjudication{WinScore: 250, WinMoves: 2, DrawScore: 20, DrawMoves: 2, DrawAfter: 30}
	for n := range 360 {
		rules, limit := Rules{}, engineio.Limit{Nodes: 1}
		switch n % 4 {
		case 1:
			rules.Adjudication = adjudication
		case 2:
			rules.Temperature = Temperature{Plies: 6, Lines: 3, Margin: 30}
		case 3:
			limit, rules.TimeMargin = engineio.Limit{Clock: "4+0.02"}, 10*time.Millisecond
		}
		random := Random("varied", 1, n)
		player := Player{&whimsical{Rand: random}, limit}
		openings := Openings{Variant: []string{"standard", "chess960", "dfrc"}[n%3], RandomPlies: n % 7}
		opening, err := openings.Draw(t.Context(), Opening{}, random, player)
		var game *Game
		if err == nil {
			game, err = Play(t.Context(), player, player, opening, rules, random)
		}
		if err != nil {
			t.Fatal(err)
		}
		if !game.Stands(openings, Opening{}, Random("varied", 1, n), rules) {
			t.Fatalf("the referee refuses a game that was just played:\n%s", game.AppendPGN(nil, "", ""))
		}
		games = append(games, game)
	}
	return games
}

// The referee cannot see a change to the form of a transcript, or to how a temperature chooses. This can.
func TestGamesAreAsStored(t *testing.T) {
	const want = "4a11d407574aa1f5daa5989c0cea7124"
	var transcript, text []byte
	ends := map[End]bool{}
	for _, game := range variedGames(t) {
		transcript, text, ends[game.End] = game.AppendTranscript(transcript), game.AppendPGN(text, "", ""), true
	}
	for _, end := range []End{Checkmate, Stalemate, Repetition, FiftyMoves, DeadPosition, Resignation, AdjudicatedWin, AdjudicatedDraw, IllegalMove, Crash, Timeout} {
		if !ends[end] {
			t.Errorf("no game is among the %s", end)
		}
	}
	if !bytes.Contains(text, []byte(" O-O-O ")) || !bytes.Contains(text, []byte("=N")) {
		t.Error("no game has long castling, or none an underpromotion")
	}
	if got := digest.Of(transcript).String(); got != want {
		t.Errorf("the games have changed, to %s; unless the referee refuses just the stored games that differ, raise engineio.DialogueVersion", got)
	}
}

func TestTranscriptsLoseNothing(t *testing.T) {
	for _, game := range variedGames(t) {
		transcript, want := game.AppendTranscript(nil), game.AppendPGN(nil, "Event", "1")
		read, err := ReadTranscript(transcript)
		if err != nil || len(read) != 1 {
			t.Fatal(err, len(read))
		}
		read[0].players = game.players
		if !bytes.Equal(read[0].AppendPGN(nil, "Event", "1"), want) {
			t.Fatalf("this game\n%s\ncomes back as\n%s", want, read[0].AppendPGN(nil, "Event", "1"))
		}
		if _, err := ReadTranscript(transcript[:len(transcript)-1]); err == nil {
			t.Fatalf("cut short, it gives %v", err)
		}
	}
}

// The oracle is to play each game again under the other rules, with an engine that answers as before.
func TestTheRefereeRefusesJustTheGamesThatWouldDiffer(t *testing.T) {
	before := Rules{Adjudication: Adjudication{WinScore: 250, WinMoves: 2}}
	for name, after := range map[string]Rules{
		"sooner": {Adjudication: Adjudication{WinScore: 250, WinMoves: 2, MaxMoves: 90}},
		"later":  {Adjudication: Adjudication{WinScore: 255, WinMoves: 2}},
	} {
		refused := 0
		for n := range 40 {
			transcript := func(rules Rules) []byte {
				player := Player{&whimsical{Rand: Random("referee", 1, n)}, engineio.Limit{Nodes: 1}}
				game, err := Play(t.Context(), player, player, Opening{}, rules, nil)
				if err != nil {
					t.Fatal(err)
				}
				return game.AppendTranscript(nil)
			}
			stored, err := ReadTranscript(transcript(before))
			if err != nil {
				t.Fatal(err)
			}
			stands := stored[0].Stands(Openings{}, Opening{}, nil, after)
			if same := bytes.Equal(transcript(before), transcript(after)); stands != same {
				t.Errorf("%s, game %d: it stands: %t; it would be the same: %t", name, n, stands, same)
			}
			if !stands {
				refused++
			}
			if stored[0].Stands(Openings{RandomPlies: 1}, Opening{}, Random("referee", 1, n), before) {
				t.Errorf("game %d stands with another opening", n)
			}
		}
		if refused == 0 || refused == 40 {
			t.Errorf("%s: %d of 40 games are refused, which tests little", name, refused)
		}
	}
}

func FuzzTranscript(f *testing.F) {
	f.Add([]byte("\x01\x00\x07crashes\x01\x01\x01\x0c\x07\x34\x09\x05\x1d"))
	f.Fuzz(func(_ *testing.T, data []byte) {
		games, _ := ReadTranscript(data)
		for _, game := range games {
			game.AppendPGN(nil, "", "")
		}
	})
}
