package matchup

// This file gives two sides equal time under a node limit, which unlike a clock gives the same games on any machine.

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
)

// Sides returns those of a match in which the second keeps its node limit, and the first gets the nodes
// that take it as long. ratio is its speed over the second's, or 0 to give both the same limit of any kind.
func Sides(first, second engineio.Settings, limit engineio.Limit, ratio float64) (play.Side, play.Side) {
	scaled := limit
	for _, nodes := range []*int64{&scaled.Nodes, &scaled.SoftNodes} {
		if ratio != 0 && *nodes != 0 {
			*nodes = max(1, int64(math.Round(float64(*nodes)*ratio)))
		}
	}
	return play.Side{Engine: first, Limit: scaled}, play.Side{Engine: second, Limit: limit}
}

// A speedTask is stored as engine time. Measuring again might give another ratio, and with it other games.
type speedTask struct {
	Engines [2]engineio.Settings
	Limit   engineio.Limit
}

const speedRounds = 20

var speedService = recipe.NewService("speed", func(ctx context.Context, s *recipe.Shard, t speedTask) (err error) {
	var speeds engineio.Speeds
	withSessions(s.Files(), s.Scratch, t.Engines[0], t.Engines[1], func(sessions [2]*engineio.Session) {
		speeds, err = engineio.CompareSpeeds(ctx, sessions, t.Limit, speedRounds)
	})
	if err != nil {
		return err
	}
	s.Out, err = json.Marshal(speeds)
	return err
})

// Speeds compares two engines at a node limit, once for good, on the machines that play the games.
// An engine and its copy need no measuring, and have no NPS.
func Speeds(ctx context.Context, job recipe.Job, first, second engineio.Settings, limit engineio.Limit) (engineio.Speeds, error) {
	speeds := engineio.Speeds{Ratio: 1}
	if engineio.Same(job, first, second) {
		return speeds, nil
	}
	job.NotRepeatable("the engines' speeds were measured")
	job.Standing(fmt.Sprintf("timing %s and %s", first.Name, second.Name))
	batch := recipe.Batch{EngineTime: &recipe.EngineTime{Service: speedService}}
	first.RunIn(&batch, job.Jobs(), limit)
	second.RunIn(&batch, job.Jobs(), limit)
	batch.Tasks = func(yield func(recipe.Task, error) bool) {
		yield(recipe.Task{Args: speedTask{[2]engineio.Settings{first, second}, limit}}, nil)
	}
	err := job.Map(ctx, batch, func(result recipe.Result) error { return jsonfile.Load(job, result.Out, &speeds) })
	return speeds, err
}

// GlanceAtSpeeds is a short Speeds for a match that has a limit of its own, and so wants the figures only
// to show them. It reports false for engines that are too slow or too faulty to be timed in a few seconds.
func GlanceAtSpeeds(ctx context.Context, job recipe.Job, first, second play.Side, pairs int) (speeds engineio.Speeds, ok bool) {
	const (
		patience               = 20 * time.Second
		mostNodes, mostDepth   = 5000, 6
		fewestRounds, perRound = 4, 5
	)
	limit := engineio.Limit{Nodes: min(cmp.Or(second.Limit.Nodes, mostNodes), mostNodes)}
	if second.Limit.Depth > 0 {
		limit = engineio.Limit{Depth: min(second.Limit.Depth, mostDepth)}
	}
	rounds := min(max(pairs/perRound, fewestRounds), speedRounds)
	memo := job.Memo("speeds", first.Engine.Role, second.Engine.Role)
	question := fmt.Sprint(first.Engine.Fingerprint(), second.Engine.Fingerprint(), limit, rounds)
	if answer, known := memo.Get(question); known {
		return speeds, json.Unmarshal([]byte(answer), &speeds) == nil
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var err error
	withSessions(job, job.Scratch, first.Engine, second.Engine, func(sessions [2]*engineio.Session) {
		speeds, err = engineio.CompareSpeeds(limited, sessions, limit, rounds)
	})
	if err != nil {
		return speeds, false
	}
	answer, err := json.Marshal(speeds)
	memo.Put(question, string(answer))
	return speeds, err == nil
}

// SpeedsVersion is that of the format of Ratios.
const SpeedsVersion = 1

// Ratios is the output of the stage that times the engines of some matches.
type Ratios struct {
	Version int `json:"version"`
	// Ratios holds, for each match, its first side's speed over its second's.
	Ratios []float64 `json:"ratios"`
}

// ReadRatios returns those in the job's input "speeds", or else the given ones. It has none for a match with a limit of its own.
func ReadRatios(job recipe.Job, given []float64) ([]float64, error) {
	files := job.Inputs("speeds")
	if len(files) == 0 {
		return given, nil
	}
	var measured Ratios
	err := jsonfile.Read(files[0], &measured)
	return measured.Ratios, err
}
