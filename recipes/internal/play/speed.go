package play

// This file times the sides of a match.

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// A speedTask is stored as engine time. Measuring again might give another ratio, and with it other games.
type speedTask struct {
	Sides  [2]Side
	Rounds int
	// After is that of the Round, so that one measurement's error does not favour the same values all through a tune.
	After int
}

var speedService = recipe.NewService("speed", timeSides)

// Speeds compares the sides before a round, at the second's limit, once for good, on the machines that play the games.
// timedRounds is as for engineio.CompareSpeeds.
func (m *Match) Speeds(ctx context.Context, job recipe.Job, round Round, timedRounds int) (speeds engineio.Speeds, _ error) {
	job.NotRepeatable("the engines' speeds were measured")
	batch := m.batch(job, round)
	batch.EngineTime = &recipe.EngineTime{Service: speedService}
	batch.Tasks = recipe.TaskList(recipe.Task{Args: speedTask{m.Sides, timedRounds, round.After}, Inputs: m.Parameters})
	err := job.Map(ctx, batch, func(result recipe.Result) error { return jsonfile.Load(job, result.Out, &speeds) })
	return speeds, err
}

func timeSides(ctx context.Context, s *recipe.Shard, t speedTask) error {
	var sessions [2]*engineio.Session
	for i, side := range t.Sides {
		session, stop, err := side.open(ctx, s)
		if err != nil {
			return err
		}
		defer stop()
		sessions[i] = session
	}
	speeds, err := engineio.CompareSpeeds(ctx, sessions, t.Sides[1].Limit, t.Rounds)
	// Values with which the engine fails are for the games to judge.
	if err != nil && (len(t.Sides[0].Values) == 0 || !errors.Is(err, engineio.ErrUntimed)) {
		return err
	}
	s.Out, err = json.Marshal(speeds)
	return err
}
