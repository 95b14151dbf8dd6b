package play

// This file plays or referees one pair, the unit in which matches are stored.

import (
	"context"
	"encoding/json"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// A pairTask is one pair. Its Out is the transcript of the games, and its Side is a Pair.
// It leaves out how many pairs there are, so that changing that replays nothing.
type pairTask struct {
	Match
	Number  int
	Line    Opening // the book's, or nothing
	swapped bool
}

var pairService = recipe.NewService("pair", playPair)

func (t pairTask) task(job recipe.Files) recipe.Task {
	return recipe.Task{Args: t, Inputs: t.Parameters, Uses: t.roles(job), Weight: 1}
}

// stands referees a stored pair.
func (t pairTask) stands(job recipe.Job, stored recipe.Result) bool {
	var pair Pair
	transcript, err := job.Load(stored.Out)
	if err != nil || jsonfile.Load(job, stored.Side, &pair) != nil {
		return false
	}
	for _, game := range pair.Games {
		if game.End == Timeout && game.Timeouts != t.timeoutsOfLoser(game) {
			return false
		}
	}
	if len(transcript) == 0 {
		return true // Only its outcome was kept, so there is nothing to referee.
	}
	games := t.standingGames(transcript)
	return games[0] != nil && games[1] != nil
}

// standingGames returns the games of a stored pair, with nil for one that would now go otherwise.
func (t pairTask) standingGames(transcript []byte) (standing [2]*Game) {
	games, err := ReadTranscript(transcript)
	if err != nil || len(games) != len(standing) {
		return standing
	}
	for white, game := range games {
		game.Seat(t.Sides[white], t.Sides[1-white])
		if game.Stands(t.Openings, t.Line, Random(t.Purpose, t.Seed, t.Number), t.Rules) {
			standing[white] = game
		}
	}
	return standing
}

func (t pairTask) timeoutsOfLoser(game Outcome) [3]float64 {
	loser := t.Sides[0]
	if game.Halves > 0 {
		loser = t.Sides[1]
	}
	timeouts := [3]float64{loser.Engine.Timeout, loser.Engine.SearchTimeout}
	if loser.Limit.Timed() {
		timeouts[2] = t.Rules.TimeMargin.Seconds()
	}
	return timeouts
}

func playPair(ctx context.Context, s *recipe.Shard, t pairTask) (err error) {
	var players [2]Player
	for i, side := range t.Sides {
		engine, stop, err := side.open(ctx, s)
		if err != nil {
			return err
		}
		defer stop()
		engine.KeepOn(t.Affinity.Cores(s, t.Sides[:]...))
		players[i] = Player{engine, side.Limit}
	}
	t.Rules.Tables, err = tablebase.Open(s)
	if err != nil {
		return err
	}
	opening, err := t.Openings.Draw(ctx, t.Line, Random(t.Purpose, t.Seed, t.Number), players[1])
	if err != nil {
		return err
	}
	var pair Pair
	pair.Opening, err = opening.Hash()
	if err != nil {
		return err
	}
	for white, game := range t.standingGames(s.Refused) {
		// A forfeit is played again, since a transcript does not hold its cause.
		if game == nil || game.End.IsForfeit() || !game.opening.equal(opening) {
			game, err = playMatchGame(ctx, players[white], players[1-white], opening, t.Rules, s.Count)
			if err != nil {
				return err
			}
		}
		s.Out = game.AppendTranscript(s.Out)
		pair.Games[white] = t.outcomeOf(game, white)
	}
	s.Side, err = json.Marshal(pair)
	return err
}

// outcomeOf sums up a game in which the side with that index had White.
func (t pairTask) outcomeOf(game *Game, white int) Outcome {
	outcome := Outcome{Halves: game.Result.HalfPoints(), End: game.End}
	if white == 1 {
		outcome.Halves = 2 - outcome.Halves
	}
	if game.Fault != nil {
		outcome.Fault = game.Fault.Error()
	}
	if game.End == Timeout {
		outcome.Timeouts = t.timeoutsOfLoser(outcome)
	}
	return outcome
}

// open returns the side's engine, and a function to call when the pair is over.
func (side Side) open(ctx context.Context, s *recipe.Shard) (_ *engineio.Session, stop func(), _ error) {
	if len(side.Values) == 0 {
		session, err := engineio.Open(s, side.Engine)
		return session, func() {}, err
	}
	set := new(params.Set)
	if err := json.Unmarshal(s.Inputs[0], set); err != nil {
		return nil, nil, err
	}
	// Each pair has processes of its own, as many engines remember something of earlier games,
	// and which those were would depend on the job count.
	engine := tunable.Engine{Engine: params.Engine{Settings: side.Engine, File: side.File}, Rebuild: side.Rebuild}
	session, err := engine.Start(ctx, s, set, side.Values)
	if err != nil {
		return nil, nil, err
	}
	return session.Session, func() { _ = session.Close() }, nil // The games stand, and the worker removes the folder.
}
