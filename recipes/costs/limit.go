// Choosing the limits of the games.

package costs

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/improveresult"
)

// ladders hold the limits to choose from, the best kind first and the quickest of each kind first.
var ladders = [][]engineio.Limit{
	{{Nodes: 200}, {Nodes: 500}, {Nodes: 1000}, {Nodes: 2000}},
	{{Depth: 1}, {Depth: 2}, {Depth: 3}, {Depth: 4}, {Depth: 5}},
	{{Movetime: 2}, {Movetime: 20}},
	{{Clock: "1+0.02"}},
}

// quickMove bounds the lower quartile of the moves, whose mean is up to twice that. Many quick games teach more than a few slow ones.
const quickMove = 350 * time.Microsecond

// glimpse is enough to compare two limits.
var glimpse = stint{games: 14, plies: 4, patience: time.Second}

// chooseLimit takes the slowest limit that the engine obeys and moves quickly under, or else a nearly quickest one.
func (t task) chooseLimit(ctx context.Context, s *recipe.Shard, c *improveresult.Costs) error {
	first := engineio.New(t.Plain, s.Files(), s.Scratch)
	about, err := first.About(ctx)
	if err := cmp.Or(err, first.Close()); err != nil {
		return err
	}
	c.Hash, _ = engineio.SmallestHash(about)
	session := engineio.New(ForQuickGames(t.Plain, c.Hash), s.Files(), s.Scratch)
	defer func() { _ = session.Close() }()
	c.Limit = t.Limit
	if c.Limit == (engineio.Limit{}) {
		c.Limit, err = quickLimit(ctx, session)
	}
	if err != nil {
		return err
	}
	// Labels need no scores from the games, so an engine that prints none only goes without adjudication.
	times, err := glimpse.play(ctx, session, c.Limit)
	if err != nil || times.isSilent() {
		c.Silent = true
		return err
	}
	c.Queen, err = session.QueenScore(ctx, c.Limit)
	return err
}

func quickLimit(ctx context.Context, session *engineio.Session) (chosen engineio.Limit, refusal error) {
	least := time.Hour
	for _, ladder := range ladders {
		// Time makes games unrepeatable, and is the last resort.
		if least <= 2*quickMove || chosen != (engineio.Limit{}) && ladder[0].Timed() {
			break
		}
		if ladder[0].Nodes > 0 && givesNoMoveInHaste(ctx, session) {
			continue
		}
		limit, took, err := climb(ctx, session, ladder)
		refusal = cmp.Or(refusal, err)
		if limit != (engineio.Limit{}) && took < least*2/3 {
			chosen, least = limit, took
		}
	}
	if chosen == (engineio.Limit{}) {
		return chosen, refusal
	}
	return chosen, ctx.Err()
}

// givesNoMoveInHaste reports whether the engine has none if its nodes run out within the first depth, as a few hundred do in wild positions.
// An engine may look at its limit only now and then, so it is asked about each move from a position full of captures.
func givesNoMoveInHaste(ctx context.Context, session *engineio.Session) bool {
	const patience = time.Second
	wild, _ := chess.ParseFEN("r2qk2r/pp4pp/2n2n2/1BppppB1/1bPPPPb1/2N2N2/PP4PP/R2QK2R w KQkq - 0 1")
	began := time.Now()
	for _, move := range wild.AppendMoves(nil) {
		position := wild
		position.Play(move)
		err := session.NewGame(ctx, &position, engineio.Limit{Nodes: 10})
		if err == nil {
			_, err = session.Play(ctx, engineio.Turn{})
		}
		if err != nil || time.Since(began) > patience {
			return errors.Is(err, engineio.ErrIllegalMove)
		}
	}
	return false
}

// climb returns the slowest limit of a ladder that is quick, and the time of a move. An engine may be slow under
// all, as when it clears a table for every move or needs a new process for every game. Then a deeper search is worth half as much time again.
func climb(ctx context.Context, session *engineio.Session, ladder []engineio.Limit) (chosen engineio.Limit, took time.Duration, _ error) {
	var quickest time.Duration
	for _, limit := range ladder {
		times, err := glimpse.play(ctx, session, limit)
		if err != nil {
			return chosen, took, err
		}
		move := times.usualMove()
		quickest = cmp.Or(quickest, move)
		if move > max(quickMove, quickest*3/2) {
			break
		}
		chosen, took = limit, move
	}
	return chosen, took, nil
}

// timeDeeper times games at limits that take about twice as long each, up to that of a very quick test on a clock.
// It stops at one that the engine fails under.
func timeDeeper(ctx context.Context, session *engineio.Session, limit engineio.Limit) (games []improveresult.Game) {
	const mostLimits, deepEnough = 9, 8 * time.Millisecond
	for len(games) < mostLimits && limit.Clock == "" {
		limit = limit.Scaled(2)
		limit.Movetime *= 2
		if limit.Depth > 0 {
			limit.Depth++
		}
		times, err := stint{games: 8, plies: 4, patience: time.Second / 2}.play(ctx, session, limit)
		if err != nil || len(times.moves) == 0 {
			break
		}
		games = append(games, improveresult.Game{Limit: limit, Seconds: times.game().Seconds()})
		if meanOf(times.moves) > deepEnough {
			break
		}
	}
	return games
}
