// Reading a file of EPD lines.

package epd

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// maxLine is the size of the longest line that is read.
const maxLine = 1 << 20

// A Line is a line of a file that is neither blank nor a comment.
type Line struct {
	Record
	Number int // from 1
	// Fault says why the line is rejected. If it is set, only Text and Number mean anything.
	Fault error
}

// Read yields the lines of a text, such as unpack.OpenText gives, rejected ones
// included. Lines that start with #, %, ; or // are comments. An error ends the stream.
//
// If a line near the start is surely of Chess960, any KQkq that fits its position is taken for that too.
func Read(text io.Reader) iter.Seq2[*Line, error] {
	return func(yield func(*Line, error) bool) {
		buffered := bufio.NewReaderSize(text, lookahead)
		head, err := buffered.Peek(lookahead)
		if err != nil && err != io.EOF {
			yield(nil, err)
			return
		}
		enough := chess.Chess960Castling
		if showsChess960(head) {
			enough = chess.DoubtfulCastling
		}
		read(buffered, enough)(yield)
	}
}

// ReadChess960 is Read for a text that is known to be of Chess960.
func ReadChess960(text io.Reader) iter.Seq2[*Line, error] { return read(text, chess.StaleCastling) }

// lookahead is how much of a file may show its variant.
const lookahead = 32 << 10

func showsChess960(head []byte) bool {
	for line := range read(bytes.NewReader(head), chess.Chess960Castling) {
		if line != nil && line.castling == chess.Chess960Castling {
			return true
		}
	}
	return false
}

func read(text io.Reader, enough chess.Castling) iter.Seq2[*Line, error] {
	return func(yield func(*Line, error) bool) {
		scanner := bufio.NewScanner(text)
		scanner.Buffer(nil, maxLine)
		scanner.Split(scanLines)
		number := 1
		for ; scanner.Scan(); number++ {
			line := strings.TrimFunc(unpack.String(scanner.Bytes()), isSpace)
			if line == "" || strings.Contains("#%;", line[:1]) || strings.HasPrefix(line, "//") {
				continue
			}
			record, fault := parse(line, enough)
			if !yield(&Line{record, number, fault}, nil) {
				return
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(nil, fmt.Errorf("line %d is longer than %d MiB: is this EPD?", number, maxLine>>20))
		} else if err != nil {
			yield(nil, err)
		}
	}
}

// scanLines also ends a line at a CR that a board follows, as where files of two systems were joined.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, line, err = bufio.ScanLines(data, atEOF)
	if bytes.IndexByte(line, '\r') < 0 {
		return advance, line, err
	}
	for i, c := range line {
		if c != '\r' {
			continue
		}
		if board, _, _ := bytes.Cut(line[i+1:], []byte(" ")); bytes.Count(board, []byte("/")) == 7 {
			return i + 1, line[:i], nil
		}
	}
	return advance, line, err
}
