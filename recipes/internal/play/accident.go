package play

// This file keeps accidents out of matches: an engine that something else killed, or a machine that slept.

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

// How often a game may end in each way before that is no longer taken for an accident.
const (
	mostCrashes = 2
	mostKills   = 3
	mostPauses  = 5
)

// playMatchGame is Play for a game whose forfeits count. It plays the game again after
// what may be an accident, and adds each such game to the count "replayed_games".
func playMatchGame(ctx context.Context, white, black Player, opening Opening, rules Rules, count func(name string, n int64)) (*Game, error) {
	for crashes, kills, pauses := 0, 0, 0; ; count("replayed_games", 1) {
		began := time.Now()
		game, err := Play(ctx, white, black, opening, rules, nil)
		switch {
		case err != nil:
			return nil, err
		case errors.Is(game.Fault, engineio.ErrKilled):
			kills++
		case game.End == Crash:
			crashes++
		case (game.End == Timeout || white.Limit.Clock != "" || black.Limit.Clock != "") && proc.PausedSince(began):
			pauses++
		case game.End == Timeout && (white.Limit.Movetime > 0 || black.Limit.Movetime > 0):
			crashes++ // An engine uses all of a movetime, so any hitch of the machine's would lose it the game.
		default:
			return game, nil
		}
		if pauses == mostPauses && game.End == Timeout {
			return nil, fmt.Errorf("Kingmaker was suspended during one game %d times over, so no clock can be trusted; "+ //nolint:staticcheck // It starts with a name.
				"play by nodes or depth on this machine", pauses)
		} else if crashes == mostCrashes || kills == mostKills || pauses == mostPauses {
			return game, nil
		}
	}
}
