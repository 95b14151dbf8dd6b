package engineio

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

const (
	blackAhead  = "q3k3/pppp4/8/8/8/8/PPPP4/4K3 b - - 0 1"
	blackBehind = "4k3/pppp4/8/8/8/8/PPPP4/Q3K3 b - - 0 1"
)

func TestScoresAreTheMovers(t *testing.T) {
	for _, c := range []struct{ like, side, score, want string }{
		{"crafty", "", "900", "cp 900"}, {"typhoon", "", "900", "cp 900"}, {"crafty", "mover", "900", "cp -900"},
		{"", "white", "900", "cp -900"}, {"", "", "-900", "cp -900"},
		{"", "", "31995", "mate 3"}, {"", "", "-29996", "mate -2"}, {"crafty", "", "32766", "mate 1"}, {"", "", "20000", "cp 20000"},
	} {
		// The crafty rogue also exits if it is given a second game.
		s := rogue(t, Settings{ScoreSide: c.side}, "-like", c.like, "-score", c.score)
		if got := analyse(t, s, blackAhead, Limit{Depth: 2}).Score.String(); got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}

func TestAnEngineThatCannotBeReusedIsStartedAgain(t *testing.T) {
	s := rogue(t, Settings{}, "-like", "crafty")
	start := chess.Start()
	for range 2 {
		if err := s.NewGame(t.Context(), &start, Limit{Depth: 1}); err != nil {
			t.Fatal(err)
		}
		for range 2 { // The second time takes its move back.
			if _, err := s.Play(t.Context(), Turn{}); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestSetboardGoesOnlyToAnEngineThatOffersIt(t *testing.T) {
	for like, known := range map[string]bool{"crafty": true, "terse": false} {
		log := filepath.Join(t.TempDir(), "log")
		_ = rogue(t, Settings{Protocol: Xboard}, "-like", like, "-log", log).CheckLimit(t.Context(), Limit{Depth: 1}) // No rogue knows edit.
		for command, want := range map[string]bool{"\nsetboard ": known, "\nedit\n": !known} {
			if strings.Contains(readFile(t, log), command) != want {
				t.Errorf("%s: whether it got %q should be %v", like, command, want)
			}
		}
	}
}

func TestBookOffGoesOnlyWhereItHelps(t *testing.T) {
	for _, c := range []struct {
		like, book string
		sent       int
	}{{"typhoon", "", 0}, {"typhoon", "obey", 1}, {"typhoon", "exit", 1}} {
		log := filepath.Join(t.TempDir(), "log")
		s := rogue(t, Settings{}, "-like", c.like, "-book", c.book, "-log", log)
		for _, limit := range []Limit{{Depth: 1}, {Depth: 2}} {
			if searched := analyse(t, s, chess.StartFEN, limit).Score.Known; searched != (c.book != "exit") {
				t.Errorf("%+v: whether it searched is %v", c, searched)
			}
		}
		if sent := strings.Count(readFile(t, log), "book off"); sent != c.sent {
			t.Errorf("%+v: it got the command %d times", c, sent)
		}
	}
	// Each new process gets it too.
	if !analyse(t, rogue(t, Settings{}, "-like", "crafty", "-book", "obey"), chess.StartFEN, Limit{Depth: 1}).Score.Known {
		t.Error("a later process played from its book")
	}
}

func TestAnEarlyLastReportIsNoDisobedience(t *testing.T) {
	analyse(t, rogue(t, Settings{}, "-like", "leorik"), chess.StartFEN, Limit{Nodes: 5000})
}

func TestAnEngineWithoutItsNetworkIsRefused(t *testing.T) {
	const complaint = "Error: No network file found!"
	for _, limit := range []Limit{{Depth: 1}, {Clock: "1+0"}} {
		_, err := rogue(t, Settings{}, "-greets", complaint, "-score", "0").Analyse(t.Context(), position(t, chess.StartFEN), limit)
		wantError(t, err, "a queen more as 0", complaint)
	}
	analyse(t, rogue(t, Settings{}, "-greets", complaint), chess.StartFEN, Limit{Depth: 1}) // It has another evaluation.
}

func TestSjeng(t *testing.T) {
	path, found := testkit.FindProgram("sjeng")
	if !found {
		testkit.Missing(t, "the program sjeng")
	}
	s := open(t, enginetest.NewWorker(t, path), Settings{Protocol: Xboard})
	ahead, behind := analyse(t, s, blackAhead, Limit{Depth: 3}), analyse(t, s, blackBehind, Limit{Depth: 3})
	if ahead.Score.Centipawns() < 500 || behind.Score.Centipawns() > -500 {
		t.Errorf("a queen up is %v, and a queen down %v", ahead.Score, behind.Score)
	}
}
