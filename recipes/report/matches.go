// What engines were asked: the gate, the test suites and the opening books.

package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/results/suiteresult"
	"github.com/kingmaker/kingmaker/manifest"
)

type gateView struct {
	Title string
	Mark  mark
	elo.Match
	Games, PairResults split
}

type suiteView struct {
	Title string
	Mark  mark
	suiteresult.Result
	// Changed are positions that only one side solved, the losses first. MoreChanged counts those left out.
	Changed     []changedPosition
	MoreChanged int
}

type changedPosition struct {
	suiteresult.Position
	Suite string
}

type bookView struct {
	Title, Path string
	Mark        mark
	Counts      manifest.Counts
	// Summary is nil once the store has lost it.
	Summary *bookresult.Summary
	Fates   split
	Scores  *plot
	// InBook counts the openings that Fates divides.
	InBook int64
}

func addMatches(p *page, w *workspace) {
	for _, s := range w.targets("gate") {
		if v := (gateView{Title: titled("Gate", s), Mark: s.Mark()}); w.load(s, elo.Version, &v.Match) {
			p.addGate(v, s)
		}
	}
	for _, s := range w.targets("suite") {
		if v := (suiteView{Title: titled("Test suites", s), Mark: s.Mark()}); w.load(s, suiteresult.Version, &v.Result) {
			p.addSuite(v)
		}
	}
	for _, s := range w.targets("book") {
		p.Books = append(p.Books, newBookView(s))
	}
}

func (p *page) addGate(v gateView, s *stage) {
	v.Games = scoreSplit(v.Wins, v.Draws, v.Losses)
	var pairs []part
	for halves, name := range slices.Backward([]string{"both lost", "loss and draw", "level", "win and draw", "both won"}) {
		pairs = append(pairs, part{Name: name, Class: strings.Fields("loss half-loss draw half-win win")[halves], N: int64(v.Pairs[halves])})
	}
	v.PairResults = newSplit(pairs...)
	verdict := "gate not passed"
	if v.Passed {
		verdict = "gate passed"
	}
	value := percent(v.Score)
	if v.Elo != nil {
		value, verdict = signed(0, *v.Elo), "Elo, "+verdict
	}
	if v.Elo != nil && v.EloError != nil {
		value += fmt.Sprintf(" ± %.0f", *v.EloError)
	}
	p.Gates, p.Tiles = append(p.Gates, v), append(p.Tiles, tile{value, titled(verdict, s), "matches", tone(v.Passed, "fail")}.of(s))
}

// addSuite cuts losses and gains apart, so that neither can crowd out the other.
func (p *page) addSuite(v suiteView) {
	const mostOfEach = 100
	for _, is := range []func(suiteresult.Position) bool{suiteresult.Position.Lost, suiteresult.Position.Gained} {
		var found []changedPosition
		for _, suite := range v.Suites {
			for _, position := range suite.Positions {
				if is(position) {
					found = append(found, changedPosition{position, suite.Name})
				}
			}
		}
		v.Changed, v.MoreChanged = append(v.Changed, found[:min(len(found), mostOfEach)]...), v.MoreChanged+max(0, len(found)-mostOfEach)
	}
	p.Suites = append(p.Suites, v)
}

func newBookView(s *stage) bookView {
	v := bookView{Title: titled("Opening book", s), Mark: s.Mark(), Path: s.Manifest.Outputs[0].Path, Counts: s.Manifest.Counts}
	var summary bookresult.Summary
	if json.Unmarshal(s.Summary, &summary) != nil || summary.Version != bookresult.Version {
		return v
	}
	fates := []part{{Name: "passed", Class: "win", N: int64(summary.Passed)}}
	for i, failure := range summary.Failed {
		classes := []string{"draw", "loss", "second", "first", "half-loss"}
		fates = append(fates, part{Name: words(failure.Reason), Class: classes[i%len(classes)], N: int64(failure.N)})
	}
	if search := s.Lineage.Maker(s.Manifest, "scores"); search != nil {
		n := search.Counts.Get
		for _, fate := range []part{
			{Name: "transpositions", Class: "rows", N: n("transpositions")},
			{Name: "unreadable", Class: "half-loss", N: n("rejected")},
			{Name: "not searched before the stop", Class: "half-win", N: int64(summary.Positions - summary.Analysed)},
			{Name: "beyond the first " + count(n("openings")), Class: "white", N: int64(summary.InBook) - n("openings")},
		} {
			if fate.N > 0 {
				fates = append(fates, fate)
			}
		}
	}
	for _, fate := range fates {
		v.InBook += fate.N
	}
	// A few lost openings would otherwise squeeze all the rest into one column.
	counts := make([]int64, min(max(2*summary.MaxEval, 200), 600)/bookresult.BinWidth)
	for _, bin := range summary.Histogram {
		counts[min(bin.From/bookresult.BinWidth, len(counts)-1)] += int64(bin.N)
	}
	v.Summary, v.Fates = &summary, newSplit(fates...)
	v.Scores = histogram("Scores of the openings", "The last column holds all higher scores.", "largest absolute score, centipawns", 0, bookresult.BinWidth, counts)
	return v
}
