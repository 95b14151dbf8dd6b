package matchup

// This file gives two sides equal time under a node limit, which unlike a clock gives the same games on any machine.

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
)

// Sides returns those of a match in which the second keeps its node limit, and the first gets the nodes
// that take it as long. ratio is its speed over the second's, or 0 to give both the same limit of any kind.
func Sides(first, second engineio.Settings, limit engineio.Limit, ratio float64) (play.Side, play.Side) {
	return play.Side{Engine: first, Limit: limit.Scaled(ratio)}, play.Side{Engine: second, Limit: limit}
}

const speedRounds = 20

// Speeds compares two engines at a node limit. An engine and its copy need no measuring, and have no NPS.
func Speeds(ctx context.Context, job recipe.Job, first, second engineio.Settings, limit engineio.Limit) (engineio.Speeds, error) {
	if engineio.Same(job, first, second) {
		return engineio.Speeds{Ratio: 1}, nil
	}
	job.Standing(fmt.Sprintf("timing %s and %s", first.Name, second.Name))
	match := play.Match{Sides: [2]play.Side{{Engine: first, Limit: limit}, {Engine: second, Limit: limit}}}
	return match.Speeds(ctx, job, play.Round{}, speedRounds)
}

// EstimateSpeeds is a short Speeds for a match that has a limit of its own, and so wants the figures only
// to show them. It reports false for engines that are too slow or too faulty to be timed in a few seconds.
func EstimateSpeeds(ctx context.Context, job recipe.Job, first, second play.Side, pairs int) (speeds engineio.Speeds, ok bool) {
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
	withSessions(job, first.Engine, second.Engine, func(sessions [2]*engineio.Session) {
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
