// The moves that led to a row, for engines that need more than a FEN.

package study

import (
	"fmt"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// AppendHistory appends the cells GameStart and GameMoves, each after a comma.
func AppendHistory(row []byte, start *chess.Position, moves []chess.Move) []byte {
	row = append(start.AppendFEN(append(row, ','), 0), ',')
	chess960 := start.NeedsChess960()
	for i, move := range moves {
		if i > 0 {
			row = append(row, ' ')
		}
		row = move.AppendUCI(row, chess960)
	}
	return row
}

// ParseHistory reads those cells, and checks that they lead to the position. An
// empty start is the usual one.
func ParseHistory(startCell, movesCell string, position *chess.Position) (start chess.Position, moves []chess.Move, err error) {
	start = chess.Start()
	if startCell != "" {
		if start, err = chess.ParseFEN(startCell); err != nil {
			return start, nil, fmt.Errorf("%s: %w", GameStart, err)
		}
	}
	board := start
	for word := range strings.FieldsSeq(movesCell) {
		move, err := chess.ParseMove(&board, word)
		if err != nil {
			return start, nil, fmt.Errorf("%s: ply %d, %q: %w", GameMoves, len(moves)+1, word, err)
		}
		board.Play(move)
		moves = append(moves, move)
	}
	if board.Hash() != position.Hash() {
		return start, nil, fmt.Errorf("%s lead to %s, which is not the row's position", GameMoves, board.FEN())
	}
	return start, moves, nil
}
