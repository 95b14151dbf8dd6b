package engineio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
)

func TestClocksAsPeopleWriteThem(t *testing.T) {
	const ms = time.Millisecond
	for clock, want := range map[string]TimeControl{
		"10+0.1": {0, 10000 * ms, 100 * ms}, "40/10+0.1": {40, 10000 * ms, 100 * ms}, "40/1:00": {40, 60000 * ms, 0},
		"1:30+1": {0, 90000 * ms, 1000 * ms}, "0+5": {0, 0, 5000 * ms}, "8.0+0.08s": {0, 8000 * ms, 80 * ms},
		"0": {}, "0+0": {}, "0/10": {}, "x/10": {}, "40/": {}, "10+": {}, "-1+1": {}, "1:2:3": {}, "NaN": {}, "inf": {},
	} {
		limit := Limit{Clock: clock}
		if got := limit.TimeControl(); got != want || (limit.Validate() == nil) != (want != TimeControl{}) {
			t.Errorf("%q is read as %+v, and validates with %v", clock, got, limit.Validate())
		}
	}
}

func FuzzTimeControl(f *testing.F) {
	f.Add("40/1:30+0.5s")
	f.Fuzz(func(t *testing.T, clock string) {
		control := Limit{Clock: clock}.TimeControl()
		if control != (TimeControl{}) && (control.Start() <= 0 || control.Increment < 0 || control.MovesToGo(7) < 0) {
			t.Errorf("%q is read as %+v", clock, control)
		}
	})
}

func TestEachSideHasItsOwnIncrement(t *testing.T) {
	g := &game{now: chess.Start(), limit: Limit{Clock: "40/10+0.1"}}
	turn := Turn{Clocks: [2]time.Duration{9 * time.Second, 2 * time.Second}, Made: 41, Opponent: Limit{Clock: "2"}}
	if got, want := goLimits(g, turn), "wtime 9000 btime 2000 winc 100 binc 0 movestogo 39"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASoftLimitTakesTheFirstDepthBeyondIt(t *testing.T) {
	s := open(t, enginetest.NewWorker(t, enginetest.Squire(t)), Settings{})
	soft, err := s.Analyse(t.Context(), trialPosition(), Limit{Nodes: 200_000, SoftNodes: 2000})
	if err != nil {
		t.Fatal(err)
	}
	whole, err := s.Analyse(t.Context(), trialPosition(), Limit{Depth: soft.Depth})
	if err != nil || soft.Move != whole.Move || soft.Score != whole.Score || soft.Nodes != whole.Nodes || soft.Nodes < 2000 {
		t.Errorf("it gives %+v, and a search to that depth %+v, %v", soft, whole, err)
	}
	if before, err := s.Analyse(t.Context(), trialPosition(), Limit{Depth: soft.Depth - 1}); err != nil || before.Nodes >= 2000 {
		t.Errorf("the depth before took %d nodes, %v", before.Nodes, err)
	}
}

func TestEditGivesTheTrueCastlingRights(t *testing.T) {
	for _, rights := range []string{"-", "K", "Q", "k", "Kq", "KQ", "Qkq", "KQkq"} {
		for _, fen := range []string{
			"r3k2r/pppppppp/2n5/8/8/5N2/PPPPPPPP/R3K2R w RIGHTS - 0 1",
			"r3k2r/pppppppp/2n5/8/8/5N2/PPPPPPPP/R3K2R b RIGHTS - 0 1",
			"r3k2r/ppp1pppp/2n5/3pP3/8/5N2/PPPP1PPP/R3K2R w RIGHTS d6 0 2",
		} {
			want := position(t, strings.Replace(fen, "RIGHTS", rights, 1))
			from, moves, ok := editable(*want)
			if got, legal := afterEdit(from, moves); !ok || !legal || !got.Repeats(want) {
				t.Errorf("%s is set up as %s by %v (%t, %t)", want.FEN(), got.FEN(), moves, ok, legal)
			}
		}
	}
}

func TestFairyMaxDoesNotCastleWithoutTheRight(t *testing.T) {
	s := realEngine(t, "fairymax")
	// Castling would win the rook.
	if result := analyse(t, s, "3k4/1r6/8/8/8/8/8/R3K3 w - - 0 1", Limit{Depth: 4}); !result.Score.Known || result.Move == chess.NoMove {
		t.Errorf("it answers %+v", result)
	}
	// White has no piece that could step away and back without losing a right.
	if result := analyse(t, s, "r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R w KQ - 0 1", Limit{Depth: 4}); result.Score.Known || result.Move != chess.NoMove {
		t.Errorf("it answers %+v", result)
	}
}

func TestXboardIsNotGivenASecondForLess(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	if _, err := rogue(t, Settings{Protocol: Xboard}, "-like", "typhoon", "-log", log).Analyse(t.Context(), trialPosition(), Limit{Movetime: 200}); err != nil {
		t.Fatal(err)
	}
	if told, _ := os.ReadFile(log); strings.Contains(string(told), "\nst ") || !strings.Contains(string(told), "level 1 0:01 0\ntime 20\n") {
		t.Errorf("it was told\n%s", told)
	}
}
