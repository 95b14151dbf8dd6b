// The verdict of improve, with its rounds and the values that it found.

package report

import (
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/results/improveresult"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
)

type improveView struct {
	Title, Name string
	Mark        mark
	improveresult.Result
	Series generationsView
}

func addImprovements(p *page, w *workspace) {
	for _, s := range w.targets("improve") {
		v := improveView{Title: titled("Improve", s), Name: s.Name, Mark: s.Mark()}
		if !w.load(s, improveresult.Version, &v.Result) {
			continue
		}
		record := netresult.Generations{Generations: v.Rounds}
		if slices.ContainsFunc(v.Rounds, func(g netresult.Generation) bool { return g.Kept }) {
			record.Best = v.Best
		}
		v.Series = newGenerationsView("Rounds", &record)
		p.Improvements = append(p.Improvements, v)
		value, label := fmt.Sprintf("%.0f%%", 100*v.Score), "no gain proven by "+s.Name
		if v.Elo != nil {
			value = signed(0, *v.Elo) + " Elo"
		}
		if v.Passed {
			label = "proven by " + s.Name
		}
		p.Tiles = append(p.Tiles, tile{value, label, "improve", tone(v.Passed, "fail")}.of(s))

		in, _ := s.input("tuning")
		if tuned := w.maker(in); tuned != nil {
			tune := tuneView{Title: fmt.Sprintf("%s, round %d", v.Title, v.Best), Name: s.Name, Mark: tuned.Mark()}
			if w.load(tuned, tuneresult.Version, &tune.Tune) {
				p.Tunes = append(p.Tunes, tune.withTables())
			}
		}
	}
}
