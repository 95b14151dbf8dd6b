package play

// This file reads a book of openings, as PGN or EPD.

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/digest"
	"github.com/kingmaker/kingmaker/internal/epd"
	"github.com/kingmaker/kingmaker/internal/pgn"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/unpack"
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
		for line, err := range readLines(file) {
			if err != nil {
				return nil, err
			}
			if line.fault != "" {
				firstFault = cmp.Or(firstFault, fmt.Sprintf("%s:%d: %s", file.Name(), line.number, line.fault))
				rejected++
				continue
			}
			usable++
			book = append(book, bookLine{line.Opening, digest.OfString(fmt.Sprint(seed, line.hash))})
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

// A readLine is an opening as a file gave it, or why it cannot be used.
type readLine struct {
	Opening
	number int
	hash   uint64
	fault  string
}

func playable(number int, start *chess.Position, moves []chess.Move) readLine {
	game := chess.NewGame(*start)
	for _, move := range moves {
		game.Play(move)
	}
	if ending := game.Ending(); ending != chess.NotEnded {
		return readLine{number: number, fault: "the game is already over, by " + ending.String()}
	}
	return readLine{Opening: Opening{start.FEN(), slices.Clone(moves)}, number: number, hash: game.Hash()}
}

// firstRecord matches a line that starts with a board, or else with a tag or a move number.
var firstRecord = regexp.MustCompile(`(?m)^\s*(?:(\w+(?:/\w+){7}\s)|\[|1\.)`)

// readLines tells EPD from PGN by content, since a stage's output has no suffix to go by.
func readLines(file recipe.File) iter.Seq2[readLine, error] {
	return func(yield func(readLine, error) bool) {
		source, err := unpack.OpenText(file)
		if err != nil {
			yield(readLine{}, err)
			return
		}
		defer func() { _ = source.Close() }()
		text := bufio.NewReaderSize(source, 1<<16)
		head, err := text.Peek(text.Size())
		if err != nil && err != io.EOF {
			yield(readLine{}, err)
			return
		}
		if match := firstRecord.FindSubmatch(head); match != nil && match[1] != nil {
			epd.Read(text)(func(line *epd.Line, err error) bool { return yield(fromEPD(line), err) })
		} else {
			pgn.Read(text)(func(game *pgn.Game, err error) bool { return yield(fromPGN(game), err) })
		}
	}
}

func fromEPD(line *epd.Line) readLine {
	switch {
	case line == nil:
		return readLine{}
	case line.Fault != nil:
		return readLine{number: line.Number, fault: line.Fault.Error()}
	}
	return playable(line.Number, &line.Position, nil)
}

func fromPGN(game *pgn.Game) readLine {
	switch {
	case game == nil:
		return readLine{}
	case game.Fault != nil:
		return readLine{number: game.Fault.Line, fault: game.Fault.Cause}
	}
	return playable(game.Line, &game.Start, game.Moves)
}
