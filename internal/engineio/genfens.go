// Openings that an engine makes itself, by OpenBench's convention.

package engineio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// GenFens runs `ENGINE "genfens N seed S book PATH" quit` in a process of its own, and returns
// the openings in which a game can be played. book is an EPD file to start from, or nil.
func (s *Session) GenFens(ctx context.Context, n int, seed uint32, book recipe.File) (openings []chess.Position, err error) {
	if err := s.prepareHome(); err != nil {
		return nil, err
	}
	name := "None"
	if book != nil {
		// Engines split the command at spaces, so they get a plain name in their own folder.
		name = "genfens-book.epd"
		if err := unpackOnce(book, filepath.Join(s.home.dir, name)); err != nil {
			return nil, err
		}
	}
	request := fmt.Sprintf("genfens %d seed %d book %s", n, seed, name)
	var output bytes.Buffer
	log := &proc.Tail{}
	patient, cancel := context.WithTimeout(ctx, s.settings.searchTimeout())
	defer cancel()
	err = s.runOnArguments(patient, io.MultiWriter(&output, log), log, request, "quit")
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err == nil {
		openings, err = parseGenFens(output.String(), n)
	}
	if err != nil {
		return nil, s.errorf("given the arguments %q and quit: %w%s", request, err, strings.Join(append([]string{""}, log.Lines(3)...), "\n  "))
	}
	return openings, nil
}

func parseGenFens(output string, wanted int) (openings []chess.Position, err error) {
	printed := 0
	for line := range strings.Lines(output) {
		fen, ok := strings.CutPrefix(strings.TrimSpace(line), "info string genfens ")
		if !ok {
			continue
		}
		position, err := chess.ParseFEN(fen)
		if err != nil {
			return nil, fmt.Errorf("it printed the opening %q: %w", printable(fen), err)
		}
		printed++
		if chess.NewGame(position).Ending() == chess.NotEnded {
			openings = append(openings, position)
		}
	}
	switch {
	case printed < wanted:
		return nil, fmt.Errorf("it printed %d lines of `info string genfens FEN`, and not %d; choose other openings if it lacks that command", printed, wanted)
	case len(openings) == 0:
		return nil, errors.New("the game is already over in each of its openings")
	case wanted > 1 && !slices.ContainsFunc(openings, func(p chess.Position) bool { return !p.Repeats(&openings[0]) }):
		return nil, errors.New("its openings are all the same, and so would the games be")
	}
	return openings, nil
}

func unpackOnce(file recipe.File, path string) error {
	if fspath.Exists(path) {
		return nil
	}
	text, err := unpack.OpenText(file)
	if err != nil {
		return err
	}
	defer func() { _ = text.Close() }()
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, text)
	return errors.Join(err, out.Close())
}
