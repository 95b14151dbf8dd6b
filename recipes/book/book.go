// Package book keeps the openings that engines find neither dead drawn nor lost.
//
// It reads the inputs "scores" and "searched", which package booksearch wrote,
// and writes the outputs "openings", "summary", a bookresult.Summary, and "list", a stream of bookresult.Listed.
package book

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Params are the thresholds, in centipawns.
type Params struct {
	// Book is what the summary calls the book.
	Book    string
	MinEval int    `key:"min_eval" default:"80" min:"0" help:"Keep an opening only if an engine's absolute score reaches so many centipawns."`
	MinRule string `key:"min_rule" default:"any" oneof:"any all" help:"Whether one engine has to reach min_eval, or every engine."`
	MaxEval int    `key:"max_eval" default:"100" min:"0" help:"Drop an opening if any engine's absolute score exceeds this, as a mate always does."`
	MaxDiff int    `key:"max_diff" default:"40" min:"0" help:"Drop an opening if the engines' highest and lowest scores differ by more."`
	Order   string `key:"order" default:"balanced" oneof:"balanced disputed" help:"What comes first: the smallest scores, or those on which the engines differ most."`
}

// Rules returns the thresholds alone.
func (p Params) Rules() bookresult.Rules {
	return bookresult.Rules{MinEval: p.MinEval, MinRule: p.MinRule, MaxEval: p.MaxEval, MaxDiff: p.MaxDiff}
}

// Validate refuses thresholds that nothing can pass.
func (p Params) Validate() error {
	if p.MinEval > p.MaxEval {
		return fmt.Errorf("min_eval (%d) is above max_eval (%d), so no opening could pass", p.MinEval, p.MaxEval)
	}
	return nil
}

// Recipe filters and sorts a book.
var Recipe = recipe.New("book", run)

func run(ctx context.Context, job recipe.Job, p Params) error {
	summary, err := p.filter(job.Inputs("scores")[0])
	if err != nil {
		return err
	}
	if summary.InBook, err = p.write(ctx, job, summary.Analysed); err != nil {
		return err
	}
	job.Count("analysed", int64(summary.Analysed))
	job.Count("passed", int64(summary.Passed))
	for _, failure := range summary.Failed {
		job.Count(failure.Reason, int64(failure.N))
	}
	if summary.Passed == 0 && summary.Analysed > 0 {
		worst := slices.MaxFunc(summary.Failed, func(a, b bookresult.Failure) int { return a.N - b.N })
		job.Warn("no opening passed, and %d of %d failed because %s", worst.N, summary.Analysed, map[string]string{
			bookresult.NoScore:      "an engine gave no score",
			bookresult.AboveMaxEval: "a score was too large: raise max_eval, which costs no search",
			bookresult.BelowMinEval: "the scores were too small: lower min_eval, which costs no search",
			bookresult.AboveMaxDiff: "the engines disagreed: raise max_diff, which costs no search",
		}[worst.Reason])
	}
	return jsonfile.Write(job, "summary", summary, jsonfile.Style{})
}

// filter judges the openings, and counts their fates.
func (p Params) filter(scores recipe.File) (s bookresult.Summary, _ error) {
	file, err := scores.Open()
	if err != nil {
		return s, err
	}
	defer func() { _ = file.Close() }()
	decoder := json.NewDecoder(file)
	var head bookresult.Scores
	if err := decoder.Decode(&head); err != nil {
		return s, err
	}
	s = bookresult.Summary{Version: bookresult.Version, Book: p.Book, Engines: head.Engines, Positions: head.Positions, Rules: p.Rules()}
	failed, bins := map[string]int{}, map[int]int{}
	for ; ; s.Analysed++ {
		var scored bookresult.Scored
		if err := decoder.Decode(&scored); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return s, err
		}
		reason := s.Judge(scored.Answers)
		failed[reason]++
		if _, score := bookresult.Largest(scored.Answers); reason != bookresult.NoScore && !slices.ContainsFunc(scored.Answers, func(a bookresult.Answer) bool { return a.Mate }) {
			bins[score-score%bookresult.BinWidth]++
		}
	}
	s.Passed = failed[""]
	for _, reason := range []string{bookresult.BelowMinEval, bookresult.AboveMaxEval, bookresult.AboveMaxDiff, bookresult.NoScore} {
		if reason != bookresult.NoScore || failed[reason] > 0 {
			s.Failed = append(s.Failed, bookresult.Failure{Reason: reason, N: failed[reason]})
		}
	}
	for _, from := range slices.Sorted(maps.Keys(bins)) {
		s.Histogram = append(s.Histogram, bookresult.Bin{From: from, N: bins[from]})
	}
	return s, nil
}
