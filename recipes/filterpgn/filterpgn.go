// Package filterpgn copies the text of the games whose tags pass a filter.
//
// It reads the input "pgn", and writes the output "filtered".
package filterpgn

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// Params are the filter.
type Params struct {
	Filter      string `key:"filter" help:"Tag terms joined by semicolons, all of which must hold."`
	RequireTags bool   `key:"require_tags" help:"Whether a game that lacks a filtered tag is dropped."`
}

// Validate refuses a filter that does not parse.
func (p Params) Validate() error {
	_, err := pgn.ParseFilter(p.Filter, p.RequireTags)
	return err
}

// Recipe filters.
var Recipe = recipe.New("filterpgn", run)

// A copier writes the games that pass, and remembers why the others did not.
type copier struct {
	filter     pgn.Filter
	out        recipe.Output
	read, kept int64
	failed     []recipe.Count // by term
	text       []byte
}

func run(ctx context.Context, job recipe.Job, p Params) (err error) {
	var c copier
	if c.filter, err = pgn.ParseFilter(p.Filter, p.RequireTags); err != nil {
		return err
	}
	c.filter.MatchCase = true // as ShallowGuess does
	if c.out, err = job.Create("filtered"); err != nil {
		return err
	}
	for _, file := range job.Inputs("pgn") {
		text, err := unpack.OpenText(file)
		if err != nil {
			return err
		}
		if err := errors.Join(c.copy(ctx, job, file.Name(), text), text.Close()); err != nil {
			return err
		}
	}
	c.out.AddRows(c.kept)
	job.Count("read", c.read)
	job.Count("filtered", c.read-c.kept)
	job.Count("kept", c.kept)
	if c.kept*100 < c.read {
		worst := slices.MaxFunc(c.failed, func(a, b recipe.Count) int { return cmp.Compare(a.N, b.N) })
		job.Warn("only %d of %d games are kept; %d fail %s", c.kept, c.read, worst.N, worst.Name)
	}
	return nil
}

func (c *copier) copy(ctx context.Context, job recipe.Job, name string, text io.Reader) error {
	before := c.read
	for game, err := range pgn.Read(text) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		// The reader holds only the start of such a game.
		if len(game.Text) > pgn.MaxGameSize {
			return fmt.Errorf("%s:%d: %s", name, game.Line, game.Fault.Cause)
		}
		c.read++
		if c.read%1000 == 0 {
			job.Progress("games", c.read, 0)
		}
		if err := c.add(game); err != nil {
			return err
		}
	}
	if c.read == before {
		job.Warn("%s holds no games", name)
	}
	return nil
}

// add goes by the tags alone, so a game whose moves are faulty is copied like any other.
func (c *copier) add(game *pgn.Game) error {
	if term := c.filter.Failed(game.Tags); term != "" {
		c.failed = recipe.AddCount(c.failed, term, 1)
		return nil
	}
	c.kept++
	c.text = c.text[:0]
	for line := range bytes.Lines(game.Text) {
		c.text = append(append(c.text, bytes.TrimRight(line, "\r\n")...), '\n')
	}
	c.text = append(c.text, '\n')
	_, err := c.out.Write(c.text)
	return err
}
