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
	heard, g := &recorder{}, &game{start: chess.Start(), now: chess.Start(), limit: Limit{Nodes: 5}}
	u := &uci{pipe: &pipe{stream: heard}}
	for _, text := range []string{"", " moves e2e4", " moves e2e4 e7e5 g1f3", " moves e2e4 c7c5", " moves d2d4", ""} {
		var turn Turn
		board := chess.Start()
		for word := range strings.FieldsSeq(strings.TrimPrefix(text, " moves")) {
			move, err := chess.ParseMove(&board, word)
			if err != nil {
				t.Fatal(err)
			}
			board.Play(move)
			turn.Moves = append(turn.Moves, move)
		}
		heard.Reset()
		g.goTo(turn.Moves)
		_, err := u.search(g, turn)
		if want := "position fen " + chess.StartFEN + text + "\ngo nodes 5\n"; err != nil || heard.String() != want || g.now.FEN() != board.FEN() {
			t.Errorf("sent %q at %s (%v), want %q", heard, g.now.FEN(), err, want)
		}
	}
}

// Otherwise a process's first game would be searched in another way than its
// later ones, and the games would depend on the number of jobs.
func TestAConfiguredMultiPVReturnsAfterATurnWithItsOwn(t *testing.T) {
	for configured, want := range map[string][]string{"": {"4", "1"}, "3": {"3", "4", "3"}} {
		heard := &recorder{}
		u := &uci{pipe: &pipe{stream: heard}, said: About{Options: []string{"MultiPV"}}}
		if configured != "" {
			u.setOption("MultiPV", configured)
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
