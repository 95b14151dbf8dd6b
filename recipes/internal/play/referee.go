package play

// This file stores games, and referees them again with no engine. Kingmaker's code is not in
// their keys, so this is what keeps a change to the rules from leaving wrong games behind.

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/engineio/transcript"
)

// AppendTranscript adds the game to a transcript, which starts empty.
func (g *Game) AppendTranscript(dst []byte) []byte {
	return transcript.Append(dst, transcript.Game{
		FEN: g.opening.FEN, End: string(g.End), Result: g.Result, Moves: g.moves, Searches: g.searches,
		HasTimes: g.timed(), HasNodes: g.rules.Details.Nodes,
	})
}

// ReadTranscript returns games whose sides are yet to be given, by Game.Seat.
func ReadTranscript(data []byte) (games []*Game, _ error) {
	stored, err := transcript.Read(data)
	for _, g := range stored {
		// A shared cache can hold anything, and writing a move supposes that it is legal.
		if _, _, err := (Opening{g.FEN, g.Moves}).replay(); err != nil {
			return nil, errors.Join(transcript.ErrUnreadable, err)
		}
		opening := Opening{g.FEN, slices.Clip(g.Moves[:len(g.Moves)-len(g.Searches)])}
		rules := Rules{Details: Details{Nodes: g.HasNodes, Times: g.HasTimes}}
		games = append(games, &Game{Result: g.Result, End: End(g.End), rules: rules, opening: opening, moves: g.Moves, searches: g.Searches})
	}
	return games, err
}

// Seat says who played a stored game, and with what limits.
func (g *Game) Seat(white, black Side) {
	for colour, side := range []Side{white, black} {
		g.names[colour], g.players[colour].Limit = side.Engine.Name, side.Limit
	}
}

// Opening returns where the game began.
func (g *Game) Opening() Opening { return g.opening }

// Stands reports whether a stored game would go just so if it were played now and the engines gave the
// same answers: from the opening that Draw makes of the line, to the same end at the same move.
func (g *Game) Stands(openings Openings, line Opening, random *rand.Rand, rules Rules) bool {
	if !openings.mayDraw(line, random, g.opening) {
		return false
	}
	white, black := g.players[chess.White], g.players[chess.Black]
	white.Engine, black.Engine = recording{g}, recording{g}
	rules.Temperature = Temperature{} // Only the move that it chose is stored.
	again, err := Play(context.Background(), white, black, g.opening, rules, nil)
	return err == nil && again.End == g.End && again.Result == g.Result && again.Plies() == g.Plies()
}

// A recording is an Engine that answers as the engines of a stored game did.
type recording struct{ game *Game }

var errNotRecorded = errors.New("the stored game ended before this move")

func (recording) NewGame(context.Context, *chess.Position, engineio.Limit) error { return nil }

func (r recording) Play(_ context.Context, turn engineio.Turn) (engineio.Result, error) {
	if searched := len(turn.Moves) - len(r.game.opening.Moves); searched < len(r.game.searches) {
		return r.game.searches[searched], nil
	}
	switch r.game.End {
	case Resignation:
		return engineio.Result{Resigned: true}, nil
	case IllegalMove:
		return engineio.Result{}, engineio.ErrIllegalMove
	case Crash:
		return engineio.Result{}, engineio.ErrCrashed
	case Timeout:
		return engineio.Result{}, engineio.ErrTimeout
	}
	return engineio.Result{}, errNotRecorded
}
