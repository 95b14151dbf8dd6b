package play

// This file holds the rules that act on engines' scores: adjudication and temperature.

import (
	"math/rand/v2"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
)

// Adjudication ends a game early when both sides' scores agree on its result.
type Adjudication struct {
	WinScore  int `key:"win_score" min:"0" help:"Adjudicate a win when both sides see a lead of this many centipawns; 0 plays on to mate."`
	WinMoves  int `key:"win_moves" default:"4" min:"1" help:"For how many moves in a row each side must see that lead."`
	DrawScore int `key:"draw_score" min:"0" help:"Adjudicate a draw when both sides' scores are within this many centipawns of level; 0 plays on."`
	DrawMoves int `key:"draw_moves" default:"8" min:"1" help:"For how many moves in a row each side's score must be that level. A capture or a pawn move starts the count again."`
	DrawAfter int `key:"draw_after" default:"40" min:"0" help:"Adjudicate no draw until this move has been played."`
	MaxMoves  int `key:"max_moves" min:"0" help:"Adjudicate a draw when each side has made this many moves after the opening; 0 plays on."`
}

// judge looks at the searches that led to the position, and returns no End if play goes on.
func (a Adjudication) judge(searches []engineio.Result, now *chess.Position) (End, chess.Result) {
	// holds reports whether each side's last scores, as the side now to move sees them, are within bounds.
	holds := func(moves, low, high int) bool {
		if moves < 1 || len(searches)/2 < moves {
			return false
		}
		sign := -1
		for back := 1; back <= 2*moves; back++ {
			score := searches[len(searches)-back].Score
			if value := sign * score.Centipawns(); !score.Known || value < low || value > high {
				return false
			}
			sign = -sign
		}
		return true
	}
	// As in fastchess and cutechess, a capture or a pawn move starts the count for a draw again, as its first move.
	mayDraw := a.DrawScore > 0 && now.FullmoveNumber() > a.DrawAfter && now.HalfmoveClock()+1 >= 2*a.DrawMoves
	switch {
	case a.WinScore > 0 && holds(a.WinMoves, a.WinScore, engineio.MateCentipawns):
		return AdjudicatedWin, chess.WinFor(now.Turn())
	case a.WinScore > 0 && holds(a.WinMoves, -engineio.MateCentipawns, -a.WinScore):
		return AdjudicatedWin, chess.WinFor(now.Turn().Other())
	case mayDraw && holds(a.DrawMoves, -a.DrawScore, a.DrawScore), a.MaxMoves > 0 && len(searches)/2 >= a.MaxMoves:
		return AdjudicatedDraw, chess.Draw
	}
	return "", chess.NoResult
}

// Temperature varies the first moves after the opening, without playing bad ones.
type Temperature struct {
	Plies  int `key:"temperature_plies" min:"0" help:"For this many plies after the opening, choose among the engine's best moves."`
	Lines  int `key:"temperature_lines" default:"4" min:"2" max:"64" help:"How many moves to ask for, as MultiPV."`
	Margin int `key:"temperature_margin" default:"30" min:"0" help:"How many centipawns worse than the best a chosen move may be."`
}

// choose picks evenly among the lines that are within the margin.
func (t Temperature) choose(search engineio.Result, random *rand.Rand) chess.Move {
	choices := []chess.Move{search.Move}
	for _, line := range search.Lines {
		if line.Move != search.Move && search.Score.Centipawns()-line.Score.Centipawns() <= t.Margin {
			choices = append(choices, line.Move)
		}
	}
	return choices[random.IntN(len(choices))]
}
