package trace

// This file reads the lines of datasets, and recognises the position in one.

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/rle"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// longestLine is far more than any row needs.
const longestLine = 16 << 20

var errBinary = errors.New("is not text, and binary records cannot be traced; for rows that can, build positions with --format text")

// eachLine shows visit a text file's lines, numbered from 1, until it returns false.
func eachLine(ctx context.Context, file string, visit func(number int64, line []byte) bool) error {
	text, err := unpack.OpenText(unpack.Path(file))
	if err != nil {
		return err
	}
	defer func() { _ = text.Close() }()
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 256<<10), longestLine)
	number := int64(1)
	for ; lines.Scan(); number++ {
		if number == 1 && bytes.IndexByte(lines.Bytes(), 0) >= 0 {
			return fmt.Errorf("%s %w", file, errBinary)
		}
		if !visit(number, lines.Bytes()) || number%4096 == 0 && ctx.Err() != nil {
			break
		}
	}
	return errors.Join(unpack.LineError(lines.Err(), number, longestLine), ctx.Err())
}

// fenOf returns the FEN that a row begins with, or nil.
func fenOf(row []byte) []byte {
	if end := bytes.IndexAny(row, ",;|["); end >= 0 {
		row = row[:end]
	}
	if bytes.Count(row, []byte("/")) != 7 {
		return nil
	}
	return bytes.TrimSpace(row)
}

// planesOf returns the pieces of a row that holds a FEN or run-length features.
func planesOf(row []byte) (planes rle.Planes, ok bool) {
	if fen := fenOf(row); fen != nil {
		position, err := chess.ParseFEN(fen)
		if err == nil {
			planes.Set(&position)
		}
		return planes, err == nil
	}
	parsed, err := rle.Parse(row)
	return parsed.Planes, err == nil
}

// sameRow returns a test for the lines that a row could have been made from.
func sameRow(row []byte) func(line []byte) bool {
	fen := fenOf(row)
	planes, hasPosition := planesOf(row)
	return func(line []byte) bool {
		switch other := fenOf(line); {
		case other == nil || !hasPosition:
			return bytes.Equal(line, row)
		case fen != nil:
			return bytes.Equal(other, fen)
		}
		otherPlanes, ok := planesOf(line)
		return ok && otherPlanes == planes
	}
}

// tagOf splits a line that is one PGN tag.
func tagOf(line []byte) (name, value string, ok bool) {
	if len(line) == 0 || line[0] != '[' {
		return "", "", false
	}
	name, value, ok = strings.Cut(string(line[1:]), ` "`)
	value, _, _ = strings.Cut(value, `"]`)
	return name, value, ok
}
