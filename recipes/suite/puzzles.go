// This file reads Lichess's puzzles as tests.

package suite

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/epd"
	"github.com/kingmaker/kingmaker/internal/data/csvtable"
)

// puzzleHeader returns the header of a table of puzzles, given the start of a text. The
// database had none at first, and is then known by its first row.
func puzzleHeader(head []byte) (csvtable.Header, bool) {
	header, found := csvtable.FindHeader(head, func(h csvtable.Header) bool {
		return h.Find("fen") >= 0 && h.Find("moves") >= 0 && h.Find("puzzleid", "rating", "themes") >= 0
	})
	if found {
		return header, true
	}
	header, found = csvtable.FindHeader(head, func(row csvtable.Header) bool {
		if len(row.Names) < 4 || row.Separator != ',' {
			return false
		}
		_, err := puzzleTest(row.Names[0], row.Names[1], row.Names[2])
		return err == nil
	})
	header.Names, header.Line = []string{"PuzzleId", "FEN", "Moves"}, 0
	return header, found
}

// readLines yields the lines of EPD, or the rows of a table of puzzles as such lines.
func readLines(text io.Reader, chess960 bool) iter.Seq2[*epd.Line, error] {
	buffered := bufio.NewReaderSize(text, csvtable.HeadSize)
	head, err := buffered.Peek(csvtable.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return func(yield func(*epd.Line, error) bool) { yield(nil, err) }
	}
	if header, found := puzzleHeader(head); found {
		return readPuzzles(csvtable.NewReader(buffered, header))
	}
	if chess960 {
		return epd.ReadChess960(buffered)
	}
	return epd.Read(buffered)
}

func readPuzzles(table *csvtable.Reader) iter.Seq2[*epd.Line, error] {
	id, fen, moves := table.Find("puzzleid"), table.Find("fen"), table.Find("moves")
	return func(yield func(*epd.Line, error) bool) {
		for {
			cells, number, err := table.Read()
			cell := func(column int) string {
				if column < 0 || column >= len(cells) {
					return ""
				}
				return cells[column]
			}
			line := &epd.Line{Number: number}
			var bad *csvtable.RowError
			switch {
			case errors.Is(err, io.EOF):
				return
			case errors.As(err, &bad) && !errors.Is(err, csvtable.ErrTooLong):
				line.Number, line.Fault = bad.Line, bad.Err
			case err != nil:
				yield(nil, err)
				return
			default:
				line.Record, line.Fault = puzzleTest(cell(id), cell(fen), cell(moves))
			}
			if !yield(line, nil) {
				return
			}
		}
	}
}

// puzzleTest makes a test of a puzzle, whose first move is the opponent's and whose second is the solution.
func puzzleTest(id, fen, moves string) (test epd.Record, err error) {
	test.Position, err = chess.ParseFEN(fen)
	if err != nil {
		return test, fmt.Errorf("the column FEN holds %.20q: %w", fen, err)
	}
	words := strings.Fields(moves)
	if len(words) < 2 {
		return test, fmt.Errorf("a puzzle needs the opponent's move and then the solution, not %q", moves)
	}
	blunder, err := chess.ParseMove(&test.Position, words[0])
	if err != nil {
		return test, fmt.Errorf("the opponent's move: %w", err)
	}
	test.Position.Play(blunder)
	solution, err := chess.ParseMove(&test.Position, words[1])
	if err != nil {
		return test, fmt.Errorf("the solution: %w", err)
	}
	best := []string{test.Position.SAN(solution)}
	// A solution is the only good move, except that any mate in one will do.
	if strings.HasSuffix(best[0], "#") {
		for _, move := range test.Position.AppendMoves(nil) {
			next := test.Position
			next.Play(move)
			if move != solution && next.InCheck() && !next.HasMoves() {
				best = append(best, test.Position.SAN(move))
			}
		}
	}
	test.Operations = []epd.Operation{{Code: "bm", Operands: best}, {Code: "id", Operands: []string{strings.ToValidUTF8(id, "?")}}}
	return test, nil
}
