// Writing the openings that pass, and the list of all that were analysed.

package book

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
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

// write takes so many openings from their search, and returns how many the book has.
func (p Params) write(ctx context.Context, job recipe.Job, analysed int) (inBook int, _ error) {
	file, err := job.Inputs("searched")[0].Open()
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	listFile, err := job.Create("list")
	if err != nil {
		return 0, err
	}
	searched, list := json.NewDecoder(file), json.NewEncoder(listFile)
	var entries []entry
	for range analysed {
		var text json.RawMessage
		var opening bookresult.Opening
		if err := cmp.Or(searched.Decode(&text), ctx.Err()); err != nil {
			return 0, err
		}
		if err := rawjson.Unmarshal(text, &opening); err != nil {
			return 0, err
		}
		if err := list.Encode(opening.Listed); err != nil {
			return 0, err
		}
		if p.Rules().Judge(opening.Answers) == "" {
			entries = append(entries, entry{p.rank(opening.Answers), opening.Text})
		}
	}
	var end bookresult.BookEnd
	if err := searched.Decode(&end); err != nil {
		return 0, err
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
	return end.InBook, nil
}
