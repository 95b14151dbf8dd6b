package serve

// This file shows the latest evaluation of a book under any thresholds, a page of rows at a time.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/explain"
)

// An evaluatedBook does not change once it is read.
type evaluatedBook struct {
	manifest *manifest.Manifest
	// search is nil once its record is gone.
	search  *manifest.Manifest
	summary bookresult.Summary
	rows    []bookresult.Listed
}

func (b *evaluatedBook) stopped() bool { return b.manifest.Stage != bookTarget }

// latestBook returns the manifest of the finished book or of a stopped one, whichever is newer, or nil.
func (s *server) latestBook(w *artifacts.Workspace) (latest *manifest.Manifest) {
	var finished time.Time
	if builds := w.History(bookTarget); len(builds) > 0 {
		latest, finished = builds[0].Manifest, builds[0].Time
	}
	for _, j := range s.jobs.snapshot() {
		if j.Target == bookTarget && j.State == done && j.ended.After(finished) {
			finished = j.ended // A book that is fresh adds nothing to its history.
		}
	}
	// Finishing a book removes its partial file.
	partial, searches := w.History(bookTarget+":partial"), w.History(bookTarget+":partial:search")
	if len(partial) > 0 && len(searches) > 0 && !searches[0].Manifest.Started.Before(finished) {
		if _, err := s.folders.file(partial[0].Manifest.Outputs[0].Path); err == nil {
			return partial[0].Manifest
		}
	}
	return latest
}

func (s *server) evaluatedBook() (*evaluatedBook, error) {
	w := s.newCall().Workspace
	m := s.latestBook(w)
	s.book.mutex.Lock()
	defer s.book.mutex.Unlock()
	if shown := s.book.shown; m == nil || shown != nil && shown.manifest.Key == m.Key && shown.manifest.Outputs[0].Path == m.Outputs[0].Path {
		return shown, nil
	}
	b := &evaluatedBook{manifest: m, search: (&explain.Tracer{Workspace: w}).Origin(m).Maker(m, "scores")}
	summary, err := w.ReadStored(m, "summary")
	list, listErr := w.ReadStored(m, "list")
	if err = cmp.Or(err, listErr, json.Unmarshal(summary, &b.summary)); err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(bytes.NewReader(list)); decoder.More(); {
		b.rows = append(b.rows, bookresult.Listed{})
		if err := decoder.Decode(&b.rows[len(b.rows)-1]); err != nil {
			return nil, err
		}
	}
	s.book.shown = b
	return b, nil
}

type bookResultView struct {
	// Summary is nil if there is nothing to show. It is that of the saved file, whatever the thresholds asked for.
	Summary *bookresult.Summary `json:"summary"`
	Key     manifest.Digest     `json:"key"`
	Counts  map[string]int64    `json:"counts"`
	Took    string              `json:"took"`
	Path    string              `json:"path"`
	Offered bool                `json:"offered"`
	Stopped bool                `json:"stopped"`
	Notes   []string            `json:"notes"`
	// Unsaved means that the file has other thresholds, and Savable that this server knows the rest of its settings.
	Unsaved bool `json:"unsaved"`
	Savable bool `json:"savable"`

	Rules bookresult.Rules `json:"rules"`
	// Fates counts the openings under "passed" and each reason to fail.
	Fates map[string]int `json:"fates"`
	// Bins has, for each BinWidth of the largest absolute score, how many fail and how many pass. The last takes all higher scores.
	Bins     [][2]int `json:"bins"`
	BinWidth int      `json:"bin_width"`
	// Points is an even sample: each has 1 if it passes, and then each engine's score.
	Points [][]int `json:"points"`
	// Rows is a page of the Listed that the filter lets through.
	Rows   []judgedRow `json:"rows"`
	Listed int         `json:"listed"`
}

type judgedRow struct {
	*bookresult.Listed
	Fate   string `json:"fate"`
	Score  int    `json:"score"`
	Spread int    `json:"spread"`
}

const (
	passed      = "passed"
	rowsInAPage = 50
	mostPoints  = 1500
	mostBins    = 40
)

func (s *server) bookResult(r *http.Request) (view bookResultView, _ error) {
	b, err := s.evaluatedBook()
	if b == nil {
		if err != nil {
			view.Notes = []string{fmt.Sprintf("The last evaluation cannot be shown (%v). Evaluate the book again; remembered searches are not repeated.", err)}
		}
		return view, nil
	}
	saved := bookresult.Rules{MinEval: b.summary.MinEval, MinRule: b.summary.MinRule, MaxEval: b.summary.MaxEval, MaxDiff: b.summary.MaxDiff}
	view = s.describeBook(b)
	m := mistakes{}
	p := thresholds{r.FormValue("min_eval"), r.FormValue("min_rule"), r.FormValue("max_eval"), r.FormValue("max_diff"), r.FormValue("order")}.params(m)
	if view.Rules = saved; len(m) == 0 {
		view.Rules = bookresult.Rules{MinEval: p.MinEval, MinRule: p.MinRule, MaxEval: p.MaxEval, MaxDiff: p.MaxDiff}
		view.Unsaved = view.Rules != saved || string(b.manifest.Params["book.order"]) != quoted(p.Order)
	}
	rows := view.judge(b.rows, r.FormValue("show"))
	sortRows(rows, r.FormValue("sort"), r.FormValue("down") == "true")
	from, _ := strconv.Atoi(r.FormValue("from"))
	from = min(max(from, 0), len(rows))
	view.Listed, view.Rows = len(rows), rows[from:min(from+rowsInAPage, len(rows))]
	return view, nil
}

func (s *server) describeBook(b *evaluatedBook) bookResultView {
	view := bookResultView{Summary: &b.summary, Key: b.manifest.Key, Path: b.manifest.Outputs[0].Path, Stopped: b.stopped(), Counts: map[string]int64{}}
	_, err := s.folders.file(view.Path)
	view.Offered = err == nil
	if b.search != nil {
		for _, count := range b.search.Counts {
			view.Counts[count.Name] = count.N
		}
		if view.Notes = b.search.Warnings; !b.stopped() {
			view.Took = seconds(b.search.Seconds)
		}
	}
	for _, j := range s.jobs.snapshot() {
		if j.Target == bookTarget && j.State == stopped && b.stopped() && view.Took == "" {
			view.Took = j.Took
		}
	}
	s.book.mutex.Lock()
	defer s.book.mutex.Unlock()
	view.Savable = s.book.started != nil
	return view
}

// judge fills in the charts, and returns the rows with the fate to show, or all for "".
func (view *bookResultView) judge(all []bookresult.Listed, show string) []judgedRow {
	reach := max(2*view.Rules.MaxEval, 200)
	view.BinWidth = bookresult.BinWidth * ((reach-1)/(mostBins*bookresult.BinWidth) + 1)
	view.Fates, view.Bins, view.Points = map[string]int{}, make([][2]int, reach/view.BinWidth), [][]int{}
	rows, stride := make([]judgedRow, 0, len(all)), len(all)/mostPoints+1
	for i := range all {
		row := judgedRow{Listed: &all[i], Fate: cmp.Or(view.Rules.Judge(all[i].Answers), passed), Spread: bookresult.Spread(all[i].Answers)}
		_, row.Score = bookresult.Largest(row.Answers)
		if view.Fates[row.Fate]++; show == "" || show == row.Fate {
			rows = append(rows, row)
		}
		if slices.ContainsFunc(row.Answers, func(a bookresult.Answer) bool { return a.Mate || a.NoScore }) {
			continue
		}
		passes := 0
		if row.Fate == passed {
			passes = 1
		}
		if view.Bins[min(row.Score/view.BinWidth, len(view.Bins)-1)][passes]++; i%stride == 0 {
			point := []int{passes}
			for _, answer := range row.Answers {
				point = append(point, answer.Score)
			}
			view.Points = append(view.Points, point)
		}
	}
	return rows
}

// sortRows goes by "score", "spread", an engine's number, or else the place in the book.
func sortRows(rows []judgedRow, by string, down bool) {
	const mate = 1 << 20
	engine, err := strconv.Atoi(by)
	key := func(row judgedRow) int {
		switch {
		case by == "score":
			return row.Score
		case by == "spread":
			return row.Spread
		case err != nil || engine < 0 || engine >= len(row.Answers):
			return row.Index
		case row.Answers[engine].Mate:
			return cmp.Compare(row.Answers[engine].Score, 0)*mate - row.Answers[engine].Score
		}
		return row.Answers[engine].Score
	}
	slices.SortFunc(rows, func(a, b judgedRow) int {
		if down {
			return cmp.Or(key(b)-key(a), a.Index-b.Index)
		}
		return cmp.Or(key(a)-key(b), a.Index-b.Index)
	})
}
