// Keeping the openings that were searched.

package booksearch

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/openings"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
)

// writeOpenings goes through the whole book, since it also counts the openings that were not searched.
func writeOpenings(ctx context.Context, job recipe.Job, engines []bookresult.Engine, analysed []bookresult.Scored) error {
	out, err := job.Create("searched")
	if err != nil {
		return err
	}
	add := func(value any) error {
		text, err := rawjson.Marshal(value, "")
		if err == nil {
			_, err = out.Write(text)
		}
		return err
	}
	inBook := 0
	for line, err := range openings.Read(job.Inputs("book")[0]) {
		if err != nil && len(analysed) == 0 {
			job.Warn("the book cannot be read beyond opening %d: %v", inBook, err)
			break
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if len(analysed) > 0 && analysed[0].Index == inBook {
			if err := add(bookresult.Opening{Listed: listed(line, analysed[0]), Text: annotated(line, engines, analysed[0].Answers)}); err != nil {
				return err
			}
			analysed = analysed[1:]
		}
		inBook++
	}
	return add(bookresult.BookEnd{InBook: inBook})
}

func listed(line openings.Line, scored bookresult.Scored) bookresult.Listed {
	var words []string
	board := line.Start
	for i, move := range line.Moves {
		number := ""
		if board.Turn() == chess.White {
			number = strconv.Itoa(board.FullmoveNumber()) + "."
		} else if i == 0 {
			number = strconv.Itoa(board.FullmoveNumber()) + "..."
		}
		words = append(words, number+board.SAN(move))
		board.Play(move)
	}
	l := bookresult.Listed{Scored: scored, FEN: line.End.FEN(), Opening: strings.Join(words, " ")}
	for _, answer := range scored.Answers {
		reply := answer.Move
		if move, err := chess.ParseMove(&line.End, reply); err == nil {
			reply = line.End.SAN(move)
		}
		l.Replies = append(l.Replies, reply)
	}
	return l
}
