package play

// This file reads a book of openings, as PGN or EPD.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/openings"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// A Book holds lines that end in different positions, in a seeded order.
type Book []bookLine

type bookLine struct {
	Opening
	rank digest.Digest // of the seed and the last position
}

// Line returns the line for the game or pair with that index. A book starts again
// when it runs out, and an empty one gives the zero Opening.
func (b Book) Line(index int) Opening {
	if len(b) == 0 {
		return Opening{}
	}
	return b[index%len(b)].Opening
}

// ReadBook returns the first lines, in seeded order, of the job's input "book",
// or none if there is no such input. Wanting more lines leaves the first as they
// were, and memory grows with the lines wanted rather than with the book.
func ReadBook(job recipe.Job, seed uint64, wanted int) (Book, error) {
	var book Book
	for _, file := range job.Inputs("book") {
		usable, rejected := 0, 0
		var firstFault string
		for line, err := range openings.Read(file) {
			if err != nil {
				return nil, err
			}
			if fault := faultOf(line); fault != "" {
				firstFault = cmp.Or(firstFault, fmt.Sprintf("%s:%d: %s", file.Name(), line.Number, fault))
				rejected++
				continue
			}
			usable++
			opening := Opening{line.Start.FEN(), slices.Clone(line.Moves)}
			book = append(book, bookLine{opening, digest.OfString(fmt.Sprint(seed, line.End.Hash()))})
			if len(book) >= 2*wanted {
				book = book.first(wanted)
			}
		}
		if usable == 0 {
			return nil, fmt.Errorf("the book has no usable opening in PGN or EPD: %s", cmp.Or(firstFault, file.Name()+" holds none"))
		}
		if rejected > 0 {
			job.Count("book_rejected", int64(rejected))
			job.Warn("%d of the book's openings cannot be played; the first is %s", rejected, firstFault)
		}
	}
	return book.first(wanted), nil
}

// first sorts the book, drops transpositions, and cuts it to n lines.
func (b Book) first(n int) Book {
	slices.SortStableFunc(b, func(x, y bookLine) int { return slices.Compare(x.rank[:], y.rank[:]) })
	b = slices.CompactFunc(b, func(x, y bookLine) bool { return x.rank == y.rank })
	return b[:min(n, len(b))]
}

// faultOf says why no game can start from a line, or is empty.
func faultOf(line openings.Line) string {
	if line.Fault != "" {
		return line.Fault
	}
	game := chess.NewGame(line.Start)
	for _, move := range line.Moves {
		game.Play(move)
	}
	if ending := game.Ending(); ending != chess.NotEnded {
		return "the game is already over, by " + ending.String()
	}
	return ""
}
