package engineio

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A recorder stands for an engine that listens and never answers.
type recorder struct{ bytes.Buffer }

func (r *recorder) write(message []byte) bool { r.Write(message); return true }
func (r *recorder) close()                    {}

func (r *recorder) read(context.Context, []byte, time.Duration, bool) (int, error) { return 0, io.EOF }

func TestThePositionCommandFollowsTheGameAlsoBackwards(t *testing.T) {
	send := positionSender(t, false)
	for _, text := range []string{"", " moves e2e4", " moves e2e4 e7e5 g1f3", " moves e2e4 c7c5", " moves d2d4", ""} {
		send(strings.TrimPrefix(text, " moves"), chess.StartFEN+text)
	}
}

func TestAShortHistoryBeginsBeforeTheLastCaptureOrPawnMove(t *testing.T) {
	send := positionSender(t, true)
	send("g1f3 g8f6", chess.StartFEN+" moves g1f3 g8f6")
	send("g1f3 g8f6 e2e3 f6g8", "rnbqkb1r/pppppppp/5n2/8/8/5N2/PPPPPPPP/RNBQKB1R w KQkq - 2 2 moves e2e3 f6g8")
	send("g1f3 g8f6 e2e3 f6g8 f3g1", "rnbqkb1r/pppppppp/5n2/8/8/5N2/PPPPPPPP/RNBQKB1R w KQkq - 2 2 moves e2e3 f6g8 f3g1")
	send("e2e4 g8f6 e4e5 d7d5 e5d6", "rnbqkb1r/pppppppp/5n2/4P3/8/8/PPPP1PPP/RNBQKBNR b KQkq - 0 2 moves d7d5 e5d6")
	send("", chess.StartFEN)
}

// positionSender returns a function that searches after some moves of one game, and checks the position that was sent.
func positionSender(t *testing.T, shortHistory bool) func(moves, want string) {
	start := chess.Start()
	heard, g := &recorder{}, newGame(&start, Limit{Nodes: 5}, false, shortHistory)
	u := &uci{pipe: &pipe{stream: heard}}
	return func(moves, want string) {
		t.Helper()
		var turn Turn
		board := start
		for word := range strings.FieldsSeq(moves) {
			move, err := chess.ParseMove(&board, word)
			if err != nil {
				t.Fatal(err)
			}
			board.Play(move)
			turn.Moves = append(turn.Moves, move)
		}
		heard.Reset()
		g.goTo(turn.Moves)
		_, err := u.search(&g, turn)
		if want = "position fen " + want + "\ngo nodes 5\n"; err != nil || heard.String() != want || g.now.FEN() != board.FEN() {
			t.Errorf("sent %q at %s (%v), want %q", heard, g.now.FEN(), err, want)
		}
	}
}

// Otherwise a process's first game would be searched in another way than its
// later ones, and the games would depend on the number of jobs.
func TestAConfiguredMultiPVReturnsAfterATurnWithItsOwn(t *testing.T) {
	for configured, want := range map[string][]string{"": {"4", "1"}, "3": {"3", "4", "3"}} {
		heard := &recorder{}
		u := &uci{pipe: &pipe{stream: heard}, said: About{declared: []declaredOption{{name: "MultiPV"}}}}
		if configured != "" {
			u.setOption(declaredOption{name: "MultiPV"}, configured)
		}
		for _, lines := range []int{0, 4, 4, 0, 0} {
			if _, err := u.search(&game{start: chess.Start(), limit: Limit{Depth: 1}}, Turn{MultiPV: lines}); err != nil {
				t.Fatal(err)
			}
		}
		var got []string
		for sent := range strings.Lines(heard.String()) {
			if value, ok := strings.CutPrefix(sent, "setoption name MultiPV value "); ok {
				got = append(got, strings.TrimSpace(value))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("with the option %q, MultiPV was set to %q, want %q", configured, got, want)
		}
	}
}
