// Games in a table, as data sites publish them: a column of PGN, or one of moves beside others for the result and the tags.

package games

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/data/csvtable"
)

var moveColumns = []string{"pgn", "movetext", "moves", "an", "san", "uci"}

// standardTags gives the PGN tag of the columns that have one.
var standardTags = map[string]string{
	"event": "Event", "site": "Site", "date": "Date", "variant": "Variant", "fen": "FEN", "initialfen": "FEN", "startfen": "FEN",
	"white": "White", "whiteid": "White", "whiteusername": "White", "whiteelo": "WhiteElo", "whiterating": "WhiteElo",
	"black": "Black", "blackid": "Black", "blackusername": "Black", "blackelo": "BlackElo", "blackrating": "BlackElo",
	"termination": "Termination", "victorystatus": "Termination", "status": "Termination",
}

// asPGN returns a text as it is, unless it is a table of games.
func asPGN(text io.Reader) (io.Reader, error) {
	const headSize = 8 << 10
	buffered := bufio.NewReaderSize(text, headSize)
	head, err := buffered.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	// PGN starts with a tag or a comment, which spares nearly every file the search.
	if start := bytes.IndexAny(head, "[{"); start >= 0 {
		head = head[:bytes.LastIndexByte(head[:start], '\n')+1]
	}
	header, found := csvtable.FindHeader(head, func(h csvtable.Header) bool {
		return h.Find(moveColumns...) >= 0 && (len(h.Names) > 1 || h.Names[0] == "pgn" || h.Names[0] == "moves")
	})
	if !found {
		return buffered, nil
	}
	return newTableReader(buffered, header), nil
}

// A tableReader gives each row as a game that starts on the row's line, so that messages name the right one.
// Its tags end in a carriage return, which parts them as a line break does and counts as none.
type tableReader struct {
	table                 *csvtable.Reader
	moves, result, winner int
	white, black          int
	tags                  []tagColumn
	lines                 int // the line breaks given so far
	game                  []byte
	ready                 bytes.Buffer
	err                   error
}

type tagColumn struct {
	name   string
	column int // or -1 for a tag that is only there to mark the start of a game
}

func newTableReader(text io.Reader, h csvtable.Header) *tableReader {
	r := &tableReader{
		table: csvtable.NewReader(text, h), moves: h.Find(moveColumns...), result: h.Find("result"), winner: h.Find("winner"),
		white: h.Find("white", "whiteid", "whiteusername"), black: h.Find("black", "blackid", "blackusername"),
		tags: []tagColumn{{"Event", h.Find("event")}, {"Site", h.Find("site")}},
	}
	for column, name := range h.Names {
		// A filter may use the column's own name too.
		for _, tag := range []string{standardTags[csvtable.PlainName(name)], tagName(name)} {
			taken := slices.ContainsFunc(r.tags, func(t tagColumn) bool { return strings.EqualFold(t.name, tag) })
			if tag != "" && !taken && column != r.moves && column != r.result {
				r.tags = append(r.tags, tagColumn{tag, column})
			}
		}
	}
	return r
}

// tagName returns a column's name as a tag can have it, or "".
func tagName(column string) string {
	isLetter := func(c rune) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
	name := strings.Map(func(c rune) rune {
		if isLetter(c) || '0' <= c && c <= '9' {
			return c
		}
		return '_'
	}, column)
	return strings.TrimLeftFunc(name, func(c rune) bool { return !isLetter(c) })
}

func (r *tableReader) Read(p []byte) (int, error) {
	for r.ready.Len() < len(p) && r.err == nil {
		r.err = r.readRow()
	}
	if r.ready.Len() == 0 {
		return 0, r.err
	}
	return r.ready.Read(p)
}

func (r *tableReader) readRow() error {
	cells, line, err := r.table.ReadBytes()
	bad, isBad := errors.AsType[*csvtable.RowError](err)
	switch {
	case isBad && !errors.Is(err, csvtable.ErrTooLong):
		r.game = pgn.AppendRejected(r.game[:0], bad.Err.Error())
	case err != nil:
		return err
	case r.isNote(cells):
		return nil
	default:
		r.game, err = r.appendGame(r.game[:0], cells)
		if err != nil {
			r.game = pgn.AppendRejected(r.game[:0], err.Error())
		}
	}
	for ; r.lines < line-1; r.lines++ {
		r.ready.WriteByte('\n')
	}
	r.ready.Write(r.game)
	r.ready.WriteByte('\n')
	r.lines += bytes.Count(r.game, []byte{'\n'}) + 1
	return nil
}

// isNote accepts a comment, and the header again, as where tables were joined.
func (r *tableReader) isNote(cells [][]byte) bool {
	if len(cells) != len(r.table.Names) {
		return bytes.HasPrefix(cells[0], []byte("#"))
	}
	return string(cells[r.moves]) == r.table.Names[r.moves]
}

func (r *tableReader) appendGame(dst []byte, cells [][]byte) ([]byte, error) {
	if len(cells) != len(r.table.Names) {
		return dst, fmt.Errorf("the row has %d cells, and the header %d", len(cells), len(r.table.Names))
	}
	moves := cells[r.moves]
	switch {
	case bytes.HasPrefix(moves, []byte("['")): // A list, as Python prints it.
		moves = bytes.ReplaceAll(bytes.Trim(moves, "[]"), []byte("'"), nil)
	case bytes.HasPrefix(moves, []byte("[")) && len(pgn.ParseHeader(nil, moves[:min(len(moves), 64)])) > 0:
		return append(dst, moves...), nil
	case len(moves) > 0 && !bytes.ContainsAny(moves, "abcdefgh-*"):
		return dst, fmt.Errorf("the column %s holds %.20s, and no moves", r.table.Names[r.moves], moves)
	}
	for _, tag := range r.tags {
		value := []byte("?")
		if tag.column >= 0 {
			value = cells[tag.column]
		}
		dst = appendTag(dst, tag.name, value)
	}
	result, err := r.resultOf(cells)
	if result != "" {
		dst = appendTag(dst, "Result", []byte(result))
	}
	if len(moves) == 0 && result == "" {
		return dst, cmp.Or(err, errors.New("the row has neither moves nor a result, and so is no game"))
	}
	if len(moves) == 0 {
		moves = []byte(result)
	}
	return append(dst, moves...), err
}

func appendTag(dst []byte, name string, value []byte) []byte {
	if slices.ContainsFunc(value, func(c byte) bool { return c < ' ' || c == '"' || c == '\\' }) {
		dst = pgn.AppendTag(dst, name, string(value))
		return append(dst[:len(dst)-1], '\r')
	}
	dst = append(append(append(dst, '['), name...), ` "`...)
	return append(append(dst, value...), "\"]\r"...)
}

// resultOf returns a row's result as PGN writes it, or "" if the columns give none.
func (r *tableReader) resultOf(cells [][]byte) (string, error) {
	column := r.result
	if column < 0 {
		column = r.winner
	}
	if column < 0 || len(cells[column]) == 0 {
		return "", nil
	}
	cell := cells[column]
	is := func(word string) bool { return strings.EqualFold(string(cell), word) }
	names := func(player int) bool { return player >= 0 && bytes.Equal(cell, cells[player]) }
	if result, ok := pgn.ParseResult(cell); ok {
		return result.String(), nil
	}
	switch {
	case is("white") || names(r.white):
		return "1-0", nil
	case is("black") || names(r.black):
		return "0-1", nil
	case is("draw"):
		return "1/2-1/2", nil
	}
	return "", fmt.Errorf("the %s %.20q is not white, black, draw, 1-0, 0-1 or 1/2-1/2", r.table.Names[column], cell)
}
