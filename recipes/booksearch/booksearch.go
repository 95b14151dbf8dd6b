// Package booksearch has several engines search the openings of a book.
//
// It reads the input "book" and each engine's files, and writes the output
// "scores", a stream that begins with a bookresult.Scores.
package booksearch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess/openings"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
)

// Params say which openings to search, and with what.
type Params struct {
	Openings int `key:"openings" default:"500" min:"0" help:"Take only so many openings from the start of the book; 0 takes all."`
	Engines  []Engine
	// Partial starts no engine, and writes the openings whose answers are all remembered.
	Partial bool
}

// An Engine searches every opening with one limit.
type Engine struct {
	Settings engineio.Settings `key:",inline"`
	Limit    engineio.Limit    `key:",inline"`
}

// Recipe searches a book.
var Recipe = recipe.Sharded("booksearch", run, search)

// A position is the end of an opening, with the answers so far, by engine.
type position struct {
	index   int
	fen     string
	answers []*bookresult.Answer
}

func run(ctx context.Context, job recipe.Job, p Params) error {
	positions, err := readPositions(ctx, job, p)
	if err != nil {
		return err
	}
	s := searcher{job: job, engines: p.Engines, positions: positions}
	s.recall()
	if !p.Partial {
		if err := s.ask(ctx); err != nil {
			return err
		}
	}
	return write(job, p.Engines, positions)
}

// readPositions drops transpositions, the first staying.
func readPositions(ctx context.Context, job recipe.Job, p Params) (positions []position, _ error) {
	book, seen := job.Inputs("book")[0], map[uint64]bool{}
	read, rejected, firstFault := 0, 0, ""
	for line, err := range openings.Read(book) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, fmt.Errorf("%s: %w", book.Name(), err)
		}
		if line.Fault != "" {
			rejected++
			firstFault = cmp.Or(firstFault, fmt.Sprintf("%s:%d: %s", book.Name(), line.Number, line.Fault))
		} else if hash := line.End.Hash(); !seen[hash] {
			seen[hash] = true
			positions = append(positions, position{read, line.End.FEN(), make([]*bookresult.Answer, len(p.Engines))})
		}
		read++
		if read == p.Openings {
			break
		}
	}
	if len(positions) == 0 {
		return nil, fmt.Errorf("the book has no usable opening in PGN or EPD: %s", cmp.Or(firstFault, book.Name()+" holds none"))
	}
	job.Count("openings", int64(read))
	job.Count("rejected", int64(rejected))
	job.Count("transpositions", int64(read-rejected-len(positions)))
	job.Count("positions", int64(len(positions)))
	if rejected > 0 {
		job.Warn("%d of the book's openings cannot be read; the first is %s", rejected, firstFault)
	}
	return positions, nil
}

func write(job recipe.Job, engines []Engine, positions []position) error {
	out, err := job.Create("scores")
	if err != nil {
		return err
	}
	head := bookresult.Scores{Version: bookresult.Version, Positions: len(positions)}
	for _, engine := range engines {
		head.Engines = append(head.Engines, bookresult.Engine{Name: engine.Settings.Name, Limit: engine.Limit.String()})
	}
	encoder := json.NewEncoder(out)
	if err := encoder.Encode(head); err != nil {
		return err
	}
	for _, p := range positions {
		if slices.Contains(p.answers, nil) {
			continue
		}
		scored := bookresult.Scored{Index: p.index}
		for _, answer := range p.answers {
			scored.Answers = append(scored.Answers, *answer)
		}
		if err := encoder.Encode(scored); err != nil {
			return err
		}
		out.AddRows(1)
	}
	return nil
}
