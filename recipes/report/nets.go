// Training runs, and the generations of self-play.

package report

import (
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/results/netresult"
)

type netView struct {
	Title string
	Mark  mark
	netresult.Training
	Curve *plot
}

type generationsView struct {
	Title string
	Mark  mark
	Best  int
	// Product is "net" or "tune".
	Product string
	// Axis is nil if no match has an interval.
	Axis   *axis
	Rounds []round
}

type round struct {
	netresult.Generation
	// Whisker is nil when the match gives no interval.
	Whisker *whisker
	Curve   *plot
}

func addNets(p *page, w *workspace) {
	for _, s := range w.built() {
		// An outside trainer's stage has another recipe, but the same name and result.
		if kind := s.kind(); (kind == "net" || kind == "netcommand") && (s.Name == "net" || s.Name == "net:"+s.instance()) {
			if v := (netView{Title: titled("Network", s), Mark: s.Mark()}); w.load(s, netresult.Version, &v.Training) {
				v.Curve = lossPlot("Loss by epoch", v.Training)
				p.Nets = append(p.Nets, v)
			}
		}
	}
	series := w.targets("generations")
	for _, s := range series {
		// Each generation has a stage with the results so far, which the next one repeats.
		if slices.ContainsFunc(series, func(later *stage) bool { return slices.Contains(later.Needs, s.Name) }) {
			continue
		}
		if result := new(netresult.Generations); w.load(s, netresult.Version, result) {
			v := newGenerationsView(titled("Generations", s), result)
			v.Mark = s.Mark()
			p.Generations = append(p.Generations, v)
		}
	}
}

func newGenerationsView(title string, result *netresult.Generations) generationsView {
	v := generationsView{Title: title, Best: result.Best, Product: result.Product()}
	extent := []float64{0}
	for _, g := range result.Generations {
		r := round{Generation: g}
		r.Curve = lossPlot(fmt.Sprintf("Generation %d", g.Generation), g.Training)
		if elo, margin := g.Match.Elo, g.Match.EloError; elo != nil && margin != nil {
			r.Whisker = &whisker{Value: *elo, Low: *elo - *margin, High: *elo + *margin, Class: tone(g.Match.Passed, "fail")}
			extent = append(extent, r.Whisker.Low, r.Whisker.High)
		}
		v.Rounds = append(v.Rounds, r)
	}
	scale := newAxis("", 5, extent...)
	for _, r := range v.Rounds {
		if r.Whisker != nil {
			r.Whisker.Axis, v.Axis = scale, &scale
		}
	}
	return v
}

// lossPlot returns nil for an outside trainer, whose epochs are unknown.
func lossPlot(title string, t netresult.Training) *plot {
	if len(t.Epochs) == 0 {
		return nil
	}
	var train, heldOut []point
	extent := []float64{t.MaterialLoss}
	for _, e := range t.Epochs {
		train, heldOut = append(train, point{float64(e.Epoch), e.TrainLoss}), append(heldOut, point{float64(e.Epoch), e.HeldOutLoss})
		extent = append(extent, e.TrainLoss, e.HeldOutLoss)
	}
	last := len(t.Epochs)
	p := newPlot(title, "", newAxis("epoch", min(last, 6), 0, float64(last)), newAxis("loss", 4, extent...))
	p.line("material alone", "guide", point{0, t.MaterialLoss}, point{p.X.high, t.MaterialLoss})
	p.line("training", "second", train...)
	p.line("held out", "first", heldOut...)
	return p
}
