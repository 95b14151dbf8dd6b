// The sets of games, and the statistics of record files.

package report

import (
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/results/recordstats"
)

// gamesSummary is the part of summary.json that the page shows.
type gamesSummary struct {
	Kept, Plies, Checkmates, Scored int64
	Results                         map[string]int64
	FilteredBy                      map[string]int64 `json:"filtered_by"`
	Files                           []struct {
		File                                       string
		Read, Rejected, Filtered, Duplicates, Kept int64
	}
}

const gamesSummaryVersion = 1

type gamesView struct {
	Title string
	Mark  mark
	gamesSummary
	Outcomes  split
	MoreFiles int
}

func addGames(p *page, w *workspace) {
	const mostFiles = 12
	for _, s := range w.targets("games") {
		v := gamesView{Title: titled("Games", s), Mark: s.Mark()}
		if !w.load(s, gamesSummaryVersion, &v.gamesSummary) {
			continue
		}
		v.Outcomes = resultsSplit(v.Results["1-0"], v.Results["1/2-1/2"], v.Results["0-1"])
		if len(v.Files) > mostFiles {
			v.Files, v.MoreFiles = v.Files[:mostFiles], len(v.Files)-mostFiles
		}
		p.GameSets = append(p.GameSets, v)
		p.Tiles = append(p.Tiles, tile{Value: count(v.Kept), Label: titled("games kept", s), Link: "data"}.of(s))
	}
}

type statsView struct {
	Title string
	Mark  mark
	recordstats.Report
	Outcomes split
	Material *plot
	// KingSquares has White's and Black's, each from a8 to h1.
	KingSquares [2][]square
}

type square struct {
	Name        string
	Share, Heat float64
}

func addStats(p *page, w *workspace) {
	for _, s := range w.targets("stats") {
		v := statsView{Title: titled("Record statistics", s), Mark: s.Mark()}
		if !w.load(s, recordstats.Version, &v.Report) {
			continue
		}
		v.Outcomes = resultsSplit(v.Results.Wins, v.Results.Draws, v.Results.Losses)
		v.Material = histogram("Pieces on the board", "", "pieces, kings included", 1.5, 1, v.Pieces[2:])
		for side, counts := range v.Kings {
			for i := range counts {
				at := i ^ 56
				name := string([]byte{byte('a' + at%8), byte('1' + at/8)})
				v.KingSquares[side] = append(v.KingSquares[side], square{name, share(counts[at], v.Rows), heat(counts[at], slices.Max(counts[:]))})
			}
		}
		p.Stats = append(p.Stats, v)
	}
}

// heat takes a root, as one or two squares would otherwise leave all the others blank.
func heat(n, most int64) float64 { return math.Round(100*math.Sqrt(share(n, most))) / 100 }
