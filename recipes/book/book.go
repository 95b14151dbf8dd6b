// Package book keeps the openings that engines find neither dead drawn nor lost.
//
// It reads the inputs "book" and "scores", which package booksearch wrote for it,
// and writes the outputs "openings" and "summary", a bookresult.Summary.
package book

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess/openings"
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
}

// Validate refuses thresholds that nothing can pass.
func (p Params) Validate() error {
	if p.MinEval > p.MaxEval {
		return fmt.Errorf("min_eval (%d) is above max_eval (%d), so no opening could pass", p.MinEval, p.MaxEval)
	}
	return nil
}

// Recipe filters and sorts a book.
var Recipe = recipe.New(run)

// The reasons to fail, in the order that they are tried.
const (
	noScore      = "no_score"
	aboveMaxEval = "above_max_eval"
	belowMinEval = "below_min_eval"
	aboveMaxDiff = "above_max_diff"
)

func abs(n int) int { return max(n, -n) }

// largest returns the first engine with the largest absolute score, and that score.
func largest(answers []bookresult.Answer) (engine, score int) {
	for i, answer := range answers {
		if abs(answer.Score) > score {
			engine, score = i, abs(answer.Score)
		}
	}
	return engine, score
}

func isMate(a bookresult.Answer) bool { return a.Mate }

// judge returns why an opening fails, or "".
func (p Params) judge(answers []bookresult.Answer) string {
	_, most := largest(answers)
	least, low, high := most, answers[0].Score, answers[0].Score
	for _, answer := range answers {
		least, low, high = min(least, abs(answer.Score)), min(low, answer.Score), max(high, answer.Score)
	}
	switch {
	case slices.ContainsFunc(answers, func(a bookresult.Answer) bool { return a.NoScore }):
		return noScore
	case most > p.MaxEval || slices.ContainsFunc(answers, isMate):
		return aboveMaxEval
	case most < p.MinEval || p.MinRule == "all" && least < p.MinEval:
		return belowMinEval
	case high-low > p.MaxDiff:
		return aboveMaxDiff
	}
	return ""
}

func run(_ context.Context, job recipe.Job, p Params) error {
	summary, passed, err := p.filter(job.Inputs("scores")[0])
	if err != nil {
		return err
	}
	if err := writeOpenings(job, summary.Engines, passed); err != nil {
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
			noScore:      "an engine gave no score",
			aboveMaxEval: "a score was too large: raise max_eval, which costs no search",
			belowMinEval: "the scores were too small: lower min_eval, which costs no search",
			aboveMaxDiff: "the engines disagreed: raise max_diff, which costs no search",
		}[worst.Reason])
	}
	return jsonfile.Write(job, "summary", summary, jsonfile.Style{})
}

// filter returns the openings that pass, in book order.
func (p Params) filter(scores recipe.File) (s bookresult.Summary, passed []bookresult.Scored, _ error) {
	file, err := scores.Open()
	if err != nil {
		return s, nil, err
	}
	defer func() { _ = file.Close() }()
	decoder := json.NewDecoder(file)
	var head bookresult.Scores
	if err := decoder.Decode(&head); err != nil {
		return s, nil, err
	}
	s = bookresult.Summary{
		Version: bookresult.Version, Book: p.Book, Engines: head.Engines, Positions: head.Positions,
		MinEval: p.MinEval, MinRule: p.MinRule, MaxEval: p.MaxEval, MaxDiff: p.MaxDiff,
	}
	failed, bins := map[string]int{}, map[int]int{}
	for ; ; s.Analysed++ {
		var scored bookresult.Scored
		if err := decoder.Decode(&scored); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return s, nil, err
		}
		reason := p.judge(scored.Answers)
		if failed[reason]++; reason == "" {
			passed = append(passed, scored)
		}
		if _, score := largest(scored.Answers); reason != noScore && !slices.ContainsFunc(scored.Answers, isMate) {
			bins[score-score%bookresult.BinWidth]++
		}
	}
	s.Passed = len(passed)
	for _, reason := range []string{belowMinEval, aboveMaxEval, aboveMaxDiff, noScore} {
		if reason != noScore || failed[reason] > 0 {
			s.Failed = append(s.Failed, bookresult.Failure{Reason: reason, N: failed[reason]})
		}
	}
	for _, from := range slices.Sorted(maps.Keys(bins)) {
		s.Histogram = append(s.Histogram, bookresult.Bin{From: from, N: bins[from]})
	}
	return s, passed, nil
}

// writeOpenings puts the most balanced first, and ties in book order.
func writeOpenings(job recipe.Job, engines []bookresult.Engine, passed []bookresult.Scored) error {
	type entry struct {
		score int
		text  string
	}
	var entries []entry
	index := 0
	for line, err := range openings.Read(job.Inputs("book")[0]) {
		if len(entries) == len(passed) {
			break
		} else if err != nil {
			return err
		}
		if next := passed[len(entries)]; next.Index == index {
			_, score := largest(next.Answers)
			entries = append(entries, entry{score, annotated(line, engines, next.Answers)})
		}
		index++
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.score, b.score) })
	out, err := job.Create("openings")
	if err != nil {
		return err
	}
	for _, e := range entries {
		if _, err := io.WriteString(out, e.text); err != nil {
			return err
		}
	}
	out.AddRows(int64(len(entries)))
	return nil
}
