package engineio

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
)

const (
	// The rogue's faults are aimed at this position, by its first rank.
	cursed     = "4k3/8/8/8/8/8/PP6/1K5R w - - 0 1"
	cursedRank = "1K5R"
	mated      = "7k/6Q1/6K1/8/8/8/8/8 b - - 0 1"
)

func open(t testing.TB, w *enginetest.Worker, settings Settings) *Session {
	t.Helper()
	settings.Name, settings.Role = "subject", "engine"
	s, err := Open(w, settings)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func rogue(t *testing.T, settings Settings, args ...string) *Session {
	t.Helper()
	settings.Args = append(args, "-on", cursedRank)
	return open(t, enginetest.NewWorker(t, enginetest.Rogue(t)), settings)
}

// expireOnceStuck lets time run out only for a process that has shown its fault, however slow the machine is.
// That process gets one more period, in which all that it wrote earlier is read.
func expireOnceStuck(s *Session) {
	var stuck *pipe
	s.expire = func(p *pipe) error {
		if p == stuck {
			return ErrTimeout
		}
		said := p.lastOutput()
		if strings.Contains(said, "stuck") || strings.Contains(said, "still here") || strings.Contains(said, "xxx") {
			stuck = p
		}
		p.extra = time.Since(p.asked)
		return nil
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error should mention %q, but is: %v", part, err)
		}
	}
}

// someKings are in positions with different numbers of pieces. The third is cursed.
func someKings(t *testing.T) (kings []King) {
	for i, fen := range []string{chess.StartFEN, "4k3/8/8/8/8/8/8/K6R w - - 0 1", cursed, "3k4/pp6/8/8/8/8/PP6/2K4R b - - 0 1"} {
		kings = append(kings, King{Position: *position(t, fen), Side: chess.Color(i % 2)})
	}
	return kings
}

// checkDumps wants each answer to be its own position's, and only the cursed one missing.
func checkDumps(t *testing.T, s *Session, cursedAnswers bool) {
	t.Helper()
	kings := someKings(t)
	dumps, err := s.Dumps(t.Context(), kings)
	if err != nil {
		t.Fatal(err)
	}
	for i, k := range kings {
		want := []float64{float64(k.Position.King(k.Side)), float64(k.Position.Occupied().Count())}
		if k.Position.FEN() == cursed && !cursedAnswers {
			want = nil
		}
		if !slices.Equal(dumps[i].Values, want) {
			t.Errorf("%s gave %v, want %v", k.Position.FEN(), dumps[i], want)
		}
	}
}

func TestDumpsReachTheirOwnPositions(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		dialogue Dialogue
		args     []string
		answers  bool
	}{
		"prompts and boards":       {args: []string{"-like", "typhoon"}, answers: true},
		"previous position":        {args: []string{"-like", "typhoon", "-fault", "refuse"}},
		"previous position, slow":  {Dialogue{Remember: true}, []string{"-fault", "refuse"}, false},
		"no ping":                  {args: []string{"-like", "ancient", "-fault", "refuse"}},
		"no marker at all":         {args: []string{"-like", "terse", "-fault", "refuse"}},
		"silence":                  {args: []string{"-fault", "mute"}},
		"a marker that overtakes":  {args: []string{"-overtake", "-fault", "refuse"}},
		"floods on standard error": {args: []string{"-noisy"}, answers: true},
		"one crash":                {Dialogue{Remember: true}, []string{"-fault", "crash", "-once", "crashed"}, true},
		"a table of both kings":    {Dialogue{Request: []string{"safety"}, Reply: "^King safety", End: "^end", BothKings: true}, nil, true},
		"positional values":        {Dialogue{Request: []string{"position fen {fen}", "kings"}, Names: []string{"a", "b"}, BothKings: true}, nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkDumps(t, rogue(t, Settings{Dump: c.dialogue}, c.args...), c.answers)
		})
	}
}

func TestFailingTwiceNamesThePosition(t *testing.T) {
	for fault, words := range map[string]string{
		"crash": "stderr: assertion failed", "hang": "in time", "flood": "output: info string still here", "babble": "xxx...",
	} {
		settings := Settings{Timeout: 0.02, SearchTimeout: 0.02, Dump: Dialogue{Remember: true}}
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			s := rogue(t, settings, "-fault", fault)
			expireOnceStuck(s)
			var err error
			if fault == "flood" {
				_, err = s.Analyse(t.Context(), position(t, cursed), Limit{Depth: 2})
			} else {
				_, err = s.Dumps(t.Context(), someKings(t))
			}
			wantError(t, err, "failed twice on "+cursed, words)
		})
	}
}

func TestSearchFaults(t *testing.T) {
	t.Parallel()
	for fault, want := range map[string]error{"crash": ErrCrashed, "illegal": ErrIllegalMove, "refuse": ErrIllegalMove, "hang": ErrTimeout} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			s := rogue(t, Settings{}, "-like", "typhoon", "-fault", fault, "-once", "struck")
			expireOnceStuck(s)
			if err := s.NewGame(t.Context(), position(t, cursed), Limit{Clock: "60"}); err != nil {
				t.Fatal(err)
			}
			if _, err := s.Play(t.Context(), Turn{Clocks: [2]time.Duration{time.Millisecond, time.Millisecond}}); !errors.Is(err, want) {
				t.Errorf("the first try gave %v, want %v", err, want)
			}
			if result, err := s.Play(t.Context(), Turn{}); err != nil || result.Score.Value != 5 {
				t.Errorf("a new process gave %+v, %v", result, err)
			}
		})
	}
}

func TestAnAnswerThatIsWaitingIsNoTimeOut(t *testing.T) {
	s := rogue(t, Settings{})
	if _, err := s.About(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.pipe.stream = &replayer{s.pipe.stream, "readyok\n"}
	s.pipe.send("isready")
	line, err := s.pipe.line(t.Context(), func() time.Time { return s.pipe.asked.Add(-time.Hour) })
	if line != "readyok" || err != nil {
		t.Errorf("got %q, %v", line, err)
	}
}

// A replayer has text waiting in place of the engine's output.
type replayer struct {
	transport
	text string
}

func (r *replayer) read(_ context.Context, buffer []byte, _ time.Duration, _ bool) (int, error) {
	n := copy(buffer, r.text)
	r.text = r.text[n:]
	return n, nil
}

func analyse(t *testing.T, s *Session, fen string, limit Limit) Result {
	t.Helper()
	result, err := s.Analyse(t.Context(), position(t, fen), limit)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestOddSearches(t *testing.T) {
	t.Parallel()
	depth := Limit{Depth: 2}
	if r := analyse(t, rogue(t, Settings{}, "-fault", "crash", "-once", "crashed"), cursed, depth); r.Score.Value != 5 {
		t.Errorf("after one crash: %+v", r)
	}
	if r := analyse(t, rogue(t, Settings{}, "-like", "typhoon", "-fault", "resign"), cursed, depth); !r.Resigned {
		t.Errorf("a resignation gave %+v", r)
	}
	shallow := rogue(t, Settings{}, "-like", "shallowguess")
	if r := analyse(t, shallow, mated, Limit{Movetime: 1}); r.Move != chess.NoMove || r.Score.String() != "mate 0" {
		t.Errorf("a finished game gave %+v", r)
	}
	for _, limit := range []Limit{depth, {Nodes: 100}} {
		_, err := shallow.Analyse(t.Context(), position(t, cursed), limit)
		wantError(t, err, "ignores a "+limit.kind()+" limit")
	}
	_, err := shallow.Approximates(t.Context())
	wantError(t, err, "[engines.subject.eval]")
	_, err = shallow.Analyse(t.Context(), new(chess.Start960(0, 0)), Limit{Movetime: 1})
	wantError(t, err, "cannot play Chess960")
	_, err = rogue(t, Settings{Options: map[string]string{"Hsah": "1"}}).About(t.Context())
	wantError(t, err, `no option "Hsah"; did you mean "Hash"?`)
	_, err = rogue(t, Settings{}, "-no-such-flag").About(t.Context())
	wantError(t, err, "while starting", "exit status 2")
	if IsFault(err) {
		t.Error("a failure to start would count as a lost game")
	}
}

func TestDyingOnUCI(t *testing.T) {
	about, err := rogue(t, Settings{}, "-like", "typhoon", "-dies-on", "uci").About(t.Context())
	if err != nil || about.Protocol != Xboard {
		t.Errorf("an xboard engine gave %+v, %v", about, err)
	}
	_, err = rogue(t, Settings{Options: map[string]string{"Hash": "1"}}, "-like", "typhoon", "-dies-on", "uci").About(t.Context())
	wantError(t, err, `no option "Hash"`)
	// This one lists no features, so nothing shows that its death was for want of UCI.
	_, err = rogue(t, Settings{}, "-like", "ancient", "-dies-on", "uci").About(t.Context())
	wantError(t, err, "while starting", "exit status 3")
}

func TestRestartMakesAnEngineForget(t *testing.T) {
	for restart, want := range map[string]int{"": 34, RestartEachGame: 32, RestartEachPosition: 32} {
		s := rogue(t, Settings{Restart: restart}, "-learns")
		analyse(t, s, cursed, Limit{Depth: 1})
		if got := analyse(t, s, chess.StartFEN, Limit{Depth: 1}).Score.Value; got != want {
			t.Errorf("with restart %q the score is %d, want %d", restart, got, want)
		}
	}
}

func TestRememberedAnswersStartNoEngine(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	w := enginetest.NewWorker(t, enginetest.Rogue(t))
	askAll := func() {
		defer w.EndBatch()
		s := open(t, w, Settings{Args: []string{"-like", "typhoon", "-log", log}, Dump: Dialogue{Remember: true}, Eval: Dialogue{Remember: true}})
		checkDumps(t, s, true)
		statics, err := s.Statics(t.Context(), []chess.Position{*position(t, cursed)})
		if err != nil || statics[0] != (Static{5, 5, true}) {
			t.Errorf("Statics gave %v, %v", statics, err)
		}
	}
	askAll()
	first := readFile(t, log)
	askAll()
	if readFile(t, log) != first {
		t.Errorf("the engine was asked again:\n%s", strings.TrimPrefix(readFile(t, log), first))
	}
	for _, command := range []string{"new", "force", "easy", "post", "nopost", "quit"} {
		if !strings.Contains(first, "\n"+command+"\n") {
			t.Errorf("the engine never got %q", command)
		}
	}
}

func TestAnswersToVeryManyPositionsAreNotKept(t *testing.T) {
	for positions, want := range map[int64]int{mostRemembered: 1, mostRemembered + 1: 2} {
		log := filepath.Join(t.TempDir(), "log")
		s := rogue(t, Settings{}.Asking(positions), "-log", log)
		for range 2 {
			if _, err := s.Analyse(t.Context(), position(t, cursed), Limit{Depth: 2}); err != nil {
				t.Fatal(err)
			}
		}
		commands, err := os.ReadFile(log)
		if got := strings.Count(string(commands), cursed); err != nil || got != want {
			t.Errorf("among %d positions, one was searched %d times, want %d (%v)", positions, got, want, err)
		}
	}
}

func TestFilesReachTheEngine(t *testing.T) {
	weights := filepath.Join(t.TempDir(), "weights")
	if err := os.WriteFile(weights, []byte("100"), 0o644); err != nil {
		t.Fatal(err)
	}
	for name, option := range map[string]string{"nets/w.txt": "nets/w.txt", NamedDir + "/w.txt": Home + "/" + NamedDir + "/w.txt"} {
		w := enginetest.NewWorker(t, enginetest.Rogue(t))
		w.Add("engine", name, weights)
		s := open(t, w, Settings{Options: map[string]string{"weights": option}})
		if got := analyse(t, s, cursed, Limit{Depth: 1}).Score.Value; got != 105 {
			t.Errorf("with %s the score is %d, want 105", name, got)
		}
	}
}

func TestCancelEndsASearch(t *testing.T) {
	s := rogue(t, Settings{}, "-fault", "hang", "-ignores-quit")
	analyse(t, s, chess.StartFEN, Limit{Depth: 1})
	process := s.pipe.process
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := s.Analyse(ctx, position(t, cursed), Limit{Depth: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("Analyse gave %v", err)
	}
	select {
	case <-process.Done():
	default:
		t.Error("the engine is still running")
	}
}
