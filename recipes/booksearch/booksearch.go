// Package booksearch has several engines search the openings of a book.
//
// It reads the input "book" and each engine's files, and writes the outputs "scores", a stream
// that begins with a bookresult.Scores, and "searched", a stream of bookresult.Opening.
package booksearch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/openings"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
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
var Recipe = recipe.New("booksearch", run)

func run(ctx context.Context, job recipe.Job, p Params) error {
	positions, indexes, err := readPositions(ctx, job, p)
	if err != nil {
		return err
	}
	var searches []search.Search
	for _, engine := range p.Engines {
		searches = append(searches, search.Search{Engine: engine.Settings, Limit: engine.Limit})
	}
	var answers [][]*engineio.Result
	if p.Partial {
		for _, s := range searches {
			answers = append(answers, s.Stored(job, positions))
		}
	} else {
		answers, err = search.All(ctx, job, searches, positions)
	}
	if err != nil {
		return err
	}
	return write(ctx, job, p.Engines, positions, indexes, answers)
}

// readPositions returns where the openings end, and the index of each in the book. Of transpositions the first stays.
func readPositions(ctx context.Context, job recipe.Job, p Params) (positions []chess.Position, indexes []int, _ error) {
	book, seen := job.Inputs("book")[0], map[uint64]bool{}
	read, rejected, firstFault := 0, 0, ""
	for line, err := range openings.Read(book) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", book.Name(), err)
		}
		if line.Fault != "" {
			rejected++
			firstFault = cmp.Or(firstFault, fmt.Sprintf("%s:%d: %s", book.Name(), line.Number, line.Fault))
		} else if hash := line.End.Hash(); !seen[hash] {
			seen[hash] = true
			positions, indexes = append(positions, line.End), append(indexes, read)
		}
		read++
		if read == p.Openings {
			break
		}
	}
	if len(positions) == 0 {
		return nil, nil, fmt.Errorf("the book has no usable opening: %s", cmp.Or(firstFault, book.Name()+" holds none"))
	}
	job.Count("openings", int64(read))
	job.Count("rejected", int64(rejected))
	job.Count("transpositions", int64(read-rejected-len(positions)))
	job.Count("positions", int64(len(positions)))
	if rejected > 0 {
		job.Warn("%d of the book's openings cannot be read; the first is %s", rejected, firstFault)
	}
	return positions, indexes, nil
}

func write(ctx context.Context, job recipe.Job, engines []Engine, positions []chess.Position, indexes []int, answers [][]*engineio.Result) error {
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
	var analysed []bookresult.Scored
	for i := range positions {
		scored := bookresult.Scored{Index: indexes[i]}
		for _, byPosition := range answers {
			if result := byPosition[i]; result != nil {
				scored.Answers = append(scored.Answers, answerOf(result, &positions[i]))
			}
		}
		if len(scored.Answers) < len(engines) {
			continue
		}
		if err := encoder.Encode(scored); err != nil {
			return err
		}
		out.AddRows(1)
		analysed = append(analysed, scored)
	}
	return writeOpenings(ctx, job, head.Engines, analysed)
}

func answerOf(result *engineio.Result, position *chess.Position) bookresult.Answer {
	answer := bookresult.Answer{Score: result.Score.Value, Mate: result.Score.Mate, NoScore: !result.Score.Known}
	if result.Move != chess.NoMove {
		answer.Move = result.Move.UCI(position.NeedsChess960())
	}
	return answer
}
