// How fast two engines search, compared.

package engineio

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// Speeds is what CompareSpeeds found.
type Speeds struct {
	// NPS holds each engine's nodes for a second of CPU time. Under a node limit they are the nodes that it was allowed.
	NPS [2]float64 `json:"nps"`
	// Ratio is the first engine's speed over the second's. It is exactly 1 if the difference is within noise.
	Ratio float64 `json:"ratio"`
}

// ErrUntimed means that CompareSpeeds has too little to go by.
var ErrUntimed = errors.New("cannot be timed, since most of their searches fail")

// speedGames are where the timed games start: an opening, a middlegame and an ending, in turn.
var speedGames = []string{
	"r1bqkb1r/pp3ppp/2n1pn2/2pp4/3P1B2/2P1PN2/PP3PPP/RN1QKB1R w KQkq - 0 6", trialFEN,
	"2r3k1/pp3ppp/2n5/8/8/2P1B3/P4PPP/3R2K1 w - - 0 25",
}

const (
	speedPlies = 10 // in one round
	// leastDifference is what two processes of one program can differ by, for where their memory lies.
	leastDifference = 1.05
)

// CompareSpeeds plays rounds of a few plies, in which both engines search every position, one just after the other. So they
// meet the same load, and it is the CPU time that counts, on Linux. Elsewhere it is the time that passes.
func CompareSpeeds(ctx context.Context, engines [2]*Session, limit Limit, rounds int) (Speeds, error) {
	var total [2]effort
	var logRatios []float64
	for round := range rounds + 1 {
		start, _ := chess.ParseFEN(speedGames[round%len(speedGames)])
		spent, err := timeRound(ctx, engines, start, round, limit)
		if err != nil && !IsFault(err) {
			return Speeds{}, err
		}
		// The first round only warms up, which an engine that is compiled as it runs needs.
		if round == 0 || spent[0].nps() == 0 || spent[1].nps() == 0 {
			continue
		}
		logRatios = append(logRatios, math.Log(spent[0].nps()/spent[1].nps()))
		for i := range total {
			total[i].nodes += spent[i].nodes
			total[i].time += spent[i].time
		}
	}
	if len(logRatios) < (rounds+1)/2 {
		return Speeds{}, fmt.Errorf("%s and %s %w; give the match a limit, such as nodes", engines[0].settings.Name, engines[1].settings.Name, ErrUntimed)
	}
	return Speeds{NPS: [2]float64{math.Round(total[0].nps()), math.Round(total[1].nps())}, Ratio: speedRatio(logRatios)}, nil
}

// speedRatio sums up the rounds by their median, which a round that was disturbed does not move.
func speedRatio(logRatios []float64) float64 {
	middle := median(logRatios)
	var deviations []float64
	for _, logRatio := range logRatios {
		deviations = append(deviations, math.Abs(logRatio-middle))
	}
	// This turns a median deviation into the standard error of a median, for normal noise.
	const toStandardError = 1.4826 * 1.2533
	standardError := toStandardError * median(deviations) / math.Sqrt(float64(len(logRatios)))
	if math.Abs(middle) < max(math.Log(leastDifference), 3.5*standardError) {
		return 1
	}
	unit := math.Pow10(1 - int(math.Floor(middle/math.Ln10))) // Two digits are all that hold.
	return math.Round(math.Exp(middle)*unit) / unit
}

type effort struct {
	nodes int64
	time  time.Duration
}

func (e effort) nps() float64 {
	if e.time <= 0 {
		return 0
	}
	return float64(e.nodes) / e.time.Seconds()
}

// timeRound follows the second engine's moves, after one that the round's number chooses.
func timeRound(ctx context.Context, engines [2]*Session, start chess.Position, round int, limit Limit) (spent [2]effort, _ error) {
	for _, s := range engines {
		if err := s.NewGame(ctx, &start, limit); err != nil {
			return spent, err
		}
	}
	firsts := start.AppendMoves(nil)
	turn := Turn{Moves: []chess.Move{firsts[round%len(firsts)]}}
	for ply := 0; ply <= speedPlies; ply++ {
		var results [2]Result
		var efforts [2]effort
		for _, i := range []int{ply % 2, 1 - ply%2} {
			var err error
			results[i], efforts[i], err = engines[i].timeSearch(ctx, turn)
			if err != nil {
				return [2]effort{}, err
			}
		}
		if results[1].Move == chess.NoMove || results[0].Score.Mate || results[1].Score.Mate {
			break // Such a search ends early.
		}
		turn.Moves = append(turn.Moves, results[1].Move)
		if ply == 0 {
			continue // Its time includes clearing the hash table.
		}
		for i := range spent {
			spent[i].nodes += efforts[i].nodes
			spent[i].time += efforts[i].time
		}
	}
	return spent, nil
}

func (s *Session) timeSearch(ctx context.Context, turn Turn) (Result, effort, error) {
	if s.settings.Restart == RestartEachPosition {
		s.stop(quitGrace) // Otherwise Play would, and the process that is timed would not be the one that searches.
	}
	if err := s.start(ctx); err != nil {
		return Result{}, effort{}, err
	}
	process := s.pipe.process
	before, _ := process.Usage()
	result, err := s.Play(ctx, turn)
	spent := effort{nodes: result.Nodes, time: result.Elapsed}
	if after, known := process.Usage(); known {
		spent.time = after.CPU - before.CPU
	}
	if allowed := s.game.limit.Nodes; allowed > 0 {
		spent.nodes = allowed // Engines count nodes in different ways, and some report only those of finished depths.
	}
	return result, spent, err
}
