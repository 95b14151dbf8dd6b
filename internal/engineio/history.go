// Giving a dialogue the moves that led to a position.

package engineio

import (
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A History is a game up to some position.
type History struct {
	Start chess.Position
	Moves []chess.Move
}

// The placeholders of a request that tell the game. A line with oneMove is sent once for each move.
const (
	startFEN = "{start}"
	allMoves = "{moves}"
	oneMove  = "{move}"
)

var historyWords = []string{startFEN, allMoves, oneMove}

// WantsMoves reports whether the request tells the engine a game's moves.
func (d Dialogue) WantsMoves() bool { return d.mentions(allMoves) || d.mentions(oneMove) }

func (d Dialogue) mentions(word string) bool {
	return slices.ContainsFunc(d.Request, func(line string) bool { return strings.Contains(line, word) })
}

// origin returns the position that the engine is given, which decides the variant.
func (q question) origin() *chess.Position {
	if q.history == nil {
		return q.position
	}
	return &q.history.Start
}

func (q question) words(chess960 bool) (moves []string) {
	if q.history != nil {
		for _, move := range q.history.Moves {
			moves = append(moves, move.UCI(chess960))
		}
	}
	return moves
}

// tellHistory fills the game into the requests at text[from:]. A question with no
// history is a game of no moves.
func (q question) tellHistory(text []byte, from int, chess960 bool) []byte {
	moves := q.words(chess960)
	whole := strings.NewReplacer(startFEN, string(q.origin().AppendFEN(nil, fenStyle(chess960))), allMoves, strings.Join(moves, " "))
	requests := whole.Replace(string(text[from:]))
	text = text[:from]
	for line := range strings.Lines(requests) {
		if !strings.Contains(line, oneMove) {
			text = append(text, line...)
			continue
		}
		for _, move := range moves {
			text = append(text, strings.ReplaceAll(line, oneMove, move)...)
		}
	}
	return text
}
