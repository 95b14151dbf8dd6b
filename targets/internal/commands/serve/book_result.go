package serve

// This file shows the latest evaluation of a book under any thresholds, a page of rows at a time.

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

type bookResultView struct {
	// Summary is nil if there is nothing to show. It is that of the saved file, whatever the thresholds asked for.
	Summary *bookresult.Summary `json:"summary"`
	Key     manifest.Digest     `json:"key"`
	Counts  map[string]int64    `json:"counts"`
	// Took is the time of all the searches behind it.
	Took string `json:"took"`
	Path string `json:"path"`
	// Written means that the file there is this book, and Offered that it can be downloaded.
	Written bool `json:"written"`
	Offered bool `json:"offered"`
	Stopped bool `json:"stopped"`
	// Unsaved means that the file has other thresholds, and Moved that it is in another folder than the form gives.
	Unsaved bool `json:"unsaved"`
	Moved   bool `json:"moved"`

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

func (row judgedRow) hasMate() bool {
	return slices.ContainsFunc(row.Answers, func(a bookresult.Answer) bool { return a.Mate })
}

const (
	passed      = "passed"
	rowsInAPage = 50
	mostPoints  = 1500
	mostBins    = 40
)

func (s *server) bookResult(r *http.Request) (view bookResultView, _ error) {
	b, _ := s.evaluatedBook() // Its error is among the notes.
	if b == nil {
		return view, nil
	}
	view = s.describeBook(b)
	m := mistakes{}
	p := thresholds{r.FormValue("min_eval"), r.FormValue("min_rule"), r.FormValue("max_eval"), r.FormValue("max_diff"), r.FormValue("order")}.params(m)
	view.Rules = b.summary.Rules
	if len(m) == 0 {
		view.Rules = p.Rules()
		view.Unsaved = view.Rules != b.summary.Rules || string(b.manifest.Params["book.order"]) != quoted(p.Order)
	}
	if folder := s.typedPath(r.FormValue("output")); folder != "" {
		view.Moved = s.folders.abs(folder) != s.folders.abs(path.Dir(path.Dir(view.Path)))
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
	view.Written = s.fileProblem(b) == ""
	view.Offered = view.Written && err == nil
	if search := b.search(); search != nil {
		for _, count := range search.Counts {
			view.Counts[count.Name] = count.N
		}
		if search.EngineSeconds > 0 { // That of a stopped book only gathered what was remembered.
			view.Took = call.Seconds(search.EngineSeconds)
		}
	}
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
		view.Fates[row.Fate]++
		if show == "" || show == row.Fate {
			rows = append(rows, row)
		}
		if slices.ContainsFunc(row.Answers, func(a bookresult.Answer) bool { return a.Mate || a.NoScore }) {
			continue
		}
		passes := 0
		if row.Fate == passed {
			passes = 1
		}
		view.Bins[min(row.Score/view.BinWidth, len(view.Bins)-1)][passes]++
		if i%stride == 0 {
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
		// A mate has no size in centipawns.
		if aMates, bMates := a.hasMate(), b.hasMate(); aMates != bMates && (by == "score" || by == "spread") {
			if aMates {
				return 1
			}
			return -1
		}
		if down {
			return cmp.Or(key(b)-key(a), a.Index-b.Index)
		}
		return cmp.Or(key(a)-key(b), a.Index-b.Index)
	})
}
