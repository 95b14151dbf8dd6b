// Writing the openings that pass, and the list of all that were analysed.

package book

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/openings"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
)

// An entry is an opening that passed. The lowest rank comes first, and ties in book order.
type entry struct {
	rank int
	text string
}

func (p Params) rank(answers []bookresult.Answer) int {
	if p.Order == "disputed" {
		return -bookresult.Spread(answers)
	}
	_, score := bookresult.Largest(answers)
	return score
}

// write goes through the book once, and returns how many openings it has.
func (p Params) write(ctx context.Context, job recipe.Job, engines []bookresult.Engine, analysed []bookresult.Scored) (inBook int, _ error) {
	listFile, err := job.Create("list")
	if err != nil {
		return 0, err
	}
	list := json.NewEncoder(listFile)
	var entries []entry
	for line, err := range openings.Read(job.Inputs("book")[0]) {
		if err != nil && len(analysed) == 0 {
			job.Warn("the book cannot be read beyond opening %d: %v", inBook, err)
			break
		}
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return 0, err
		}
		inBook++
		if len(analysed) == 0 || analysed[0].Index != inBook-1 {
			continue
		}
		if answers := analysed[0].Answers; p.rules().Judge(answers) == "" {
			entries = append(entries, entry{p.rank(answers), annotated(line, engines, answers)})
		}
		if err := list.Encode(listed(line, analysed[0])); err != nil {
			return 0, err
		}
		analysed = analysed[1:]
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.rank, b.rank) })
	out, err := job.Create("openings")
	if err != nil {
		return 0, err
	}
	for _, e := range entries {
		if _, err := io.WriteString(out, e.text); err != nil {
			return 0, err
		}
	}
	out.AddRows(int64(len(entries)))
	return inBook, nil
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
