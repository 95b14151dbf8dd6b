// Searches: independent ones, and the moves of a game.

package engineio

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A Turn asks for a move in the game that NewGame began.
type Turn struct {
	// Moves are all that were played since the start, by both sides.
	Moves []chess.Move
	// Clocks holds the time left, by colour, under a clock limit. The caller runs
	// the clocks, from Result.Elapsed. Zero stands for a full clock.
	Clocks [2]time.Duration
	// Made counts the moves that the mover has made on its clock.
	Made int
	// Opponent is the other side's limit, if that differs from the game's.
	Opponent Limit
	// MultiPV above 1 asks for so many Result.Lines.
	MultiPV int
}

type game struct {
	start, now chess.Position
	// moves lead from start to now.
	moves    []chess.Move
	chess960 bool
	limit    Limit
	told     bool // the running process knows of this game

	// root is the position from which a UCI engine is sent the moves, and rootPly the number of moves before it.
	// It is the start, unless shortHistory moves it on.
	root         chess.Position
	rootPly      int
	shortHistory bool
}

func newGame(start *chess.Position, limit Limit, chess960, shortHistory bool) game {
	return game{start: *start, now: *start, root: *start, limit: limit, chess960: chess960, shortHistory: shortHistory}
}

// goTo plays only the moves that are new since the last turn.
func (g *game) goTo(moves []chess.Move) {
	if !hasPrefix(moves, g.moves) {
		g.now, g.moves, g.root, g.rootPly = g.start, g.moves[:0], g.start, 0
	}
	for _, move := range moves[len(g.moves):] {
		// A root never has an en passant square, which is the part of a FEN that engines most often misread.
		if g.shortHistory && g.now.EnPassant() == chess.NoSquare && (g.now.IsCapture(move) || g.now.At(move.From()).Kind() == chess.Pawn) {
			g.root, g.rootPly = g.now, len(g.moves)
		}
		g.now.Play(move)
		g.moves = append(g.moves, move)
	}
}

// flagGrace is how long past its clock an engine may think before it counts as hung.
const flagGrace = time.Second

// Analyse searches a position as if the engine had seen no other. The answer is
// remembered. After a fault it tries once more with a new process.
func (s *Session) Analyse(ctx context.Context, position *chess.Position, limit Limit) (Result, error) {
	stored := Searches{s.storedAnswers("search", limit)}
	if result := stored.Get(position); result != nil {
		return *result, nil
	}
	result, err := s.searchAfresh(ctx, position, limit)
	if IsFault(err) {
		result, err = s.searchAfresh(ctx, position, limit)
	}
	if IsFault(err) {
		return Result{}, s.errorf("failed twice on %s: %w", position.FEN(), err)
	}
	if err != nil {
		return Result{}, err
	}
	if !s.settings.Forget {
		stored.put(position, result)
	}
	return result, nil
}

func (s *Session) searchAfresh(ctx context.Context, position *chess.Position, limit Limit) (Result, error) {
	if err := s.NewGame(ctx, position, limit); err != nil {
		return Result{}, err
	}
	result, err := s.Play(ctx, Turn{})
	if errors.Is(err, errCannotSetUp) {
		return Result{}, nil // It has no move and no score, so it counts as unanswered.
	}
	return result, err
}

// NewGame begins a game. The session may play either side of it, or both. Its
// errors are the configuration's, and never a reason to lose the game.
func (s *Session) NewGame(ctx context.Context, start *chess.Position, limit Limit) error {
	if err := s.CheckLimit(ctx, limit); err != nil {
		return err
	}
	if err := s.checkScores(ctx, limit); err != nil {
		return err
	}
	if err := s.checkBook(ctx, limit); err != nil {
		return err
	}
	s.begin(start, limit)
	return nil
}

func (s *Session) begin(start *chess.Position, limit Limit) {
	if s.used && (s.settings.Restart != "" || s.home.keepsState || s.protocol.about().OneGame) {
		s.stop(quitGrace)
	}
	s.game = newGame(start, limit, s.isChess960(start), s.settings.ShortHistory)
}

func (s *Session) isChess960(position *chess.Position) bool {
	return position.NeedsChess960() || s.settings.option(chess960Option) == "true"
}

// Play searches the position after the turn's moves. An error that is
// ErrCrashed, ErrTimeout or ErrIllegalMove is the engine's loss of this game;
// any other would recur in every game.
func (s *Session) Play(ctx context.Context, turn Turn) (Result, error) {
	return s.play(ctx, turn, func(string, *thinking) error { return nil })
}

// play lets watch see each line, and end the search with an error.
func (s *Session) play(ctx context.Context, turn Turn, watch func(string, *thinking) error) (Result, error) {
	g := &s.game
	g.goTo(turn.Moves)
	// Engines answer a finished game with "(none)", "0000", "a1a1" or silence.
	if !g.now.HasMoves() {
		return Result{Score: Score{Known: true, Mate: g.now.InCheck()}}, nil
	}
	x, isXboard := s.protocol.(*xboard)
	if s.used && (s.settings.Restart == RestartEachPosition || isXboard && x.said.OneGame && !x.leadsTo(turn.Moves)) {
		s.stop(quitGrace)
	}
	if err := s.start(ctx); err != nil {
		return Result{}, err
	}
	result, err := s.think(ctx, turn, watch)
	if err != nil {
		err = s.fail(err)
		if !IsFault(err) {
			err = s.errorf("%w", err)
		}
	}
	return result, err
}

func (s *Session) think(ctx context.Context, turn Turn, watch func(string, *thinking) error) (Result, error) {
	g := &s.game
	s.used = true
	if err := s.tellGame(ctx); err != nil {
		return Result{}, err
	}
	for side, left := range turn.Clocks {
		if left == 0 {
			turn.Clocks[side] = g.limit.TimeControl().Start()
		}
	}
	began := time.Now()
	output, err := s.protocol.search(g, turn)
	if err != nil {
		return Result{}, err
	}
	var stopped error
	timeout := s.thinkingTime(turn)
	err = s.awaitSearch(ctx, timeout, func(line string) bool {
		done := output.read(line)
		stopped = watch(line, output.progress())
		return done || stopped != nil
	})
	if errors.Is(err, ErrTimeout) {
		err = fmt.Errorf("%w (%s, with %s)", err, timeout.Round(time.Millisecond), g.limit)
	}
	if err != nil || stopped != nil {
		return Result{}, errors.Join(err, stopped)
	}
	result, err := output.progress().result(&g.now, turn.MultiPV)
	result.Elapsed = time.Since(began)
	s.pipe.quick = result.Elapsed < quickSearch && !g.limit.Timed()
	s.normalise(&result, g.now.Turn())
	s.hasAnswered = true
	s.hasScored = s.hasScored || result.Score.Value != 0
	return result, err
}

func (s *Session) tellGame(ctx context.Context) error {
	if s.game.told {
		return nil
	}
	// Whatever came after the last answer is no part of this game.
	if err := s.waitUntilReady(ctx, s.settings.replyTimeout(), nil); err != nil {
		return err
	}
	if err := s.protocol.newGame(&s.game); err != nil {
		return err
	}
	s.game.told, s.prepared = true, nil
	var refusal string
	err := s.waitUntilReady(ctx, s.settings.replyTimeout(), func(line string) {
		if refusedPosition.MatchString(line) {
			refusal = line
		}
	})
	if err == nil && refusal != "" {
		// Searching now would give the previous position's answer.
		return fmt.Errorf("%w: it refused the position", ErrIllegalMove)
	}
	return err
}

func (s *Session) thinkingTime(turn Turn) time.Duration {
	switch limit := s.game.limit; {
	case limit.Clock != "":
		return max(0, turn.Clocks[s.game.now.Turn()]) + flagGrace
	case limit.Movetime > 0:
		return time.Duration(limit.Movetime)*time.Millisecond + s.settings.replyTimeout()
	case s.trialSearches:
		return s.startTimeout()
	}
	return s.settings.searchTimeout()
}

// hasPrefix reports whether a game's moves begin with the given ones.
func hasPrefix(moves, prefix []chess.Move) bool {
	return len(prefix) <= len(moves) && slices.Equal(moves[:len(prefix)], prefix)
}
