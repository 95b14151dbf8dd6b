// Package play plays games between engines and writes them as PGN. It serves
// both self-play and matches.
package play

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/syzygy"
	"github.com/kingmaker/kingmaker/internal/engineio"
)

// An Engine is the part of an engineio.Session that plays.
type Engine interface {
	NewGame(ctx context.Context, start *chess.Position, limit engineio.Limit) error
	Play(ctx context.Context, turn engineio.Turn) (engineio.Result, error)
}

// A Player is an engine with the limit of its searches.
type Player struct {
	Engine
	Limit engineio.Limit
}

// Rules say how a game is played and when it ends.
type Rules struct {
	Adjudication Adjudication
	Temperature  Temperature
	Details      Details
	// TimeMargin is how far an engine may overstep its clock or its movetime without losing.
	// It is in no key, since the referee can tell which stored games it bears on.
	TimeMargin time.Duration `hash:"-"`
	// Tables, unless nil, end a game at a position that they hold. A shard gets them from tablebase.Open.
	Tables *syzygy.Tables `json:"-" hash:"-"`
}

// An End is why a game ended. Its text is also the name of a count.
type End string

// The ends of a game. The last three are forfeits.
const (
	Checkmate       End = "checkmates"
	Stalemate       End = "stalemates"
	Repetition      End = "repetitions"
	FiftyMoves      End = "fifty_moves"
	DeadPosition    End = "insufficient_material"
	Resignation     End = "resignations"
	AdjudicatedWin  End = "adjudicated_wins"
	AdjudicatedDraw End = "adjudicated_draws"
	TablebaseWin    End = "tablebase_wins"
	TablebaseDraw   End = "tablebase_draws"
	IllegalMove     End = "illegal_moves"
	Crash           End = "crashes"
	Timeout         End = "timeouts"
)

// IsForfeit reports whether the loser broke down, broke the rules or ran out of time.
func (e End) IsForfeit() bool { return e == IllegalMove || e == Crash || e == Timeout }

var endOnBoard = [...]End{
	chess.Checkmate:            Checkmate,
	chess.Stalemate:            Stalemate,
	chess.Repetition:           Repetition,
	chess.FiftyMoves:           FiftyMoves,
	chess.InsufficientMaterial: DeadPosition,
}

// A Game is a finished game.
type Game struct {
	Result chess.Result
	End    End
	// Fault says what went wrong, and where, in a forfeited game.
	Fault error

	players  [2]Player // by colour
	names    [2]string
	rules    Rules
	opening  Opening
	board    *chess.Game
	moves    []chess.Move      // the opening's too
	searches []engineio.Result // one for each move after the opening
	clocks   [2]time.Duration
}

// Plies returns the length of the game, with its opening.
func (g *Game) Plies() int { return len(g.moves) }

// Play plays one game. An engine's crash, time-out or illegal move forfeits it;
// an error is something that would spoil every game. random is needed only for a
// temperature.
func Play(ctx context.Context, white, black Player, opening Opening, rules Rules, random *rand.Rand) (*Game, error) {
	start, board, err := opening.replay()
	if err != nil {
		return nil, err
	}
	g := &Game{players: [2]Player{white, black}, rules: rules, opening: opening, board: board}
	g.moves = append(g.moves, opening.Moves...)
	for side, player := range g.players {
		g.clocks[side] = player.Limit.TimeControl().Start()
	}

	err = white.NewGame(ctx, &start, white.Limit)
	if err == nil && black != white {
		err = black.NewGame(ctx, &start, black.Limit)
	}
	for err == nil && g.End == "" {
		err = g.judge()
		if err == nil && g.End == "" {
			err = g.takeTurn(ctx, random)
		}
	}
	if err != nil {
		return nil, err
	}
	return g, nil
}

// judge ends the game if it is over: by the rules of chess, by the tables, and only then by adjudication.
func (g *Game) judge() (err error) {
	if ending := g.board.Ending(); ending != chess.NotEnded {
		g.End, g.Result = endOnBoard[ending], ending.Result(g.board.Turn())
		return nil
	}
	var certain bool
	g.Result, certain, err = g.rules.Tables.Result(&g.board.Position)
	switch {
	case !certain:
		g.End, g.Result = g.rules.Adjudication.judge(g.searches, &g.board.Position)
	case g.Result == chess.Draw:
		g.End = TablebaseDraw
	default:
		g.End = TablebaseWin
	}
	return err
}

func (g *Game) takeTurn(ctx context.Context, random *rand.Rand) error {
	turn := engineio.Turn{Moves: g.moves, Clocks: g.clocks, Made: len(g.searches) / 2, Opponent: g.players[g.board.Turn().Other()].Limit}
	choosing := len(g.searches) < g.rules.Temperature.Plies
	if choosing {
		turn.MultiPV = g.rules.Temperature.Lines
	}
	search, err := g.players[g.board.Turn()].Play(ctx, turn)
	if ctx.Err() != nil {
		// An engine that died of the user's Ctrl-C has not lost, and the game must not be stored.
		return ctx.Err()
	}
	if err == nil {
		// Clocks run on times as they are stored, so that refereeing the game again gives the same end.
		search.Elapsed = search.Elapsed.Round(time.Millisecond)
		err = g.runClock(search.Elapsed)
	}
	switch {
	case errors.Is(err, engineio.ErrIllegalMove):
		g.forfeit(IllegalMove, err)
	case errors.Is(err, engineio.ErrCrashed):
		g.forfeit(Crash, err)
	case errors.Is(err, engineio.ErrTimeout):
		g.forfeit(Timeout, err)
	case err != nil:
		return err
	case search.Resigned:
		g.End, g.Result = Resignation, chess.WinFor(g.board.Turn().Other())
	default:
		if choosing {
			search.Move = g.rules.Temperature.choose(search, random)
		}
		g.board.Play(search.Move)
		g.moves, g.searches = append(g.moves, search.Move), append(g.searches, search)
	}
	return nil
}

// runClock charges the mover for a search, and fails if that took too long.
func (g *Game) runClock(spent time.Duration) error {
	limit, clock := g.players[g.board.Turn()].Limit, &g.clocks[g.board.Turn()]
	if !limit.Timed() {
		return nil
	}
	if limit.Movetime > 0 {
		*clock = time.Duration(limit.Movetime) * time.Millisecond
	}
	if spent-*clock > g.rules.TimeMargin {
		return fmt.Errorf("%w: it took %s with %s left", engineio.ErrTimeout, spent, clock.Round(time.Millisecond))
	}
	// To the session, a clock at zero would be a full one.
	control := limit.TimeControl()
	*clock = max(*clock-spent, time.Millisecond) + control.Increment
	if control.MovesToGo(len(g.searches)/2) == 1 {
		*clock += control.Base
	}
	return nil
}

func (g *Game) forfeit(end End, cause error) {
	mover := g.board.Turn()
	g.End, g.Result = end, chess.WinFor(mover.Other())
	g.Fault = fmt.Errorf("at %s: %w", g.board.FEN(), cause)
}

// timed reports whether the game keeps the time of each search.
func (g *Game) timed() bool {
	return g.rules.Details.Times || g.players[chess.White].Limit.Timed() || g.players[chess.Black].Limit.Timed()
}
