// Tunes by games: where each parameter went, and by which way.

package report

import (
	"fmt"

	"github.com/kingmaker/kingmaker/internal/results/spsaresult"
)

type spsaView struct {
	Title, Name string
	Mark        mark
	*spsaresult.Result
	Rows []spsaresult.Parameter
	// More counts the parameters that have no row.
	More  int
	Plots []*plot
}

func addSPSAs(p *page, w *workspace) {
	const mostRows, mostPlots = 200, 12
	for _, s := range w.targets("spsa") {
		v := spsaView{Title: titled("SPSA", s), Name: s.Name, Mark: s.Mark(), Result: new(spsaresult.Result)}
		if !w.load(s, spsaresult.Version, v.Result) {
			continue
		}
		v.Rows = v.MostMoved(mostRows)
		v.More = len(v.Parameters) - len(v.Rows)
		for _, parameter := range v.MostMoved(mostPlots) {
			v.Plots = append(v.Plots, historyPlot(v.Result, parameter))
		}
		p.SPSAs = append(p.SPSAs, v)
	}
}

func historyPlot(r *spsaresult.Result, p spsaresult.Parameter) *plot {
	const mostPoints = 300 // the plot's width
	values := p.History[:min(len(p.History), len(r.Steps)+1)]
	band := []float64{max(p.Before-2*p.StdError, p.Min), min(p.Before+2*p.StdError, p.Max)}
	caption := fmt.Sprintf("From %g to %g. A value with no effect would most likely end between the dashed lines.", p.Before, p.After)
	chart := newPlot(p.Name, caption, newAxis("iteration", min(5, r.Iterations), 0, float64(r.Iterations)), newAxis("value", 5, append(band, values...)...))
	for _, edge := range band {
		chart.line("", "guide", point{0, edge}, point{float64(r.Iterations), edge})
	}
	points := []point{{0, p.Before}}
	for i, stride := 1, len(values)/mostPoints+1; i < len(values); i++ {
		if i%stride == 0 || i == len(values)-1 {
			points = append(points, point{float64(r.Steps[i-1].Iteration), values[i]})
		}
	}
	chart.line("", "first", points...)
	return chart
}
