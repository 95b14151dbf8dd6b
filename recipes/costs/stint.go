// Timing the moves of a few short games.

package costs

import (
	"context"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

// A stint is so many games of so many plies, from the sample's positions. No game begins once patience has run out.
type stint struct {
	first, games, plies int
	patience            time.Duration
	// forgiving lets a fault end only its game.
	forgiving bool
}

// moveTimes keeps each game's first move apart, as that includes clearing tables, or a new process.
type moveTimes struct {
	firsts, moves []time.Duration
	unscored      int
}

func (s stint) play(ctx context.Context, session *engineio.Session, limit engineio.Limit) (times moveTimes, _ error) {
	began := time.Now()
	for game := 0; game == 0 || game < s.games && time.Since(began) < s.patience; game++ {
		board := *probe.Sample()[(s.first+game)%len(probe.Sample())]
		last := time.Now()
		if err := session.NewGame(ctx, &board, limit); err != nil {
			return times, err
		}
		var moves []chess.Move
		for len(moves) < s.plies && board.HasMoves() {
			result, err := session.Play(ctx, engineio.Turn{Moves: moves})
			if s.forgiving && engineio.IsFault(err) || err == nil && result.Move == chess.NoMove {
				break
			} else if err != nil {
				return times, err
			}
			if len(moves) == 0 {
				times.firsts = append(times.firsts, time.Since(last))
			} else {
				times.moves = append(times.moves, time.Since(last))
			}
			if !result.Score.Known {
				times.unscored++
			}
			last, moves = time.Now(), append(moves, result.Move)
			board.Play(result.Move)
		}
	}
	return times, nil
}

const usualPlies = 125

// game returns the time of a game of the usual length, for which two engines may have to start.
func (t moveTimes) game() time.Duration {
	// storing is what Kingmaker itself takes to referee a game, store it and read its positions.
	const storing = 5 * time.Millisecond
	return 2*meanOf(t.firsts) + usualPlies*meanOf(t.moves) + storing
}

// usualMove returns the time of a move, with its share of a game's start. It goes by lower quartiles,
// which the machine's load, and a runtime that is still compiling itself, have least effect on.
func (t moveTimes) usualMove() time.Duration {
	return lowerQuartile(t.moves) + lowerQuartile(t.firsts)/usualPlies
}

func (t moveTimes) isSilent() bool { return 8*t.unscored > len(t.firsts)+len(t.moves) }

func meanOf(times []time.Duration) (sum time.Duration) {
	for _, t := range times {
		sum += t
	}
	return sum / time.Duration(max(1, len(times)))
}

func lowerQuartile(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(times))[len(times)/4]
}
