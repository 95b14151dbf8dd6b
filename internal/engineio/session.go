// A session: one engine, across as many processes as it takes.

package engineio

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// A Session talks to one engine, with one process at a time. It is not safe for
// concurrent use.
type Session struct {
	settings Settings
	files    recipe.Files
	scratch  func() (string, error)
	answers  recipe.AnswerStore // nil if nothing is remembered

	// expire decides whether a deadline that has passed is a time-out.
	expire func(*pipe) error
	// onTrial keeps each process in tried. Otherwise they are reported to the graph.
	onTrial bool
	tried   []*runner.Running

	cores    []int // that its processes are kept on, if any
	home     home
	pipe     *pipe // nil while no process runs
	protocol protocol
	speaks   string  // the protocol that a process has answered in
	prepared *script // whose set-up lines this process has had
	used     bool    // this process has been asked something

	obeys map[string]bool // the kinds of limit that were checked
	// What else has been tried.
	bookChecked, scoresChecked, staticsChecked bool
	// What trials found: that it needs `book off`, that its scores are White's, and that some score was not 0.
	bookOff, whiteScores, hasScored bool
	// trialSearches gives searches the short time-out of trials.
	trialSearches bool
	// hasHung means that a trial search ran out of time, and hasAnswered that some search ended.
	hasHung, hasAnswered bool
	// crash is how a process last ended by itself.
	crash error

	dump, score *asker
	game        game
}

// A protocol is UCI or xboard, spoken to one process.
type protocol interface {
	// greet waits until the engine has listed what it can do.
	greet(ctx context.Context, timeout time.Duration) error
	about() *About
	setOption(option declaredOption, value string)
	// marker returns a command, and the reply that it gets once all before it
	// is done. Both are empty if the engine has none.
	marker() (command, reply string)
	// positionCommand sets the position whose FEN follows it.
	positionCommand() string
	// setVariant switches the rules to Chess960 or back.
	setVariant(chess960 bool) error
	// newGame makes the engine forget, and prepares it for the game's start.
	newGame(g *game) error
	// search starts a search of the game's last position.
	search(g *game, turn Turn) (reader, error)
}

// About is what an engine says of itself.
type About struct {
	Name     string
	Protocol string
	Options  []string
	Chess960 bool
	// OneGame means that a process cannot play a second.
	OneGame bool

	declared []declaredOption
}

// Open returns the worker's session with an engine, which the worker closes.
// Settings that differ, if only in Name, get processes of their own.
func Open(w recipe.Worker, settings Settings) (*Session, error) {
	name, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	return recipe.Keep(w, "engine "+string(name), func() (*Session, error) {
		s := New(settings, w.Files(), w.Scratch)
		s.answers = w
		return s, nil
	})
}

// New returns a session outside any shard, which remembers nothing and must be closed.
func New(settings Settings, files recipe.Files, scratch func() (string, error)) *Session {
	return &Session{settings: settings, files: files, scratch: scratch, expire: (*pipe).expireUnlessPaused, speaks: settings.Protocol, obeys: map[string]bool{}}
}

// Close stops the engine.
func (s *Session) Close() error {
	s.stop(quitGrace)
	return nil
}

// KeepOn keeps the engine on those cores from now on.
func (s *Session) KeepOn(cores []int) {
	if s.pipe != nil && !slices.Equal(cores, s.cores) {
		s.pipe.process.KeepOn(cores)
	}
	s.cores = cores
}

// About starts the engine and returns what it says of itself.
func (s *Session) About(ctx context.Context) (About, error) {
	if err := s.start(ctx); err != nil {
		return About{}, err
	}
	return *s.protocol.about(), nil
}

func (s *Session) stop(grace time.Duration) {
	if s.pipe != nil {
		s.pipe.stop(grace)
		s.pipe, s.prepared, s.used, s.game.told = nil, nil, false, false
	}
}

// fail stops a process whose state is no longer known, and adds its last words to err.
func (s *Session) fail(err error) error {
	p := s.pipe
	if p == nil {
		return err
	}
	// Even a hung engine gets a moment: some read `quit` on another thread, and
	// leak system resources when killed.
	s.stop(quitGrace / 8)
	if errors.Is(err, context.Canceled) {
		return err
	}
	if status := p.process.Wait(); errors.Is(err, ErrCrashed) && proc.KilledFromOutside(status) {
		err = fmt.Errorf("%w (%s), %w", err, status.Error(), ErrKilled)
	} else if status != nil && errors.Is(err, ErrCrashed) {
		err, s.crash = fmt.Errorf("%w (%s)", err, status.Error()), status
	}
	return fmt.Errorf("%w%s", err, p.lastOutput())
}

// errorf makes an error that names the engine.
func (s *Session) errorf(format string, args ...any) error {
	return fmt.Errorf("engine %s: %w", s.settings.Name, fmt.Errorf(format, args...))
}

var errNotUCI = errors.New("it does not speak UCI")

// start makes sure that a process is running. Its errors are never faults, for
// an engine that cannot start would lose every game and fail every position.
func (s *Session) start(ctx context.Context) error {
	if s.pipe != nil {
		return nil
	}
	err := s.launch(ctx)
	if s.speaks == "" && (errors.Is(err, errNotUCI) || errors.Is(err, ErrCrashed)) {
		err = s.tryXboard(ctx, err)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errNotUCI), errors.Is(err, ErrTimeout) && s.speaks == "":
		err = errors.New("it does not answer `uci` with `uciok`; for an xboard engine set protocol = \"xboard\"")
	}
	err = s.fail(err)
	if IsFault(err) {
		return s.errorf("while starting, %s", err.Error())
	}
	return s.errorf("%w", err)
}

// tryXboard starts again an engine that refused `uci` or died on it. A UCI engine
// may die for other reasons, so after a death only a list of features counts as xboard.
func (s *Session) tryXboard(ctx context.Context, failure error) error {
	failure = s.fail(failure)
	s.speaks = Xboard
	err := s.launch(ctx)
	if x, ok := s.protocol.(*xboard); errors.Is(failure, errNotUCI) || ctx.Err() != nil || ok && len(x.features) > 0 {
		return err
	}
	s.stop(quitGrace / 8)
	s.speaks = ""
	return failure
}

func (s *Session) launch(ctx context.Context) (err error) {
	if err := s.prepareHome(); err != nil {
		return err
	}
	if s.pipe, err = s.startPipe(); err != nil {
		return fmt.Errorf("it cannot be run: %w", err)
	}
	s.protocol = &uci{pipe: s.pipe}
	if s.speaks == Xboard {
		s.protocol = &xboard{pipe: s.pipe}
	}
	if err := s.protocol.greet(ctx, s.startTimeout()); err != nil {
		return err
	}
	s.speaks = s.protocol.about().Protocol
	s.pipe.process.KeepOn(s.cores)
	if err := s.setOptions(); err != nil {
		return err
	}
	if s.bookOff {
		s.pipe.send(bookOff)
	}
	for _, line := range s.settings.Startup {
		s.pipe.send(s.home.expand(line))
	}
	return s.waitUntilReady(ctx, s.startTimeout(), nil)
}

// startTimeout does not shrink with a short time-out, since loading a network may be slow.
func (s *Session) startTimeout() time.Duration { return max(s.settings.replyTimeout(), 10*time.Second) }

// waitUntilReady waits until the engine has dealt with everything sent so far, passing
// what it says meanwhile to each, which may be nil.
func (s *Session) waitUntilReady(ctx context.Context, timeout time.Duration, each func(line string)) error {
	command, reply := s.protocol.marker()
	if command == "" {
		return nil
	}
	s.pipe.send(command)
	return s.pipe.until(ctx, timeout, func(line string) bool {
		if each != nil {
			each(line)
		}
		return strings.HasSuffix(line, reply)
	})
}
