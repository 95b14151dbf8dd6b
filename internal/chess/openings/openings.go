// Package openings reads a book of openings, whether it is PGN, EPD or Polyglot.
package openings

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/epd"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// A Line is one opening. It lasts until the next is read.
type Line struct {
	// Number is the line of the file where it starts, or where its fault shows. In a Polyglot book it is that of its last entry.
	Number int
	// Fault says why it cannot be used. If it is set, the fields below mean nothing.
	Fault string

	// Start and End are the positions before and after Moves.
	Start, End chess.Position
	Moves      []chess.Move
	// One of Game and Record holds the opening as it was written.
	Game   *pgn.Game
	Record *epd.Record
}

// Read yields a book's openings, faulty ones included. An error ends the stream.
func Read(book unpack.Source) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		if path, onDisk := book.(unpack.Path); onDisk {
			// Opening a FIFO would wait for a writer, and no signal would end that.
			if info, err := os.Stat(string(path)); err == nil && !info.Mode().IsRegular() {
				yield(Line{}, fmt.Errorf("%s is not a regular file", path))
				return
			}
		}
		if readIfPolyglot(book, yield) {
			return
		}
		source, err := unpack.OpenText(book)
		if err != nil {
			yield(Line{}, err)
			return
		}
		defer func() { _ = source.Close() }()
		text := bufio.NewReaderSize(source, 1<<16)
		switch head, err := text.Peek(text.Size()); {
		case err != nil && err != io.EOF:
			yield(Line{}, err)
		case isEPD(head):
			epd.Read(text)(func(line *epd.Line, err error) bool { return yield(fromEPD(line), err) })
		case isBare(head):
			readBareLines(text, yield)
		default:
			pgn.Read(text)(func(game *pgn.Game, err error) bool { return yield(fromPGN(game), err) })
		}
	}
}

// readIfPolyglot reports whether the book is a Polyglot one. It leaves a book that cannot be opened to the reader of text.
func readIfPolyglot(book unpack.Source, yield func(Line, error) bool) bool {
	source, err := unpack.Open(book)
	if err != nil {
		return false
	}
	defer func() { _ = source.Close() }()
	file := bufio.NewReader(source)
	head, _ := file.Peek(polyglotHead)
	if !isPolyglot(head) {
		return false
	}
	readPolyglot(book.Name(), file, yield)
	return true
}

// firstRecord matches a line that starts with a position, or else with a tag or a move number.
var firstRecord = regexp.MustCompile(`(?m)^\s*(?:((?:position )?(?:(?:fen )?\w+(?:/\w+){7}\s|startpos\b))|\[|1\.)`)

// isEPD goes by content, since a stage's output need have no suffix to go by.
func isEPD(head []byte) bool {
	match := firstRecord.FindSubmatch(head)
	return match != nil && match[1] != nil
}

var (
	// pgnMark matches a tag, a comment of many lines, a move number or a result.
	pgnMark      = regexp.MustCompile(`[[{*]|\b\d+\s*\.|1-0|0-1|1/2-1/2`)
	shortComment = regexp.MustCompile(`\{[^}\n]*(\}|\z)|;.*`)
)

// isBare reports whether nothing but the end of a line can tell where one opening ends.
func isBare(head []byte) bool {
	return !firstRecord.Match(head) && !pgnMark.Match(shortComment.ReplaceAll(head, nil))
}

// readBareLines takes each line for an opening of its own.
func readBareLines(text *bufio.Reader, yield func(Line, error) bool) {
	var reader pgn.Reader
	lines := bufio.NewScanner(text)
	number := 1
	for ; lines.Scan(); number++ {
		reader.Reset(lines.Bytes(), number)
		for game := range reader.Games() {
			if !yield(fromPGN(game), nil) {
				return
			}
		}
	}
	if err := lines.Err(); err != nil {
		yield(Line{}, unpack.LineError(err, int64(number), bufio.MaxScanTokenSize))
	}
}

func fromEPD(line *epd.Line) Line {
	switch {
	case line == nil:
		return Line{}
	case line.Fault != nil:
		return Line{Number: line.Number, Fault: line.Fault.Error()}
	}
	return Line{Number: line.Number, Start: line.Position, End: line.Position, Record: &line.Record}
}

func fromPGN(game *pgn.Game) Line {
	switch {
	case game == nil:
		return Line{}
	case game.Fault != nil:
		return Line{Number: game.Fault.Line, Fault: game.Fault.Cause}
	case game.NullMove:
		return Line{Number: game.Line, Fault: "its main line has a null move"}
	}
	return Line{Number: game.Line, Start: game.Start, End: game.End, Moves: game.Moves, Game: game}
}
