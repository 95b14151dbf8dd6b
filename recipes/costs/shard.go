// The measurements.

package costs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/improveresult"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// A task's input is the set of parameters. Worker 0 chooses the limit, and the others time the engine.
type task struct {
	Worker  int
	Plain   engineio.Settings
	Engine  tunable.Engine
	Scoring engineio.Scoring
	Limit   engineio.Limit
	Hash    string
}

func shard(ctx context.Context, s *recipe.Shard, t task) (err error) {
	began := time.Now()
	var c improveresult.Costs
	if t.Worker == 0 {
		err = t.chooseLimit(ctx, s, &c)
	} else {
		err = t.timeGames(ctx, s, &c)
		if err == nil {
			err = t.timeTrials(ctx, s, &c)
		}
	}
	if err != nil {
		return err
	}
	c.Setup = time.Since(began).Seconds()
	s.Out, err = json.Marshal(c)
	return err
}

// ForQuickGames returns the settings with a short history, and with that size of hash table unless it is empty or they
// have their own. Short searches need next to none, and clearing a large one can take longer than a game.
func ForQuickGames(settings engineio.Settings, size string) engineio.Settings {
	settings.ShortHistory = true
	if size != "" && !settings.HasOption("Hash") {
		options := map[string]string{"Hash": size}
		maps.Copy(options, settings.Options)
		settings.Options = options
	}
	return settings
}

// ladders hold the limits to choose from, the best kind first and the quickest of each kind first.
var ladders = [][]engineio.Limit{
	{{Nodes: 200}, {Nodes: 500}, {Nodes: 1000}, {Nodes: 2000}},
	{{Depth: 1}, {Depth: 2}, {Depth: 3}, {Depth: 4}, {Depth: 5}},
	{{Movetime: 2}, {Movetime: 20}},
	{{Clock: "1+0.02"}},
}

// quickMove bounds the lower quartile of the moves, whose mean is up to twice that. Many quick games teach more than a few slow ones.
const quickMove = 350 * time.Microsecond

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
	_, scored, err := timeMoves(ctx, session, c.Limit)
	if err != nil || !scored {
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
// all, as when it clears a table for every position. Then a deeper search is worth half as much time again.
func climb(ctx context.Context, session *engineio.Session, ladder []engineio.Limit) (chosen engineio.Limit, took time.Duration, _ error) {
	var quickest time.Duration
	for _, limit := range ladder {
		move, _, err := timeMoves(ctx, session, limit)
		if err != nil {
			return chosen, took, err
		}
		quickest = cmp.Or(quickest, move)
		if move > max(quickMove, quickest*3/2) {
			break
		}
		chosen, took = limit, move
	}
	return chosen, took, nil
}

// timeMoves returns the time of a usual search, and whether nearly all gave a score. The lower quartile is
// what the machine's load, and a runtime that is still compiling itself, have least effect on.
func timeMoves(ctx context.Context, session *engineio.Session, limit engineio.Limit) (_ time.Duration, scored bool, _ error) {
	const positions, patience = 40, time.Second
	var times []time.Duration
	silent, began := 0, time.Now()
	for _, position := range probe.Sample()[:positions] {
		if err := session.NewGame(ctx, position, limit); err != nil {
			return 0, false, err
		}
		result, err := session.Play(ctx, engineio.Turn{})
		if err != nil {
			return 0, false, err
		}
		if !result.Score.Known {
			silent++
		}
		times = append(times, result.Elapsed)
		if len(times) >= 8 && time.Since(began) > patience {
			break
		}
	}
	slices.Sort(times)
	return times[len(times)/4], 8*silent <= len(times), nil
}

// timeGames plays from the sample's positions for a moment, and scales that to a game of the usual length.
func (t task) timeGames(ctx context.Context, s *recipe.Shard, c *improveresult.Costs) error {
	const (
		usualPlies, mostPlies, mostGames = 125, 40, 40
		span                             = 2 * time.Second
		// storing is what Kingmaker itself takes to referee a game, store it and read its positions.
		storing = 5 * time.Millisecond
	)
	session := engineio.New(ForQuickGames(t.Plain, t.Hash), s.Files(), s.Scratch)
	defer func() { _ = session.Close() }()
	var openings, others time.Duration
	games, plies := 0, 0
	var began time.Time
	// The first game pays for starting and trying the engine, and does not count.
	for game := 0; game <= 1 || game <= mostGames && time.Since(began) < span; game++ {
		board := *probe.Sample()[(t.Worker*mostGames+game)%len(probe.Sample())]
		last := time.Now()
		if game == 1 {
			began, openings, others, games, plies = last, 0, 0, 0, 0
		}
		if err := session.NewGame(ctx, &board, t.Limit); err != nil {
			return err
		}
		var moves []chess.Move
		for len(moves) < min(mostPlies, 4+game*mostPlies) && board.HasMoves() {
			result, err := session.Play(ctx, engineio.Turn{Moves: moves})
			if engineio.IsFault(err) || err == nil && result.Move == chess.NoMove {
				break
			} else if err != nil {
				return err
			}
			if len(moves) == 0 { // It includes clearing tables, or a new process.
				openings, games = openings+time.Since(last), games+1
			} else {
				others, plies = others+time.Since(last), plies+1
			}
			last, moves = time.Now(), append(moves, result.Move)
			board.Play(result.Move)
		}
	}
	if plies == 0 {
		return fmt.Errorf("%s fails to play from ordinary positions with %s; `kingmaker doctor` says how", t.Plain.Name, t.Limit)
	}
	c.Game = (2*openings/time.Duration(games) + usualPlies*others/time.Duration(plies) + storing).Seconds()
	return nil
}

// timeTrials gives the engine other values twice, since the first build in a tree may be a full one.
func (t task) timeTrials(ctx context.Context, s *recipe.Shard, c *improveresult.Costs) error {
	set := new(params.Set)
	if err := json.Unmarshal(s.Inputs[0], set); err != nil {
		return err
	}
	positions := probe.Sample()[:128]
	if !t.Scoring.IsSlow() {
		positions = slices.Repeat(probe.Sample(), 16)
	}
	for trial := range 2 {
		values := set.Values()
		for i, p := range set.Parameters {
			values[i] += p.Unit() * float64((i+trial+t.Worker)%2)
		}
		began := time.Now()
		session, err := t.Engine.Start(ctx, s, set, values)
		if err != nil {
			return err
		}
		_, err = session.Scores(ctx, t.Scoring, positions[:2])
		started := time.Now()
		if err == nil && trial == 1 {
			_, err = session.Scores(ctx, t.Scoring, positions)
		}
		scoring := time.Since(started)
		if err := cmp.Or(err, session.Close()); err != nil {
			return err
		}
		c.Score, c.Trial = scoring.Seconds()/float64(len(positions)), (time.Since(began) - scoring).Seconds()
	}
	return nil
}
