package engineio

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func realEngine(t testing.TB, name string) *Session {
	t.Helper()
	if name == "squire" {
		return open(t, enginetest.NewWorker(t, enginetest.SquireDump(t)), Settings{})
	}
	if testing.Short() && name != "fairymax" {
		t.Skip("starts a large engine")
	}
	// With no worker there is no memo, so a repeated question reaches the engine.
	w := enginetest.NewWorker(t, testkit.Program(t, name))
	s := New(Settings{Name: name, Role: "engine"}, w, w.Scratch)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

const blackIsAQueenUp = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNB1KBNR b KQkq - 0 3"

func TestRealEngines(t *testing.T) {
	t.Parallel()
	for name, can := range map[string]struct{ nodes, eval, chess960 bool }{
		"squire": {true, true, true}, "stockfish": {true, true, true}, "fairy-stockfish": {true, true, true},
		"ethereal-chess": {chess960: true}, "fairymax": {},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, depth := realEngine(t, name), Limit{Depth: 5}
			first := analyse(t, s, blackIsAQueenUp, depth)
			for fen, want := range map[string]string{
				"6k1/5ppp/8/8/8/8/8/4R1K1 w - - 0 1": "e1e8", "4r1k1/8/8/8/8/8/5PPP/6K1 b - - 0 1": "e8e1",
			} {
				if r := analyse(t, s, fen, depth); r.Move.UCI(false) != want || r.Score.String() != "mate 1" {
					t.Errorf("%s gave %+v, want mate by %s", fen, r, want)
				}
			}
			again := analyse(t, s, blackIsAQueenUp, depth)
			if first.Score.Value < 400 || again.Score != first.Score || again.Nodes != first.Nodes {
				t.Errorf("a queen up it gave %+v, and later %+v", first, again)
			}
			analyse(t, s, blackIsAQueenUp, Limit{Movetime: 20})

			if _, err := s.Analyse(t.Context(), position(t, blackIsAQueenUp), Limit{Nodes: 500}); can.nodes != (err == nil) {
				t.Errorf("a nodes limit gave %v", err)
			} else if err != nil {
				wantError(t, err, "ignores a nodes limit")
			}
			statics, err := s.Statics(t.Context(), []chess.Position{*position(t, blackIsAQueenUp)})
			if can.eval && (err != nil || statics[0].Eval < 400 || statics[0].Quiescence < 400) || !can.eval && !errors.Is(err, ErrNoCommand) {
				t.Errorf("static scores a queen up are %v, %v", statics, err)
			}
			playGame(t, s, chess.Start(), Limit{Clock: "2+0.01"})
			if can.chess960 {
				playGame(t, s, *position(t, "1r2k1r1/pppppppp/8/8/8/8/PPPPPPPP/1R3KR1 w GBgb - 0 1"), depth)
			}
		})
	}
}

// playGame has the engine answer random moves, castling where it can.
func playGame(t *testing.T, s *Session, start chess.Position, limit Limit) {
	t.Helper()
	if err := s.NewGame(t.Context(), &start, limit); err != nil {
		t.Fatal(err)
	}
	random, turn := rand.New(rand.NewPCG(1, 2)), Turn{}
	play := func(move chess.Move) { start.Play(move); turn.Moves = append(turn.Moves, move) }
	for len(turn.Moves) < 8 && start.HasMoves() {
		moves := start.AppendMoves(nil)
		move := moves[random.IntN(len(moves))]
		for _, other := range moves {
			if other.IsCastling() {
				move = other
			}
		}
		play(move)
		turn.Clocks = [2]time.Duration{2 * time.Second, 2 * time.Second}
		result, err := s.Play(t.Context(), turn)
		if err != nil {
			t.Fatal(err)
		}
		play(result.Move)
	}
}

// Whether an unknown command crashes Fairy-Max differs from one process to the next.
func TestFairyMaxAlwaysStarts(t *testing.T) {
	t.Parallel()
	for range 12 {
		if _, err := realEngine(t, "fairymax").Statics(t.Context(), []chess.Position{chess.Start()}); !errors.Is(err, ErrNoCommand) {
			t.Fatalf("asking for a static score gave %v", err)
		}
	}
}

func TestEditKeepsEnPassant(t *testing.T) {
	t.Parallel()
	// Only the capture en passant stops the pawn.
	for fen, want := range map[string]string{"7k/8/8/8/Pp6/1P6/8/7K b - a3 0 1": "b4a3", "7k/8/1p6/pP6/8/8/8/7K w - a6 0 2": "b5a6"} {
		if r := analyse(t, realEngine(t, "fairymax"), fen, Limit{Depth: 7}); r.Move.UCI(false) != want {
			t.Errorf("%s gave %s, want %s", fen, r.Move, want)
		}
	}
}

func TestStockfishHasNoStaticScoreInCheck(t *testing.T) {
	statics, err := realEngine(t, "stockfish").Statics(t.Context(), []chess.Position{*position(t, "4k3/8/8/8/8/8/4r3/4K3 w - - 0 1"), chess.Start()})
	if err != nil || statics[0].OK || !statics[1].OK {
		t.Errorf("Statics gave %v, %v", statics, err)
	}
}

func TestMultiPV(t *testing.T) {
	s := realEngine(t, "squire")
	if err := s.NewGame(t.Context(), new(chess.Start()), Limit{Depth: 3}); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]int{{4, 4}, {1, 0}} {
		if r, err := s.Play(t.Context(), Turn{MultiPV: c[0]}); err != nil || len(r.Lines) != c[1] {
			t.Errorf("MultiPV %d gave %+v, %v", c[0], r, err)
		}
	}
}

func TestPlainBuildHasNoDump(t *testing.T) {
	_, err := open(t, enginetest.NewWorker(t, enginetest.Squire(t)), Settings{}).Dumps(t.Context(), someKings(t))
	wantError(t, err, "does not answer `evalkingdump w`")
}

func randomPositions(n int) (positions []chess.Position) {
	random, p := rand.New(rand.NewPCG(1, 2)), chess.Start()
	for len(positions) < n {
		moves := p.AppendMoves(nil)
		if len(moves) == 0 || p.FullmoveNumber() > 10 {
			p = chess.Start()
			continue
		}
		p.Play(moves[random.IntN(len(moves))])
		positions = append(positions, p)
	}
	return positions
}

func TestPipeliningChangesNoAnswer(t *testing.T) {
	s, positions := realEngine(t, "squire"), append(randomPositions(2*window+5), chess.Start960(3, 700), chess.Start())
	together, err := s.Statics(t.Context(), positions)
	if err != nil || s.score.pace != markWindows {
		t.Fatalf("at pace %d: %v", s.score.pace, err)
	}
	for i := len(positions) - 1; i >= 0; i -= 41 {
		if alone, err := s.Statics(t.Context(), positions[i:i+1]); err != nil || !alone[0].OK || alone[0] != together[i] {
			t.Errorf("%s gave %v alone and %v among others (%v)", positions[i].FEN(), alone, together[i], err)
		}
	}
}

func BenchmarkStatics(b *testing.B) {
	s, positions := realEngine(b, "squire"), randomPositions(50_000)
	for b.Loop() {
		if _, err := s.Statics(b.Context(), positions); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*len(positions))/b.Elapsed().Seconds(), "positions/s")
}
